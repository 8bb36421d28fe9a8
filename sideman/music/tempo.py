"""The one place where beats and seconds meet.

numpy is imported only for arrays: it takes longer to load than most files take to read.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    import numpy as np

DEFAULT_BPM = 120.0


@dataclass(frozen=True)
class TempoMap:
    """(start, quarter notes a minute) pairs in order, the first at 0."""

    changes: tuple[tuple[float, float], ...] = ((0.0, DEFAULT_BPM),)

    @classmethod
    def constant(cls, bpm: float) -> TempoMap:
        return cls(((0.0, float(bpm)),))

    @classmethod
    def from_events(cls, events: Iterable[tuple[float, float]]) -> TempoMap:
        """From (start, bpm) in any order of start; the last one given for a start wins."""
        return cls(tuple(sorted({0.0: DEFAULT_BPM, **dict(events)}.items())))

    @overload
    def seconds_at(self, beats: float) -> float: ...
    @overload
    def seconds_at(self, beats: Sequence[Any] | np.ndarray) -> np.ndarray: ...
    def seconds_at(self, beats: Any) -> Any:
        start, start_s, beat_s = self._stretch(beats, by=0)
        return start_s + (beats - start) * beat_s

    @overload
    def beats_at(self, seconds: float) -> float: ...
    @overload
    def beats_at(self, seconds: Sequence[Any] | np.ndarray) -> np.ndarray: ...
    def beats_at(self, seconds: Any) -> Any:
        start, start_s, beat_s = self._stretch(seconds, by=1)
        return start + (seconds - start_s) / beat_s

    def mean_bpm(self, start: float, end: float) -> float:
        end = max(end, start + 1)
        return 60 * (end - start) / (self.seconds_at(end) - self.seconds_at(start))

    def _stretch(self, at: Any, by: int) -> Sequence[Any]:
        """The `_columns` of the steady stretch that holds each time, found in column `by`."""
        if isinstance(at, int | float):
            index = bisect_right(self._columns[by], at, lo=1) - 1
            return [column[index] for column in self._columns]
        return list(self._array[:, self._array[by, 1:].searchsorted(at, side="right")])

    @cached_property
    def _columns(self) -> tuple[list[float], ...]:
        """For each tempo: its start in beats and in seconds, and the seconds in its beat."""
        starts = [start for start, _ in self.changes]
        beats_s = [60 / bpm for _, bpm in self.changes]
        lengths_s = ((b - a) * s for (a, b), s in zip(pairwise(starts), beats_s, strict=False))
        return starts, list(accumulate(lengths_s, initial=0.0)), beats_s

    @cached_property
    def _array(self) -> np.ndarray:
        import numpy as np

        return np.array(self._columns, dtype=float)
