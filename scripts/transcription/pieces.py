"""The music that is rendered, split by composer."""

from pathlib import Path

import numpy as np

from sideman.music.performance import Performance
from sideman.music.reading import read_piece

VALIDATION_COMPOSERS = ("Mozart", "Ravel", "Scriabin", "Brahms")
TEST_COMPOSERS = ("Haydn", "Debussy", "Schumann", "Schubert")
_POP_SONGS = 60


def for_training(data: Path) -> list[Performance]:
    held_out = {*VALIDATION_COMPOSERS, *TEST_COMPOSERS}
    paths = [
        path
        for path in sorted((data / "asap").rglob("*.mid"))
        if path.stem != "midi_score" and not held_out & set(path.parts)
    ]
    # Songs whose number ends in 1 are kept for testing the chord models.
    songs = sorted((data / "pop909").glob("*/[0-9]*/[0-9][0-9][02-9].mid"))[:_POP_SONGS]
    return [Performance.of(read_piece(path)) for path in paths + songs]


def random_notes(length_s: float, rng: np.random.Generator) -> np.ndarray:
    """Rows of onset, end, pitch and velocity that follow no style, over all the keys."""
    rows, at_s = [], 0.0
    gap_s, most, held = np.exp(rng.uniform(-2.2, -0.3)), rng.integers(1, 7), rng.uniform(0.4, 3)
    chord = np.array([60])
    while at_s < length_s:
        if rng.random() > 0.2:
            steps = rng.choice([1, 2, 3, 3, 4, 4, 5, 7, 7, 9, 12, 12, 19], rng.integers(most))
            chord = np.cumsum([rng.integers(21, 109 - min(steps.sum(), 60)), *steps])
        level, wait_s = rng.uniform(40, 100), gap_s * rng.choice([1, 1, 2, 3])
        for pitch in chord:
            onset_s = at_s + abs(rng.normal(0, 0.012))
            rows.append((onset_s, onset_s + held * wait_s, pitch, level + rng.normal(0, 9)))
        at_s += wait_s
    return np.array(rows)
