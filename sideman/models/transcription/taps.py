"""Where each network looks when it asks about one key at one moment.

A tap is so many frames later and so many semitones above the key, so that one set of weights
serves every key. Most lie on the key's harmonics, or where a lower key's fundamental would be if
this key were only its harmonic.
"""

from collections.abc import Iterable
from math import log2

import numpy as np

from sideman.models.transcription.spectrogram import (
    BLANK,
    COARSE,
    ENERGY,
    KEYS,
    LONG,
    MEDIUM,
    SHORT,
    WIDTH,
    Panel,
)

# The scout's findings, which the judge reads beside the spectrogram.
STRUCK = Panel(WIDTH, 1, KEYS)
STRUCK_NEARBY = Panel(STRUCK.stop, 1, KEYS)
SOUNDING = Panel(STRUCK_NEARBY.stop, 1, KEYS)
REACH_FRAMES = 20

Tap = tuple[int, np.ndarray]
_KEYS = np.arange(KEYS)
# Overlapping ramps that tell a network how high the key is.
_REGISTER = (255 * np.maximum(0, 1 - abs(_KEYS[:, None] / 14.5 - np.arange(7)))).astype(np.uint8)


class Taps:
    """Both methods take rows with REACH_FRAMES of margin at each end, which they do not count."""

    def __init__(self, *groups: list[Tap]) -> None:
        frames, columns = zip(*(tap for group in groups for tap in group), strict=True)
        self._frames, self._columns = np.array(frames) + REACH_FRAMES, np.array(columns).T
        self.size = len(frames) + _REGISTER.shape[1]

    def at(self, rows: np.ndarray, frames: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """A row of inputs for each pair of frame and key."""
        places = (self._frames * rows.shape[1] + self._columns)[keys]
        places += (frames * rows.shape[1])[:, None]
        return np.hstack([rows.take(places), _REGISTER[keys]])

    def key_by_key(self, rows: np.ndarray) -> Iterable[np.ndarray]:
        """The same as `at` for every frame, a key at a time, but several times as fast."""
        count = len(rows) - 2 * REACH_FRAMES
        moved = np.lib.stride_tricks.sliding_window_view(rows.T.copy(), count, axis=1)
        for columns, register in zip(self._columns, _REGISTER, strict=True):
            yield np.vstack([moved[columns, self._frames], register[:, None].repeat(count, 1)]).T


def with_margins(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, ((REACH_FRAMES, REACH_FRAMES), (0, 0)))


def _taps(panel: Panel, semitones: Iterable[float], frames: Iterable[int]) -> list[Tap]:
    steps = sorted({round(above * panel.per_semitone) for above in semitones})
    places = [panel.first + panel.per_semitone * _KEYS + panel.per_semitone // 2 + s for s in steps]
    inside = [np.where((at >= panel.first) & (at < panel.stop), at, BLANK) for at in places]
    return [(frame, columns) for frame in frames for columns in inside]


def _energy(frames: Iterable[int]) -> list[Tap]:
    return [(frame, np.full(KEYS, column)) for frame in frames for column in ENERGY]


def _harmonics(count: int, aside: Iterable[float] = (0,)) -> list[float]:
    return [12 * log2(number) + by for by in aside for number in range(1, count + 1)]


SCOUT = Taps(
    _taps(SHORT, _harmonics(4), (-2, -1, 0, 1)),
    _taps(COARSE, _harmonics(8), (-3, 0, 2)),
    _taps(COARSE, (-24, -19, -12, -5, 7, 16), (-3, 2)),
    _taps(LONG, [*_harmonics(5), -1, -0.33, 0.33, 1, 11.33, 12.67, 19.67], (-4, 4)),
    _taps(LONG, _harmonics(2), (-12, -8, 0, 9)),
    _energy((-1, 0, 1)),
)
JUDGE = Taps(
    _taps(SHORT, [*_harmonics(10), -12, -2, -1, 1, 2], (-4, -3, -2, -1, 0, 1, 2, 3, 5)),
    _taps(MEDIUM, _harmonics(8, (-0.33, 0, 0.33)), (-5, -3, -1, 0, 1, 3, 6)),
    _taps(LONG, [third / 3 for third in range(-12, 124)], (-4, 4)),
    _taps(LONG, _harmonics(4), (-18, -12, -8, -2, 0, 2, 8, 12, 18)),
    _taps(COARSE, range(-25, 50), (-2, 2)),
    _energy(range(-3, 5)),
    _taps(STRUCK_NEARBY, range(-36, 37), (0,)),
    _taps(STRUCK_NEARBY, (-19, -12, -2, -1, 0, 1, 2, 12, 19), (-9, -6, -3, 3, 6)),
    _taps(STRUCK, (-12, 0, 12), range(-2, 3)),
    _taps(SOUNDING, (-28, -24, -19, -12, -7, -5, -2, -1, 0, 1, 2, 5, 7, 12, 19, 24), (-4, 4)),
    _taps(SOUNDING, (0,), (-16, -10, -7, -2, 2, 7, 10, 16)),
)
