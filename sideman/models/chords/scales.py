"""Which major scale each stretch of a melody lies in.

The networks hear every pulse transposed so that this scale is C major, which lets a small model
learn all twelve keys at once. They tell major from minor themselves.
"""

import numpy as np

from sideman.models.chords.viterbi import best_path

# Rough shares of a tune's notes, from the tonic of its major scale.
_SHARES = np.array([0.18, 0.004, 0.155, 0.008, 0.18, 0.07, 0.007, 0.165, 0.006, 0.14, 0.01, 0.075])
_FIT = np.log([np.roll(_SHARES, tonic) for tonic in range(12)]).T
# In nats: about four bars of contrary evidence make a key change.
_CHANGE_COST = 16.0
_LIVE_CHANGE_COST = 9.0


def find_scales(bar_chroma: np.ndarray) -> np.ndarray:
    """The tonic of the major scale for each bar, with the whole melody known."""
    # A change waits for a bar with notes, so that an interlude stays in the old key.
    return best_path(bar_chroma @ _FIT, np.where(bar_chroma.any(1), -_CHANGE_COST, -np.inf))


def follow_scale(fits: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """How well each scale fits the playing so far, from its `fits` before one more pulse."""
    return np.maximum(fits - fits.max(), -_LIVE_CHANGE_COST) + chroma @ _FIT
