"""The band: keys, bass and drums from a groove and voiced chords, a bar at a time.

`play_bar` is pure, and serves both files and live play.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from sideman.music.meter import Bar
from sideman.music.notes import DRUM_CHANNEL, Note, Track
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.music.voicing import Voicing
from sideman.presets.cues import SLIVER, Band, Cue, plan_cues
from sideman.presets.groove import DRUMS, Groove
from sideman.presets.patterns import Stroke
from sideman.presets.players import Hit, bass_hits, keys_hits
from sideman.presets.rhythm import bar_strokes
from sideman.presets.touch import MOST_SLIP, played, released

# The first channel is left to the melody.
KEYS_CHANNEL, BASS_CHANNEL = 1, 2
_DRUM_NOTE_LENGTH = 0.125


def arrange(
    voicings: Sequence[Voicing],
    bars: Sequence[Bar],
    sections: Sequence[Section],
    tempo: TempoMap,
    groove: Groove,
    *,
    intensity: float = 0.5,
    drums: bool = True,
    seed: int = 0,
) -> tuple[Track, ...]:
    """The tracks Chords, Bass and Drums, from the first chord to the last. With `drums` off,
    or a groove that has none, there is no third track."""
    band = Band(groove, intensity, drums, seed)
    tracks = _tracks(band, (), (), ())
    notes: list[list[Note]] = [[] for _ in tracks]
    cues = plan_cues(band, bars, sections, voicings)
    for cue, following in zip_longest(cues, cues[1:]):
        start, end, _ = cue.bar
        if voicings and voicings[0].start < end - SLIVER and voicings[-1].end > start + SLIVER:
            bar = play_bar(band, cue, voicings, tempo.mean_bpm(start, end), following)
            for part, track in zip(notes, bar, strict=True):
                part.extend(track.notes)
    return tuple(
        replace(track, notes=released(part))
        for track, part in zip(tracks, notes, strict=True)
        if part or not track.is_drums
    )


def play_bar(
    band: Band, cue: Cue, voicings: Sequence[Voicing], bpm: float, following: Cue | None = None
) -> tuple[Track, ...]:
    """The notes that begin in one bar. `voicings` are in order, and may reach outside it.

    Live, call it again at each beat or change with the chords known so far, the last one running
    to the bar line: downbeats and changes are exactly on time, and no note on a beat is early.
    Only with a `following` cue does the band look past the bar line, to walk to the next chord
    or to push it.
    """
    bar, strokes = cue.bar, bar_strokes(band, cue)
    here = _during(voicings, bar)
    upcoming = next(iter(_during(voicings, following.bar)), None) if following else None
    hands = list(keys_hits(bar, strokes, here))
    line = list(bass_hits(band, bar, strokes, here, upcoming))
    hands = [hit for hit in hands if not _is_pushed(cue, hit)]
    if following and (early := _pushes(band, following, voicings)):
        hands = _until(hands, early[0].stroke.start) + early
    kit = [
        Hit(Stroke(start, min(end, start + _DRUM_NOTE_LENGTH), sign, phase), (key,), bar.start)
        for drum, key in DRUMS.items()
        for start, end, sign, phase in strokes.get(drum, ())
    ]
    return _tracks(
        band,
        released(played(band, cue, "keys", hands, bpm)),
        released(played(band, cue, "bass", line, bpm), one_at_a_time=True),
        released(played(band, cue, "drums", kit, bpm)),
    )


def _during(voicings: Sequence[Voicing], bar: Bar) -> Sequence[Voicing]:
    first = bisect_right(voicings, bar.start + SLIVER, key=lambda voicing: voicing.end)
    last = bisect_left(voicings, bar.end - SLIVER, key=lambda voicing: voicing.start)
    return [voicing for voicing in voicings[first:last] if voicing.end - voicing.start > SLIVER]


def _is_pushed(cue: Cue, hit: Hit) -> bool:
    return cue.pushed and hit.stroke.start == cue.bar.start and hit.stroke.sign in "Xxo"


def _pushes(band: Band, cue: Cue, voicings: Sequence[Voicing]) -> list[Hit]:
    """The bar's first chord, struck an eighth before it and tied over."""
    if not cue.pushed:
        return []
    hits = keys_hits(cue.bar, bar_strokes(band, cue), _during(voicings, cue.bar))
    start = cue.bar.start - (0.5 if cue.bar.meter.is_compound else 1 - band.groove.swing)
    return [
        Hit(Stroke(start, hit.stroke.end - MOST_SLIP, "X"), hit.pitches, start)
        for hit in hits
        if _is_pushed(cue, hit)
    ]


def _until(hits: list[Hit], end: float) -> list[Hit]:
    return [
        hit._replace(stroke=hit.stroke._replace(end=min(hit.stroke.end, end)))
        for hit in hits
        if hit.stroke.start < end - SLIVER
    ]


def _tracks(
    band: Band, keys: tuple[Note, ...], bass: tuple[Note, ...], drums: tuple[Note, ...]
) -> tuple[Track, ...]:
    keys_program, bass_program = band.groove.programs
    pitched = (
        Track("Chords", keys, KEYS_CHANNEL, keys_program),
        Track("Bass", bass, BASS_CHANNEL, bass_program),
    )
    return (*pitched, Track("Drums", drums, DRUM_CHANNEL)) if band.drums else pitched
