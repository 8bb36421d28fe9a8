"""The networks' vocabulary: a triad is 12 × quality + root, and a key 12 × minor + tonic."""

from collections.abc import Iterable

import numpy as np

from sideman.models.chords.roll import Grid
from sideman.music.chords import QUALITIES, Chord, ChordSpan
from sideman.music.keys import Key

_QUALITIES = (QUALITIES["maj"], QUALITIES["min"], QUALITIES["dim"])
QUALITY_COUNT = len(_QUALITIES)
TRIADS = 12 * QUALITY_COUNT
# [triad, pitch class]
TONES = np.array([np.roll(np.isin(range(12), list(q)), r) for q in _QUALITIES for r in range(12)])


def triad_of(chord: Chord) -> int:
    """Suspended, augmented and power chords count as major; colouring tells them apart."""
    minor = 3 in chord.intervals and 4 not in chord.intervals
    diminished = minor and 6 in chord.intervals and 7 not in chord.intervals
    return 12 * (minor + diminished) + chord.root


def chord_of(triad: int) -> Chord:
    return Chord(triad % 12, _QUALITIES[triad // 12])


def key_index(key: Key, origin: int) -> int:
    """Counted from the pitch `origin`."""
    return 12 * key.minor + (key.tonic - origin) % 12


def key_of(index: int, origin: int) -> Key:
    return Key((index + origin) % 12, index >= 12)


def turned(index: np.ndarray, semitones: int | np.ndarray) -> np.ndarray:
    """Triads or keys transposed; negative entries stay as they are."""
    return np.where(index < 0, index, index - index % 12 + (index + semitones) % 12)


def triads_on(grid: Grid, chart: Iterable[ChordSpan], origin: int) -> np.ndarray:
    """The chart's triad at each pulse, counted from the pitch `origin`; -1 where it has none."""
    triads = np.full(len(grid), -1)
    for start, end, chord in chart:
        if chord:
            triads[grid.nearest(start) : grid.nearest(end)] = triad_of(chord)
    return turned(triads, -origin)
