"""Finding takes of the same music.

A take's sketch is a MinHash of its top line, short enough to keep in its sidecar. Sketches pick a
few likely takes out of thousands, and alignment then decides.
"""

from collections.abc import Iterable

import numpy as np

from sideman.music.performance import Performance
from sideman.music.touch import chord_indices
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference
from sideman.takes.take import Take

_HASHES = 32
_PRIME = 2**31 - 1
_MULTIPLIERS = np.array([pow(48271, 7 * index + 3, _PRIME) for index in range(_HASHES)])
_CANDIDATES = 4
# Both takes have mistakes, so they fit each other less well than either fits the score.
_SAME_FIT, _SAME_SHARE = 0.55, 0.6


def sketch(take: Performance) -> str:
    """Empty for a take of only a few notes."""
    firsts = np.flatnonzero(np.diff(chord_indices(take.onset_s, 0.1), prepend=-1))
    if len(firsts) < 4:
        return ""
    top = np.maximum.reduceat(take.pitch, firsts)
    turns = np.unique(top[:-2] << 14 | top[1:-1] << 7 | top[2:])
    return (turns[:, None] * _MULTIPLIERS % _PRIME).min(axis=0).astype(">u2").tobytes().hex()


def likely_passages(own_sketch: str, takes: Iterable[Take]) -> list[Take]:
    """The likeliest take of each of the few likeliest passages."""
    others = [take for take in takes if take.passage and len(take.sketch) == len(own_sketch) > 0]
    if not others:
        return []
    table = np.frombuffer("".join(take.sketch for take in others).encode(), dtype="u4")
    shared = (table.reshape(-1, _HASHES) == np.frombuffer(own_sketch.encode(), "u4")).sum(axis=1)
    likeliest: dict[str | None, Take] = {}
    for index in np.argsort(-shared, kind="stable"):
        if not shared[index] or len(likeliest) == _CANDIDATES:
            break
        likeliest.setdefault(others[index].passage, others[index])
    return list(likeliest.values())


def is_same_passage(take: Performance, other: Reference) -> bool:
    """Whether the take keeps to the other, and covers most of it."""
    comparison = compare(take, other)
    covered = np.unique(comparison.alignment.written[comparison.alignment.correct])
    return comparison.fit >= _SAME_FIT and len(covered) >= _SAME_SHARE * len(other.notes)
