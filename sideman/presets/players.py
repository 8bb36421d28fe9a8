"""Which notes the keyboard player and the bassist put to a bar's strokes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sideman.music.chords import Chord
from sideman.music.meter import Bar
from sideman.music.voicing import LOWEST_KEY, Voicing
from sideman.presets.cues import SLIVER, Band, dice
from sideman.presets.patterns import Stroke
from sideman.presets.rhythm import Lanes

# From a bass guitar's low E.
BASS_RANGE = range(28, 57)
# A stroke this soon after a change of chord, in quarter notes, is played on the change.
_FLAM = 0.2
_RINGING_SIGNS = "1234B"


class Hit(NamedTuple):
    """A stroke with its notes. It may not be played before `earliest`, when its chord begins."""

    stroke: Stroke
    pitches: tuple[int, ...]
    earliest: float


def keys_hits(bar: Bar, lanes: Lanes, voicings: Sequence[Voicing]) -> Iterator[Hit]:
    """A chord that falls between the strokes is struck where it begins, so that none is missed."""
    hands = [lanes[hand] for hand in ("keys", "left") if hand in lanes]
    for voicing in voicings:
        start, end = max(voicing.start, bar.start), min(voicing.end, bar.end)
        strokes = [stroke for hand in hands for stroke in _within(hand, start, end)]
        if not strokes and hands and voicing.start > bar.start - SLIVER:
            strokes = [Stroke(start, end, "x")]
        for stroke in strokes:
            # The notes of a broken chord are left to ring, as under the pedal.
            held = stroke._replace(end=end) if stroke.sign in _RINGING_SIGNS else stroke
            yield Hit(held, _hand_pitches(stroke.sign, voicing), start)


def bass_hits(
    band: Band, bar: Bar, lanes: Lanes, voicings: Sequence[Voicing], upcoming: Voicing | None
) -> Iterator[Hit]:
    """Every chord opens on its bass note. `upcoming` is the chord after the bar, if known."""
    for voicing, after in zip(voicings, [*voicings[1:], upcoming], strict=False):
        start, end = max(voicing.start, bar.start), min(voicing.end, bar.end)
        strokes = _within(lanes.get("bass", []), start, end)
        if "bass" in lanes and voicing.start > bar.start - SLIVER:
            if not strokes or strokes[0].start > start:
                strokes.insert(0, Stroke(start, strokes[0].start if strokes else end, "R"))
            if strokes[0].sign not in "Rr":
                strokes[0] = strokes[0]._replace(sign="R")
        leads_on = after and after.bass != voicing.bass and abs(after.start - end) < SLIVER
        target = after.bass if after and leads_on else None
        pitch = voicing.bass
        for stroke in strokes:
            if stroke.sign == "a" and target is not None and stroke is strokes[-1]:
                pitch = _approach(pitch, target)
            elif stroke.sign in "wa":
                chance = 0.75 if voicing.bass < 39 else 0.3
                upward = dice(band.seed, "walk", start).random() < chance
                pitch = _next_tone(voicing.chord, pitch, upward)
            else:
                pitch = _bass_pitch(stroke.sign, voicing)
            yield Hit(stroke, (pitch,), start)


def _within(strokes: list[Stroke], start: float, end: float) -> list[Stroke]:
    """One line's strokes under one chord. A stroke held into the chord is struck again."""
    inside = [
        Stroke(max(down, start), min(up, end), sign, phase)
        for down, up, sign, phase in strokes
        if down < end - SLIVER and (down > start - SLIVER or up > start + _FLAM)
    ]
    if inside and inside[0].start < start + _FLAM:
        inside[0] = Stroke(start, inside[0].end, inside[0].sign)
    return inside


def _hand_pitches(sign: str, voicing: Voicing) -> tuple[int, ...]:
    keys = voicing.keys
    if sign in "bB":
        # An octave over the bassist, unless that would crowd the right hand.
        octave = voicing.bass + 12
        return (octave if octave in keys or octave < keys[0] - 2 else voicing.bass,)
    if sign.isdigit():
        return (_four_notes(voicing)[int(sign) - 1],)
    return {"t": keys[-2:], "l": keys[:-2] or keys[:1]}.get(sign, keys)


def _four_notes(voicing: Voicing) -> list[int]:
    """The voicing as four notes to spread, from low to high, with its top note kept on top."""
    keys, root = list(voicing.keys), voicing.chord.root
    while len(keys) > 4:
        keys.remove(max(keys[:-1], key=lambda pitch: (pitch - root) % 12 in (0, 7)))
    while len(keys) < 4:
        tones = {pitch % 12 for pitch in keys}
        lower = [pitch for pitch in range(LOWEST_KEY, keys[0] - 2) if pitch % 12 in tones]
        keys.insert(0 if lower else 1, lower[-1] if lower else keys[len(keys) // 2])
    return keys


def _bass_pitch(sign: str, voicing: Voicing) -> int:
    chord, bass = voicing.chord, voicing.bass
    if sign == "8":
        return bass + 12 if bass + 12 in BASS_RANGE else bass
    # Over an inversion the bassist stays put: the fifth would undo it.
    if sign in "Rr" or chord.inversion:
        return bass
    choices = (7, 6, 8) if sign == "5" else (4, 3, 5, 2)
    step = next((step for step in choices if step in chord.intervals), 0)
    return bass + step - (12 if sign == "5" and step and bass >= 38 else 0)


def _next_tone(chord: Chord, pitch: int, upward: bool) -> int:
    """The nearest note of the chord that way, turning back at the end of the neck."""
    tones = {chord.bass} | {(chord.root + step) % 12 for step in chord.intervals if step < 12}
    near = [note for note in BASS_RANGE if note % 12 in tones and abs(note - pitch) > 1]
    return min(near, key=lambda note: ((note > pitch) != upward, abs(note - pitch)))


def _approach(pitch: int, target: int) -> int:
    """A semitone from the target, on the side that the line comes from, and no repeated note."""
    return min((target - 1, target + 1), key=lambda note: (note == pitch, abs(note - pitch)))
