"""What the keys and the pedal did: which notes came together, and how long each sounded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sideman.music.performance import Performance


def chord_indices(onset_s: np.ndarray, within_s: float) -> np.ndarray:
    """For each note, which chord it is in: those that begin `within_s` of a chord's first note."""
    indices, index, first_s = [], -1, -np.inf
    for at_s in onset_s.tolist():
        if at_s - first_s > within_s:
            index, first_s = index + 1, at_s
        indices.append(index)
    return np.array(indices, dtype=int)


def pedal_lifts_s(performance: Performance, at_s: np.ndarray) -> np.ndarray:
    """When the dampers can next fall: `at_s` itself, unless the pedal is down then."""
    down_s, up_s = np.vstack([(-np.inf, -np.inf), performance.pedal_s]).T
    return np.maximum(at_s, up_s[np.searchsorted(down_s, at_s, side="right") - 1])


def around(values: np.ndarray, reach: int) -> np.ndarray:
    """Each value or row with its `reach` neighbours on either side, along a new last axis.
    They are mirrored at the ends."""
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="reflect")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def medians(groups: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The groups that occur, in order, and the median of each one's values."""
    ordered = values[np.lexsort((values, groups))]
    names, counts = np.unique(groups, return_counts=True)
    firsts = np.cumsum(counts) - counts
    return names, (ordered[firsts + (counts - 1) // 2] + ordered[firsts + counts // 2]) / 2
