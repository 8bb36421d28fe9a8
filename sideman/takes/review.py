"""All that is said about one take: its marks, and with a reference its notes and bars."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sideman.models.rating import Marks, is_too_short, rate
from sideman.music.performance import Performance
from sideman.takes.bars import BarReview, review_bars
from sideman.takes.comparison import SAME_PIECE, Comparison, compare
from sideman.takes.reference import Reference


@dataclass(frozen=True, eq=False)
class Review:
    """`unmarked` says why there are no `marks`. There is no `comparison` without a reference,
    nor for a take of another piece."""

    take: Performance
    marks: Marks | None
    comparison: Comparison | None = None
    unmarked: Literal["too short", "another piece"] | None = None

    @cached_property
    def bars(self) -> list[BarReview]:
        return review_bars(self.comparison) if self.comparison else []


def review(take: Performance, reference: Reference | None = None) -> Review:
    comparison = compare(take, reference) if reference and len(take) else None
    if is_too_short(take):
        return Review(take, None, comparison, "too short")
    if comparison and comparison.fit < SAME_PIECE:
        return Review(take, None, None, "another piece")
    return Review(take, rate(take, comparison.faults() if comparison else None), comparison)
