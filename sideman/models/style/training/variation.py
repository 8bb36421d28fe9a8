"""Playing a passage again as someone else might, so that only the music is left to learn."""

import numpy as np

from sideman.models.style.passages import excerpt
from sideman.models.style.windows import PASSAGE_S
from sideman.music.performance import Performance


def varied_passage(performance: Performance, rng: np.random.Generator) -> Performance:
    """About 15 s from anywhere in it, in a new tempo, with new timing, touch and slips."""
    stretch = 2 ** rng.uniform(-0.35, 0.35)
    first_s, last_s = performance.onset_s[[0, -1]]
    length_s = PASSAGE_S / stretch
    start_s = rng.uniform(first_s, max(first_s, last_s - length_s))
    passage = excerpt(performance, start_s, start_s + length_s)
    count = len(passage)

    knots_s = np.linspace(start_s, start_s + 2 * length_s, 40)
    rubato = rng.choice([0, 0.04, 0.12])
    pace = stretch * np.exp(rubato * rng.standard_normal(len(knots_s)))
    played_s = np.cumsum(pace) * (knots_s[1] - knots_s[0])
    onset_s, end_s = np.interp([passage.onset_s, passage.end_s], knots_s, played_s - played_s[0])
    held_s = end_s - onset_s
    onset_s += rng.choice([0, 0.008, 0.016]) * rng.standard_normal(count)
    held_s *= 2 ** (rng.uniform(-0.6, 0.2) + rng.uniform(0, 0.4) * rng.standard_normal(count))
    if rng.random() < 0.3:
        # With the pedal down, pianists let go of long notes early.
        held_s = np.minimum(held_s, rng.uniform(0.3, 1.2))
    pitch = np.clip(passage.pitch + rng.integers(-5, 6), 0, 127)
    velocity = np.clip(rng.normal(rng.uniform(55, 100), rng.uniform(0, 15), count), 20, 127)

    order = np.argsort(onset_s)
    order = order[rng.random(count) >= rng.choice([0, 0.02, 0.06])]
    onset_s = np.maximum(onset_s[order], 0)
    return Performance(onset_s, onset_s + held_s[order], pitch[order], velocity[order].astype(int))
