"""A stream of samples as overlapping stretches, so that memory doesn't grow with a recording."""

from collections.abc import Iterable, Iterator

import numpy as np

_FADE = np.linspace(1, 0, 512, dtype=np.float32)


def stretches(
    blocks: Iterable[np.ndarray], hop: int, frames: int, margin: int
) -> Iterator[np.ndarray]:
    """Each has `frames` hops of its own, the last one fewer, and `margin` hops more at each end.
    There is always one."""
    held, size = np.zeros(margin * hop, np.float32), (frames + 2 * margin) * hop
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= size + len(_FADE):
            yield held[:size]
            held = held[frames * hop :]
    # A recording that is cut off would end in a click.
    held[-len(_FADE) :] *= _FADE
    yield np.pad(held, (0, margin * hop + hop - len(held) % hop))
