"""A short passage as a row of strikes: the notes that a listener hears begin together.

Velocity and the pedal are left out, and the strike hides how exactly a chord was timed. All three
tell more about who made a file than about its music.
"""

from dataclasses import dataclass

import numpy as np

from sideman.music.performance import Performance

STRIKE_S = 0.05
# Played legato, a key comes up just after the next goes down. That is no chord.
_OVERLAP_S = 0.09
PITCHES = np.arange(128)


@dataclass(frozen=True, eq=False)
class Strikes:
    """A row for each strike. `struck` and `sounding` have a column for each MIDI pitch."""

    time_s: np.ndarray
    length_s: np.ndarray
    struck: np.ndarray
    sounding: np.ndarray

    @classmethod
    def of(cls, passage: Performance) -> "Strikes":
        """The passage must hold a note."""
        onset_s = passage.onset_s
        following = np.searchsorted(onset_s, onset_s + STRIKE_S, side="right")
        firsts = [0]
        while following[firsts[-1]] < len(onset_s):
            firsts.append(int(following[firsts[-1]]))
        sizes = np.diff(firsts, append=len(onset_s))
        time_s = np.add.reduceat(onset_s, firsts) / sizes
        end_s = np.full((len(firsts), len(PITCHES)), -np.inf)
        np.maximum.at(end_s, (np.arange(len(firsts)).repeat(sizes), passage.pitch), passage.end_s)
        struck = np.isfinite(end_s)
        heard_s = time_s + np.maximum(_OVERLAP_S, gaps(time_s) / 2)
        held = np.maximum.accumulate(end_s) > heard_s[:, None]
        return cls(time_s, end_s.max(axis=1) - time_s, struck, struck | held)

    def __len__(self) -> int:
        return len(self.time_s)

    def within(self, reach_s: float) -> np.ndarray:
        """Which strikes are near each other, as a square matrix."""
        return np.abs(self.time_s[:, None] - self.time_s) <= reach_s


def gaps(time_s: np.ndarray) -> np.ndarray:
    """The time to the next. The last is given the gap before it."""
    steps = time_s[1:] - time_s[:-1]
    return np.concatenate([steps, steps[-1:] if len(steps) else [1.0]])


def lowest(keys: np.ndarray) -> np.ndarray:
    return keys.argmax(axis=1)


def highest(keys: np.ndarray) -> np.ndarray:
    return PITCHES[-1] - keys[:, ::-1].argmax(axis=1)


def earlier(rows: np.ndarray, steps: int = 1) -> np.ndarray:
    """Each row's predecessor, with the first row standing in where there is none."""
    return rows.take(np.arange(-steps, len(rows) - steps), axis=0, mode="clip")


def bins(values: np.ndarray, centres: tuple[float, ...] | range) -> np.ndarray:
    """Shares each value between the two centres around it, so that no edge is sharp."""
    places = np.arange(len(centres), dtype=float)
    return np.maximum(0, 1 - np.abs(np.interp(values, centres, places)[:, None] - places))


def pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The joint bins of two binned values."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
