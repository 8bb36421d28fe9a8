"""The two spans of time that style is judged over: the passage, and the frames within it."""

import numpy as np

PASSAGE_S = 15.0
FRAME_S = 7.0
HOP_S = 2.0


def frame_centres(time_s: np.ndarray) -> np.ndarray:
    """The middles of windows that cover these times, without the windows that would be empty."""
    spare_s = max(time_s[-1] - time_s[0] - FRAME_S, 0)
    centres_s = time_s[0] + FRAME_S / 2 + np.linspace(0, spare_s, 1 + round(spare_s / HOP_S))
    return centres_s[_inside(time_s, centres_s).any(axis=1)]


def pool(rows: np.ndarray, time_s: np.ndarray, centres_s: np.ndarray) -> np.ndarray:
    """The mean of the rows in each frame's window."""
    weights = _inside(time_s, centres_s).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True) @ rows


def _inside(time_s: np.ndarray, centres_s: np.ndarray) -> np.ndarray:
    return np.abs(time_s - centres_s[:, None]) <= FRAME_S / 2 + 1e-6
