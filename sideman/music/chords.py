"""Chords as sets of intervals, and their labels in Harte syntax (ISMIR 2005)."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.music.keys import Key, in_ascii, pitch_class

# The shorthands that mir_eval reads, as semitones above the root.
QUALITIES: dict[str, frozenset[int]] = {
    name: frozenset(intervals)
    for name, intervals in {
        "maj": (0, 4, 7),
        "min": (0, 3, 7),
        "dim": (0, 3, 6),
        "aug": (0, 4, 8),
        "sus2": (0, 2, 7),
        "sus4": (0, 5, 7),
        "7": (0, 4, 7, 10),
        "maj7": (0, 4, 7, 11),
        "min7": (0, 3, 7, 10),
        "minmaj7": (0, 3, 7, 11),
        "hdim7": (0, 3, 6, 10),
        "dim7": (0, 3, 6, 9),
        "maj6": (0, 4, 7, 9),
        "min6": (0, 3, 7, 9),
        "9": (0, 4, 7, 10, 14),
        "maj9": (0, 4, 7, 11, 14),
        "min9": (0, 3, 7, 10, 14),
        "11": (0, 4, 7, 10, 14, 17),
        "min11": (0, 3, 7, 10, 14, 17),
        "13": (0, 4, 7, 10, 14, 17, 21),
        "maj13": (0, 4, 7, 11, 14, 17, 21),
        "min13": (0, 3, 7, 10, 14, 17, 21),
        "5": (0, 7),
        "1": (0,),
    }.items()
}
_DEGREES = (
    *("1", "b2", "2", "b3", "3", "4", "b5", "5", "#5", "6", "b7", "7"),
    *("8", "b9", "9", "#9", "10", "11", "#11", "12", "b13", "13", "#13"),
)
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_DEGREE = r"[b#]*(?:1[0-3]|[1-9])"
_LABEL = re.compile(
    rf"([A-G][b#]*)(?::(\w*)(?:\((\*?{_DEGREE}(?:,\*?{_DEGREE})*)\))?)?(?:/({_DEGREE}))?"
)


def _semitones(degree: str) -> int:
    octave, step = divmod(int(degree.lstrip("b#")) - 1, 7)
    semitones = 12 * octave + _MAJOR_SCALE[step] + degree.count("#") - degree.count("b")
    return semitones if 0 <= semitones < len(_DEGREES) else semitones % 12


@dataclass(frozen=True)
class Chord:
    """A root pitch class and the semitones above it: 14 is a ninth, 2 a suspended second.

    `inversion` is the bass note, in semitones above the root. It need not be a chord tone.
    """

    root: int
    intervals: frozenset[int] = QUALITIES["maj"]
    inversion: int = 0

    @property
    def bass(self) -> int:
        return (self.root + self.inversion) % 12

    @property
    def pitch_classes(self) -> frozenset[int]:
        """Every note of the chord, the bass among them."""
        return frozenset((self.root + step) % 12 for step in (*self.intervals, self.inversion))

    def transposed(self, semitones: int) -> "Chord":
        return Chord((self.root + semitones) % 12, self.intervals, self.inversion)


class ChordSpan(NamedTuple):
    """A stretch of a chart. A `chord` of None is silence: N.C."""

    start: float
    end: float
    chord: Chord | None


def root_name(chord: Chord, key: Key) -> str:
    """As the key spells it, but a semitone above the tonic, C♯dim rises and D♭7 falls."""
    falls = (chord.root - key.tonic) % 12 == 1 and 4 in chord.intervals
    return (Key(chord.root) if falls and key.sharps <= 2 else key).spell(chord.root)


@lru_cache(maxsize=1024)
def label(chord: Chord | None, key: Key | None = None) -> str:
    """`Bb:min7`, `G:sus4(b7)/5` or `N`, with the root spelt for `key`."""
    if chord is None:
        return "N"
    root = in_ascii(root_name(chord, key or Key(0)))
    within = [name for name, intervals in QUALITIES.items() if intervals <= chord.intervals | {0}]
    quality = max(within, key=lambda name: len(QUALITIES[name]))
    added = [_DEGREES[step] for step in sorted(chord.intervals - QUALITIES[quality])]
    extras = f"({','.join(added)})" if added else ""
    bass = f"/{_DEGREES[chord.inversion]}" if chord.inversion else ""
    return f"{root}:{quality}{extras}{bass}"


def is_label(text: str) -> bool:
    """Whether it is a label as we write them. A bare `A` is as likely a rehearsal mark."""
    return text == "N" or (":" in text and bool(_LABEL.fullmatch(text)))


def parse_label(text: str) -> Chord | None:
    if text == "N":
        return None
    match = _LABEL.fullmatch(text)
    quality = match and (match[2] or ("1" if match[3] else "maj"))
    if not match or quality not in QUALITIES:
        raise SidemanError(f"{text!r} is not a chord label")
    intervals = set(QUALITIES[quality])
    for degree in match[3].split(",") if match[3] else ():
        if degree.startswith("*"):
            intervals.discard(_semitones(degree[1:]))
        else:
            intervals.add(_semitones(degree))
    return Chord(pitch_class(match[1]), frozenset(intervals), _semitones(match[4] or "1") % 12)


def merged(spans: Iterable[ChordSpan]) -> tuple[ChordSpan, ...]:
    """The same chart, with each chord that merely carries on joined to the one before."""
    joined: list[ChordSpan] = []
    for span in spans:
        if joined and joined[-1].chord == span.chord and joined[-1].end == span.start:
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return tuple(joined)


def overlaid(chart: Iterable[ChordSpan], patches: Iterable[ChordSpan]) -> tuple[ChordSpan, ...]:
    """The chart with `patches`, which don't overlap one another, laid over it exactly."""
    ordered = sorted(patches, key=lambda patch: patch.start)
    ends = [patch.end for patch in ordered]
    kept = []
    for start, end, chord in chart:
        index = bisect_right(ends, start)
        while index < len(ordered) and ordered[index].start < end:
            kept.append(ChordSpan(start, ordered[index].start, chord))
            start, index = ordered[index].end, index + 1
        kept.append(ChordSpan(start, end, chord))
    spans = (span for span in (*kept, *ordered) if span.end > span.start)
    return tuple(sorted(spans, key=lambda span: span.start))
