"""Sequential floating forward selection (Pudil, Novovičová and Kittler, 1994)."""

from collections.abc import Callable
from functools import cache


def select(count: int, merit: Callable[[frozenset[int]], float]) -> list[int]:
    """The best subset found of `range(count)`, of whatever size."""
    merit = cache(merit)
    best: dict[int, frozenset[int]] = {}
    chosen: frozenset[int] = frozenset()
    while len(chosen) < count:
        chosen = max((chosen | {new} for new in range(count) if new not in chosen), key=merit)
        chosen = best[len(chosen)] = max(chosen, best.get(len(chosen), chosen), key=merit)
        # The floating step: drop features for as long as that beats the best set of that size.
        while len(chosen) > 2:
            smaller = max((chosen - {old} for old in chosen), key=merit)
            if merit(smaller) <= merit(best[len(smaller)]):
                break
            chosen = best[len(smaller)] = smaller
    return sorted(max(best.values(), key=merit))
