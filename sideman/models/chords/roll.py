"""A melody as the networks see it: a row for each felt beat, cut into four slots.

Pitch classes count from the melody's first note, so a transposed melody gives the very same roll.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sideman.music.meter import Bar
from sideman.music.notes import Note

SLOTS = 4


@dataclass(frozen=True, eq=False)
class Grid:
    """For each pulse: its bar, its place in the bar, and the pulses that the bar has.

    `edges` has one more entry than the rest: the end of the last pulse.
    """

    edges: np.ndarray
    bar: np.ndarray
    place: np.ndarray
    count: np.ndarray
    compound: np.ndarray

    @classmethod
    def of(cls, bars: Sequence[Bar]) -> "Grid":
        rows = []
        for index, bar in enumerate(bars):
            pulses = bar.pulses
            # A pickup is the end of a bar like the next, not the start of a short one.
            whole = bars[1] if index == 0 and len(bars) > 1 else bar
            count = max(len(pulses), len(whole.pulses))
            compound = bar.meter.is_compound
            first = count - len(pulses)
            rows += [(at, index, first + i, count, compound) for i, at in enumerate(pulses)]
        starts, *columns = np.array(rows).T
        return cls(np.append(starts, bars[-1].end), *(column.astype(int) for column in columns))

    @classmethod
    def of_pulse(cls, start: float, end: float) -> "Grid":
        """A single pulse, for cutting a roll."""
        zero = np.zeros(1, int)
        return cls(np.array([start, end]), zero, zero, zero + 1, zero)

    def __len__(self) -> int:
        return len(self.bar)

    @cached_property
    def bar_starts(self) -> np.ndarray:
        """The index of each bar's first pulse."""
        return np.flatnonzero(np.diff(self.bar, prepend=-1))

    def nearest(self, beats: float | np.ndarray, parts: int = 1) -> np.ndarray:
        """The index of the nearest pulse, or of the nearest slot if pulses are cut in `parts`."""
        pulses = np.interp(beats, self.edges, np.arange(len(self.edges)))
        return np.floor(parts * pulses + 0.499).astype(int)


@dataclass(frozen=True, eq=False)
class Roll:
    """`pitch` [pulse, slot] counts semitones from the first note, where `sounding` is set."""

    pitch: np.ndarray
    sounding: np.ndarray
    onset: np.ndarray

    @classmethod
    def of(cls, notes: Sequence[Note], grid: Grid, origin: int) -> "Roll":
        size = SLOTS * len(grid)
        pitch, sounding, onset = np.zeros(size, int), np.zeros(size, bool), np.zeros(size, bool)
        times = grid.nearest(np.array([note[:2] for note in notes]).reshape(-1, 2), SLOTS)
        earliest = float(grid.edges[0]) - 0.5 / SLOTS
        for note, (first, last) in zip(notes, times.tolist(), strict=True):
            begins = note.start > earliest
            held = slice(first, max(last, first + begins))
            pitch[held], sounding[held] = note.pitch - origin, True
            onset[first : first + begins] = True
        return cls(*(column.reshape(-1, SLOTS) for column in (pitch, sounding, onset)))

    @cached_property
    def slots(self) -> np.ndarray:
        """[pulse, slot, pitch class]: 1 where a note begins, less where one is held."""
        weight = (0.6 * self.sounding + 0.4 * self.onset).astype(np.float32)
        return np.eye(12, dtype=np.float32)[self.pitch % 12] * weight[..., None]

    @cached_property
    def chroma(self) -> np.ndarray:
        """[pulse, pitch class]."""
        return self.slots.mean(1)
