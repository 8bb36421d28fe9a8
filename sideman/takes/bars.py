"""A take's figures for each bar of the reference, over all the times that the bar was played."""

from typing import NamedTuple

import numpy as np

from sideman.music.touch import medians
from sideman.takes.comparison import Comparison
from sideman.takes.reference import Reference


class BarReview(NamedTuple):
    """`start` and `end` are quarter notes in the reference, and `onset_s` is when the bar was last
    begun in the take. `stops` counts hesitations, and places from which the player went back.

    `timing_error_s` is the paper's equation 5, the weighted onset and release errors, and
    `velocity_error` its equation 6; the weights of a bar sum to 1. `pace` is the bar's tempo as a
    ratio to the take's usual one. They are None where nothing was played to measure.
    """

    number: int
    start: float
    end: float
    onset_s: float
    correct: int
    wrong: int
    extra: int
    missed: int
    short: int
    long: int
    stops: int
    timing_error_s: float | None
    onset_error_s: float | None
    velocity_error: float | None
    velocity: float | None
    bpm: float | None
    pace: float | None


def review_bars(comparison: Comparison) -> list[BarReview]:
    """The bars in which a note was played or missed, in written order."""
    take, reference, timing = comparison.take, comparison.reference, comparison.timing
    paired = np.flatnonzero(~comparison.extra)
    if not len(paired):
        return []
    written = comparison.alignment.written[paired]
    # An extra note counts in the bar of the note before it.
    before = np.maximum(np.cumsum(~comparison.extra) - 1, 0)
    bar, count = reference.bar[written][before], len(reference.bars)

    weights = _weights(reference, written)

    def total(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(bar[chosen], minlength=count)

    def weighted(errors: np.ndarray) -> np.ndarray:
        whole = np.bincount(bar[paired], weights, count)
        return np.bincount(bar[paired], weights * errors, count) / np.where(whole, whole, np.nan)

    went_back = [earlier.played.stop - 1 for earlier in comparison.alignment.broken_off()]
    onset_error_s = np.abs(timing.onset_error_s[paired])
    # One keyboard is louder than another, so the difference over the whole take is forgiven.
    louder = take.velocity[paired] - reference.notes.velocity[written]
    counts = np.column_stack(
        [
            *map(total, (comparison.alignment.correct, comparison.wrong, comparison.extra)),
            np.bincount(reference.bar[comparison.missed], minlength=count),
            *map(total, (timing.held < 0, timing.held > 0)),
            total(timing.paused) + total(np.array(went_back, dtype=int)),
        ]
    )
    figures = np.column_stack(
        [
            weighted(onset_error_s + np.abs(timing.release_error_s[paired])),
            weighted(onset_error_s),
            weighted(np.abs(louder - np.median(louder))),
            weighted(take.velocity[paired]),
            *_tempi(comparison, bar),
        ]
    )
    onset_s = np.zeros(count)
    onset_s[reference.bar[comparison.missed][::-1]] = comparison.missed_s[::-1]
    entered = np.flatnonzero(np.diff(bar, prepend=-1))
    onset_s[bar[entered]] = take.onset_s[entered]
    return [
        BarReview._make(
            (
                reference.bar_number(index),
                *reference.bars[index][:2],
                float(onset_s[index]),
                *counts[index].tolist(),
                *(
                    None if np.isnan(value) else round(value, 4)
                    for value in figures[index].tolist()
                ),
            )
        )
        for index in np.flatnonzero(counts.any(axis=1)).tolist()
    ]


def _weights(reference: Reference, written: np.ndarray) -> np.ndarray:
    """The paper leaves its weights open: ours are 2 on a downbeat, 1.5 on a beat, and 1 between."""
    downbeats = np.round([bar.start for bar in reference.bars], 2)
    beats = np.round([pulse for bar in reference.bars for pulse in bar.pulses], 2)
    start = reference.start[written].round(2)
    return 1 + 0.5 * np.isin(start, beats) + 0.5 * np.isin(start, downbeats)


def _tempi(comparison: Comparison, bar: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    reference, stretch = comparison.reference, comparison.timing.stretch
    pace, bpm = np.full((2, len(reference.bars)), np.nan)
    if (timed := stretch > 0).any():
        indices, stretches = medians(bar[timed], stretch[timed])
        pace[indices] = np.median(stretches) / stretches
        written_bpm = [reference.piece.tempo.mean_bpm(*reference.bars[at][:2]) for at in indices]
        bpm[indices] = written_bpm / stretches
    return bpm, pace
