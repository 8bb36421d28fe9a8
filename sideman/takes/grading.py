"""What the grading network is told about a take: figures for each bar, chord and melody note,
pooled so that a piece of any length gives the same few numbers."""

from collections.abc import Sequence

import numpy as np

from sideman.models.grading import Grade, grade
from sideman.models.rating import Marks
from sideman.takes.bars import BarReview, review_bars
from sideman.takes.comparison import Comparison


def grade_of(comparison: Comparison, marks: Marks) -> Grade:
    return grade(np.array([*grading_features(comparison, review_bars(comparison)).values()]))


def grading_features(comparison: Comparison, bars: Sequence[BarReview]) -> dict[str, float]:
    return _by_bar(bars) | _chords(comparison) | _melody(comparison)


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else 0.0


def _spread(values: np.ndarray) -> float:
    return _mean(abs(values - _mean(values)))


def _by_bar(bars: Sequence[BarReview]) -> dict[str, float]:
    bar = dict(zip(BarReview._fields, np.array(bars, dtype=float).T, strict=True))
    notes = np.maximum(1, bar["correct"] + bar["wrong"] + bar["extra"] + bar["missed"])
    # The first few slips cost more than the next few.
    slips = {
        "pitch: wrong": bar["wrong"] / notes,
        "pitch: extra": bar["extra"] / notes,
        "pitch: missed": bar["missed"] / notes,
        "pitch: flawed bars": 1.0 * (bar["correct"] < notes),
        "rhythm: onsets": np.minimum(bar["onset_error_s"], 0.3),
        "rhythm: lengths": np.minimum(bar["timing_error_s"] - bar["onset_error_s"], 0.5),
        "rhythm: stops": np.minimum(bar["stops"], 2),
        "rhythm: pace": abs(np.log(bar["pace"])),
    }
    return {name: _mean(values) ** 0.5 for name, values in slips.items()} | {
        "rhythm: tempo": _mean(np.log(bar["bpm"])),
        "beat: strength": _mean(bar["velocity_error"]),
        "beat: shape": _spread(bar["velocity"]),
    }


def _chords(comparison: Comparison) -> dict[str, float]:
    take, reference = comparison.take, comparison.reference
    paired = np.flatnonzero(~comparison.extra)
    written = comparison.alignment.written[paired]
    chord = reference.chord[written]
    sizes = np.diff(reference.first_notes)
    # The paper counts a fault in the bass as 1, and in another note as a half.
    faulty = np.append(written[comparison.wrong[paired]], comparison.missed)
    faulty = faulty[sizes[reference.chord[faulty]] > 1]
    lowest = np.minimum.reduceat(reference.notes.pitch, reference.first_notes[:-1])
    in_bass = reference.notes.pitch[faulty] == lowest[reference.chord[faulty]]
    together = np.diff(chord) == 0
    chords = max(1, np.count_nonzero(sizes[chord[np.append(True, ~together)]] > 1))
    return {
        "chord: pitch": float((0.5 + 0.5 * in_bass).sum() / chords) ** 0.5,
        "chord: time": _mean(np.minimum(np.diff(take.onset_s[paired])[together], 0.1)),
        "chord: strength": _mean(abs(np.diff(take.velocity[paired])[together])),
    }


def _melody(comparison: Comparison) -> dict[str, float]:
    take, reference, timing = comparison.take, comparison.reference, comparison.timing
    pitch, written = reference.notes.pitch, comparison.alignment.written
    highest = np.maximum.reduceat(pitch, reference.first_notes[:-1])[reference.chord]
    in_tune = (pitch == highest) & (pitch >= np.median(pitch))
    tune = ~comparison.extra & in_tune[written]
    faults = comparison.wrong[tune].sum() + in_tune[comparison.missed].sum()
    above = take.velocity - take.velocity.mean()
    return {
        "melody: pitch": float(faults / max(1, tune.sum())) ** 0.5,
        "melody: time": _mean(np.minimum(abs(timing.onset_error_s[tune]), 0.3)) ** 0.5,
        "melody: strength": _mean(above[tune]),
    }
