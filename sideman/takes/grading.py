"""What the grading network is told about a take: figures for each bar, chord and melody note,
pooled so that a piece of any length gives the same few numbers."""

import numpy as np

from sideman.models.grading import Grade, grade
from sideman.models.rating import Marks
from sideman.takes.bars import BarReview
from sideman.takes.comparison import Comparison


def grade_of(comparison: Comparison, bars: list[BarReview], marks: Marks) -> Grade:
    return grade(np.array([marks.overall, *merits(comparison, bars).values()]))


def merits(comparison: Comparison, bars: list[BarReview]) -> dict[str, float]:
    """Named figures, in each of which more is better."""
    bar = dict(zip(BarReview._fields, np.array(bars, dtype=float).T, strict=True))
    faults = _bar_faults(bar) | _chord_faults(comparison) | _melody_faults(comparison)
    velocity = comparison.take.velocity
    return {name: -fault for name, fault in faults.items()} | {
        "beat: contrast": _spread(velocity),
        "beat: shape": _spread(bar["velocity"]),
        "melody: strength": _mean((velocity - velocity.mean())[_tune(comparison)[0]]),
    }


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else 0.0


def _spread(values: np.ndarray) -> float:
    return _mean(abs(values - _mean(values)))


def _bar_faults(bar: dict[str, np.ndarray]) -> dict[str, float]:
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
    return {name: _mean(values) ** 0.5 for name, values in slips.items()}


def _chord_faults(comparison: Comparison) -> dict[str, float]:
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


def _tune(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """Which played notes, and which missed ones, are at the top of the upper half."""
    reference, pitch = comparison.reference, comparison.reference.notes.pitch
    highest = np.maximum.reduceat(pitch, reference.first_notes[:-1])[reference.chord]
    in_tune = (pitch == highest) & (pitch >= np.median(pitch))
    return ~comparison.extra & in_tune[comparison.alignment.written], in_tune[comparison.missed]


def _melody_faults(comparison: Comparison) -> dict[str, float]:
    played, missed = _tune(comparison)
    faults = comparison.wrong[played].sum() + missed.sum()
    errors_s = np.minimum(abs(comparison.timing.onset_error_s[played]), 0.3)
    return {
        "melody: pitch": float(faults / max(1, played.sum())) ** 0.5,
        "melody: time": _mean(errors_s) ** 0.5,
    }
