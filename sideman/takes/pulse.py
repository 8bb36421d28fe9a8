"""Where a take ran ahead of its usual tempo or fell behind, with no reference to say so.

Music reuses a few intervals between notes. When the tempo changes they all change by one ratio,
which is found by sliding a stretch's histogram of log intervals along the whole take's.
"""

from typing import NamedTuple

import numpy as np

from sideman.music.performance import Performance
from sideman.music.touch import chord_indices, medians

_STRETCH_CHORDS = 16
_BIN = 0.01
_EDGES = np.arange(np.log(0.08), np.log(4), _BIN)
# Up to a fifth either way. Much further, and triplets would pass for hurried eighths.
_SHIFTS = np.arange(-20, 21)
_BLUR = np.exp(-0.5 * (np.arange(-12, 13) / 4) ** 2)


class Pace(NamedTuple):
    """`ratio` is the tempo here over the take's usual tempo."""

    start_s: float
    end_s: float
    ratio: float


def paces(take: Performance) -> list[Pace]:
    """Stretches whose pulse is clear enough to compare; none for a short take."""
    _, at_s = medians(chord_indices(take.onset_s, 0.07), take.onset_s)
    if len(at_s) < 3 * _STRETCH_CHORDS:
        return []
    stretches = np.array_split(at_s, len(at_s) // _STRETCH_CHORDS)
    shapes = np.array([_shape(stretch) for stretch in stretches])
    # The most typical stretch is the yardstick: the sum of all would blur two tempi together.
    usual = shapes[(shapes @ shapes.sum(axis=0)).argmax()]
    fits = shapes @ np.array([np.roll(usual, -shift) for shift in _SHIFTS]).T
    clear = fits.max(axis=1) > 0.75
    if clear.sum() < 3:
        return []
    shifts = _SHIFTS[fits.argmax(axis=1)] * _BIN
    ratios = np.exp(shifts - np.median(shifts[clear]))
    return [
        Pace(float(stretches[index][0]), float(stretches[index][-1]), float(ratios[index]))
        for index in np.flatnonzero(clear)
    ]


def _shape(at_s: np.ndarray) -> np.ndarray:
    intervals = np.concatenate([at_s[lag:] - at_s[:-lag] for lag in (1, 2, 3, 4)])
    shape = np.convolve(np.histogram(np.log(intervals), _EDGES)[0], _BLUR, mode="same")
    return shape / max(np.linalg.norm(shape), 1e-9)
