"""The one place where beats and seconds meet."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

DEFAULT_BPM = 120.0


@dataclass(frozen=True)
class TempoMap:
    """(start, quarter notes a minute) pairs in order, the first at 0."""

    changes: tuple[tuple[float, float], ...] = ((0.0, DEFAULT_BPM),)

    @classmethod
    def constant(cls, bpm: float) -> "TempoMap":
        return cls(((0.0, float(bpm)),))

    @classmethod
    def from_events(cls, events: Iterable[tuple[float, float]]) -> "TempoMap":
        """From (start, bpm) in any order of start; the last one given for a start wins."""
        return cls(tuple(sorted({0.0: DEFAULT_BPM, **dict(events)}.items())))

    @cached_property
    def _corners(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        starts, bpm = np.array(self.changes, dtype=float).T
        beat_s = 60 / bpm
        return starts, np.append(0, np.cumsum(np.diff(starts) * beat_s[:-1])), beat_s

    def seconds_at(self, beats: ArrayLike) -> np.ndarray:
        starts, starts_s, beat_s = self._corners
        beats = np.asarray(beats, dtype=float)
        index = np.searchsorted(starts[1:], beats, side="right")
        return starts_s[index] + (beats - starts[index]) * beat_s[index]

    def beats_at(self, seconds: ArrayLike) -> np.ndarray:
        starts, starts_s, beat_s = self._corners
        seconds = np.asarray(seconds, dtype=float)
        index = np.searchsorted(starts_s[1:], seconds, side="right")
        return starts[index] + (seconds - starts_s[index]) / beat_s[index]

    def mean_bpm(self, start: float, end: float) -> float:
        end = max(end, start + 1)
        return 60 * (end - start) / float(self.seconds_at(end) - self.seconds_at(start))
