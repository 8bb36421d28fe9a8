"""When each player strikes in a bar. The chords play no part in this."""

from sideman.presets.cues import Band, Cue, dice
from sideman.presets.groove import DRUMS, Form
from sideman.presets.patterns import HOLD, REST, Beats, Stroke, fitted, strokes_in

_LIFTS = {"chorus": 0.15, "postchorus": 0.15, "solo": 0.1, "prechorus": 0.07, "intro": -0.1}
_FULL_SECTIONS = ("chorus", "postchorus", "solo")
_PICKUP: Form = {"keys": ((("o", HOLD),),), "bass": ((("R", HOLD),),)}
# Below these intensities the players leave out sixteenths and ghost notes, and then off-beats.
_PLAIN, _BARE = 0.35, 0.15
# Above this they play the chorus form throughout.
_FLAT_OUT = 0.8


# The strokes of `keys`, `left`, `bass` and each drum that plays.
Lanes = dict[str, list[Stroke]]


def energy(band: Band, cue: Cue) -> float:
    """The intensity, raised for a chorus and swelling a little through every four bars."""
    return band.intensity + _LIFTS.get(cue.section or "", 0) + 0.015 * (cue.number % 4)


def bar_strokes(band: Band, cue: Cue) -> Lanes:
    groove, count = band.groove, len(cue.bar.meter.pulses)
    lanes: dict[str, Beats] = {}
    for lane, beats in _chosen(band, cue, _form(band, cue)).items():
        held = cue.pickup or (cue.ending and count > len(beats))
        lanes[lane] = _sustained(beats, count) if held else fitted(beats, count)
    if cue.fill and not (cue.pickup or cue.ending) and band.intensity >= _BARE:
        lanes = _filled(lanes, _chosen(band, cue, groove.fill), count, band.intensity >= _PLAIN)
    strokes = {
        lane: _thinned(lane, strokes_in(cue.bar, beats, groove.swing), band.intensity)
        for lane, beats in lanes.items()
        if band.drums or lane not in DRUMS
    }
    if cue.landing and groove.landing and band.drums and band.intensity >= _PLAIN:
        later = [hit for hit in strokes.get(groove.landing, ()) if hit.start > cue.bar.start]
        strokes[groove.landing] = strokes_in(cue.bar, ("X",)) + later
    return strokes


def _form(band: Band, cue: Cue) -> Form:
    if cue.pickup:
        return _PICKUP
    if cue.ending:
        return band.groove.ending
    full = band.intensity >= _BARE if cue.section in _FULL_SECTIONS else band.intensity > _FLAT_OUT
    return band.groove.chorus if full else band.groove.verse


def _chosen(band: Band, cue: Cue, form: Form) -> dict[str, Beats]:
    """This bar of each lane: its first pattern as a rule, another now and then.

    One throw serves all lanes, so that patterns at the same place in their lists go together.
    """
    throw = dice(band.seed, "variation", cue.bar.start)
    stray, pick = throw.random(), throw.randrange(840)
    varies = stray < (0.15, 0.45, 0.25, 0.7)[cue.number % 4]
    chosen = {}
    for lane, (usual, *others) in form.items():
        pattern = others[pick % len(others)] if others and varies else usual
        chosen[lane] = pattern[cue.number % len(pattern)]
    return chosen


def _sustained(beats: Beats, count: int) -> Beats:
    return (*beats, *[HOLD] * count)[:count]


def _filled(
    lanes: dict[str, Beats], fill: dict[str, Beats], count: int, whole: bool
) -> dict[str, Beats]:
    """The fill over the bar's last beats. The drummer drops the groove to play it."""
    room = count - 1 if whole else min(1, count - 1)
    drum_beats = max((len(beats) for lane, beats in fill.items() if lane in DRUMS), default=0)
    silence = {lane: (REST,) * drum_beats for lane in lanes if lane in DRUMS}
    filled = dict(lanes)
    for lane, beats in [*silence.items(), *fill.items()]:
        if taken := min(room, len(beats)):
            filled[lane] = filled.get(lane, (REST,) * count)[:-taken] + beats[-taken:]
    return filled


def _thinned(lane: str, strokes: list[Stroke], intensity: float) -> list[Stroke]:
    """What is left of the strokes in quiet playing. A note is held over those left out."""
    if intensity >= _PLAIN:
        return strokes
    kept: list[Stroke] = []
    for stroke in strokes:
        fine = stroke.sign == "o" or round(stroke.phase * 12) not in (0, 4, 6, 8)
        # A lane that opens off the beat, as in reggae, has nothing else to play.
        if not kept or not stroke.phase or not (fine or intensity < _BARE):
            kept.append(stroke)
        elif lane not in DRUMS and kept[-1].end == stroke.start:
            kept[-1] = kept[-1]._replace(end=stroke.end)
    return kept
