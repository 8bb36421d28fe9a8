"""All that is said about one take: its marks, and with a reference its notes, bars and grade."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from sideman.models.grading import Grade, within
from sideman.models.rating import Marks, is_too_short, rate
from sideman.models.transcription import Heard
from sideman.music.performance import Performance
from sideman.takes.bars import BarReview, review_bars
from sideman.takes.comparison import SAME_PIECE, Comparison, compare
from sideman.takes.doubts import with_reference
from sideman.takes.grading import grade_of
from sideman.takes.reference import Reference


@dataclass(frozen=True, eq=False)
class Review:
    """`unmarked` says why there are no `marks`. There is no `comparison` without a reference,
    nor for a take of another piece. A `grade` needs both marks and a comparison."""

    take: Performance
    marks: Marks | None
    comparison: Comparison | None = None
    unmarked: Literal["too short", "another piece"] | None = None
    grade: Grade | None = None
    bars: list[BarReview] = field(default_factory=list)


def review(played: Performance | Heard, reference: Reference | None = None) -> Review:
    if isinstance(played, Heard):
        take = with_reference(played, reference) if reference else played.notes
    else:
        take = played
    comparison = compare(take, reference) if reference and len(take) else None
    if comparison and isinstance(played, Heard):
        comparison = replace(comparison, by_ear=True)
    plain = comparison.take if comparison else take
    if comparison and comparison.fit < SAME_PIECE and not is_too_short(plain):
        return Review(take, None, None, "another piece")
    bars = review_bars(comparison) if comparison else []
    faults = comparison.faults() if comparison else None
    if (marks := rate(plain, faults)) is None:
        return Review(take, None, comparison, "too short", bars=bars)
    # Keys that sense no touch cost expressiveness, but must not make right playing poor.
    if touchless := np.ptp(plain.velocity) == 0:
        plain = _with_ordinary_touch(plain)
        marks = marks._replace(overall=(rate(plain, faults) or marks).overall)
    if comparison is None:
        return Review(take, marks)
    judged = replace(comparison, take=plain) if touchless else comparison
    grade = grade_of(judged, review_bars(judged) if touchless else bars, marks)
    agreeing = marks._replace(overall=within(marks.overall, grade))
    return Review(take, agreeing, comparison, grade=grade, bars=bars)


def _with_ordinary_touch(take: Performance) -> Performance:
    """Higher notes a little louder, phrases that swell, and a finger's unevenness."""
    height = (take.pitch - take.pitch.mean()).clip(-15, 15)
    swell = np.sin((take.onset_s - take.onset_s[0]) * 2 * np.pi / 8)
    uneven = np.random.default_rng(0).normal(0, 4, len(take))
    return replace(take, velocity=(68 + 0.8 * height + 9 * swell + uneven).round().astype(int))
