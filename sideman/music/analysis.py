"""What a chord is to its key, how it sits with the tune, and whether the tune swings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from statistics import median

from sideman.music.chords import Chord, ChordSpan
from sideman.music.keys import Key
from sideman.music.notes import Note
from sideman.music.symbols import NO_CHORD, suffix

_MAJOR_DEGREES = ("1", "♭2", "2", "♭3", "3", "4", "♯4", "5", "♭6", "6", "♭7", "7")
_MINOR_DEGREES = ("1", "♭2", "2", "3", "♯3", "4", "♯4", "5", "6", "♯6", "7", "♯7")
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII")
_SIGNS = ((r"^m(\d+)♭5", r"ø\1"), ("^dim", "°"), ("^aug", "+"), ("^m(?!aj)", ""))
# The triads of C major, and of C minor with both its dominants, each named as a key would be.
_OWN_TRIADS = tuple(
    tuple(map(Key.parse, names.split()))
    for names in ("C Dm Em F G Am Bm", "Cm Dm Eb Fm Gm G Ab Bb")
)
# In quarter notes. Fingers lift early, so these are a little under a beat and half a beat.
_HELD, _BRIEF = 0.8, 0.4
# Where in the beat a swung eighth falls: after a straight one, and before a dotted rhythm's.
_SWUNG = (0.58, 0.72)
_FEWEST_SWUNG = 4


@lru_cache(maxsize=1024)
def numeral(chord: Chord | None, key: Key) -> str:
    """`ii7`, `♭VII`, `vii°`. A bass note is a degree of the key: G/B in C major is `V/7`."""
    if chord is None:
        return NO_CHORD
    degrees = _MINOR_DEGREES if key.minor else _MAJOR_DEGREES
    degree = degrees[(chord.root - key.tonic) % 12]
    roman, rest = _ROMAN[int(degree[-1]) - 1], suffix(chord.intervals)
    if re.match("m(?!aj)|dim", rest):
        roman = roman.lower()
    for spelling, sign in _SIGNS:
        rest = re.sub(spelling, sign, rest)
    bass = f"/{degrees[(chord.bass - key.tonic) % 12]}" if chord.inversion else ""
    return degree[:-1] + roman + rest + bass


def key_of(chart: Sequence[ChordSpan]) -> Key:
    """The key that owns most of the chart's triads, with a nod to the first and last chords."""
    heard: dict[Key, float] = {}
    triads = [
        (Key(chord.root, 3 in chord.intervals and 4 not in chord.intervals), end - start)
        for start, end, chord in chart
        if chord
    ]
    for triad, length in triads:
        heard[triad] = heard.get(triad, 0) + length
    total = sum(heard.values())

    def fit(key: Key) -> float:
        own = {triad.transposed(key.tonic) for triad in _OWN_TRIADS[key.minor]}
        owned = sum(length for triad, length in heard.items() if triad in own) + heard[key] / 10
        return owned / total + 0.15 * (key == triads[0][0]) + 0.1 * (key == triads[-1][0])

    return max(heard, key=fit, default=Key(0))


def clashes(span: ChordSpan, line: Sequence[Note]) -> tuple[Note, ...]:
    """The notes of a single `line` that rub against the chord and don't merely pass by."""
    if span.chord is None:
        return ()
    found = []
    first = bisect_right(line, span.start, key=lambda note: note.end)
    for index in range(first, bisect_left(line, span.end, key=lambda note: note.start)):
        note = line[index]
        heard = min(note.end, span.end) - max(note.start, span.start)
        steps_on = any(0 < abs(n.pitch - note.pitch) <= 2 for n in line[index + 1 : index + 2])
        anticipates = note.start >= span.end - 0.5 and note.end > span.end
        exposed = heard >= _HELD or (heard >= _BRIEF and not steps_on and not anticipates)
        if exposed and _rubs(note.pitch, span.chord):
            found.append(note)
    return tuple(found)


def without_old_chords(
    played: Sequence[Note], line: Sequence[Note], chart: Sequence[ChordSpan]
) -> tuple[Note, ...]:
    """What was `played`, less the notes under its top `line` that spell other chords than the
    chart's. Octaves and thirds under the tune are part of it, and stay."""
    if len(played) == len(line):
        return tuple(played)

    def stays(note: Note) -> bool:
        # The hands are never quite together, with each other or with the bar line.
        slack = min(note.end - note.start, 1) / 4
        start, end = note.start + slack, note.end - slack
        tune = line[bisect_right(line, start, lo=1, key=lambda top: top.start) - 1]
        below = tune.pitch - note.pitch
        if below <= 4 or below % 12 == 0:
            return True
        first = bisect_right(chart, start, key=lambda span: span.end)
        spans = chart[first : bisect_left(chart, end, key=lambda span: span.start)]
        return all(note.pitch % 12 in chord.pitch_classes for _, _, chord in spans if chord)

    tops = {(note.start, note.pitch) for note in line}
    return tuple(note for note in played if (note.start, note.pitch) in tops or stays(note))


def swings(line: Sequence[Note]) -> bool:
    """Whether most notes between the quarter-note beats are swung. Even triplets are not."""
    offsets = [note.start - round(note.start) for note in line]
    lag = median([offset for offset in offsets if abs(offset) < 0.15] or [0])
    between = [place for offset in offsets if 0.15 < (place := (offset - lag) % 1) < 0.85]
    swung = sum(_SWUNG[0] < place < _SWUNG[1] for place in between)
    return swung >= max(_FEWEST_SWUNG, 0.6 * len(between))


def _rubs(pitch: int, chord: Chord) -> bool:
    """A semitone above a chord tone, or the other kind of third or seventh than the chord's."""
    tones, step = chord.pitch_classes, (pitch - chord.root) % 12
    if pitch % 12 in tones:
        return False
    return (pitch - 1) % 12 in tones or (step in (3, 10) and step + 1 in chord.intervals)
