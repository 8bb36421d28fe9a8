"""What each step of a Transformer may look at, and how a long song is cut to fit."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from sideman.models.runtime import load

WEIGHTS = Path(__file__).with_name("weights")
# The networks are trained on this many steps, and tell distances apart up to REACH.
WINDOW, REACH = 128, 64
HIDDEN = 2 * REACH + 1
DISTANCES = HIDDEN + 1
_MARGIN = 24


@lru_cache(maxsize=2 * WINDOW)
def distances(steps: int, past: int = 0, *, causal: bool = False) -> np.ndarray:
    """[step, past + step]: an index into the attention bias. HIDDEN masks the future."""
    ahead = np.arange(-past, steps) - np.arange(steps)[:, None]
    return np.where(causal & (ahead > 0), HIDDEN, np.clip(ahead, -REACH, REACH) + REACH)


def in_windows(steps: int, run: Callable[[slice], np.ndarray]) -> np.ndarray:
    """`run` over overlapping windows, cross-faded, so that time grows in step with the length."""
    count = max(1, -(-(steps - _MARGIN) // (WINDOW - _MARGIN)))
    size = min(steps, WINDOW)
    fade = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1))[:, None].astype(np.float32)
    starts = np.linspace(0, steps - size, count).round().astype(int)
    total = np.pad(fade * run(slice(0, size)), [(0, steps - size), (0, 0)])
    weight = np.pad(fade, [(0, steps - size), (0, 0)])
    for start in starts[1:]:
        total[start : start + size] += fade * run(slice(start, start + size))
        weight[start : start + size] += fade
    total /= weight
    return total


def tag_steps(name: str, features: np.ndarray) -> np.ndarray:
    """The logits that the plain bidirectional network `name` gives each row of `features`."""
    network = load(WEIGHTS / f"{name}.onnx")

    def run(window: slice) -> np.ndarray:
        rows = features[window]
        return network(features=rows[None], distance=distances(len(rows)))["logits"][0]

    return in_windows(len(features), run)
