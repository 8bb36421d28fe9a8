"""Figures pooled over the folds. Every held-out source counts equally."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from scripts.style.corpus import FOLDS, STYLES
from scripts.style.material import CLASSES, Item
from sideman.models.odds import softmax
from sideman.models.style.training.fitting import Clip, balance, best_temperature
from sideman.models.style.verdict import UNSURE, decide

Scorer = Callable[[np.ndarray], np.ndarray]


def pooled_evidence(scorers: Mapping[str, Scorer], tests: list[Item]) -> np.ndarray:
    """Each clip is scored by the fold that never saw its source. One too short counts as OTHER."""
    unjudged = 10.0 * np.eye(len(CLASSES))[-1]
    return np.array([unjudged if t.content is None else scorers[t.fold](t.content) for t in tests])


def temperature(evidence: np.ndarray, tests: list[Item], without: str | None = None) -> float:
    kept = [index for index, test in enumerate(tests) if test.fold != without]
    clips = [Clip(*tests[index][:3]) for index in kept]
    truth = np.array([CLASSES.index(clip.style) for clip in clips])
    return best_temperature(evidence[kept], truth, balance(clips))


def figures(evidence: np.ndarray, tests: list[Item]) -> dict[str, float]:
    """A fold's temperature is fitted on the other folds."""
    temperatures = {fold: temperature(evidence, tests, without=fold) for fold in FOLDS}
    probabilities = softmax(evidence / np.array([[temperatures[test.fold]] for test in tests]))
    scores = probabilities[:, :-1] + probabilities[:, -1:] / len(STYLES)
    right = scores.argmax(axis=1) == [STYLES.index(test.style) for test in tests]
    right &= [test.content is not None for test in tests]
    sure = np.array([decide(row, STYLES) != UNSURE for row in probabilities])
    sizes = Counter(test.source for test in tests)
    weights = np.array([1 / sizes[test.source] / len(sizes) for test in tests])
    confidence = scores.max(axis=1)
    overconfidence = np.bincount((10 * confidence).astype(int), weights * (confidence - right))
    return {
        "recall": right @ balance([Clip(*test[:3]) for test in tests]),
        "answered": sure @ weights,
        "precision": (right & sure) @ weights / max(sure @ weights, 1e-9),
        "calibration_error": np.abs(overconfidence).sum(),
        **{source: right[[test.source == source for test in tests]].mean() for source in sizes},
    }


def show(name: str, values: Mapping[str, float]) -> None:
    print(f"{name}:", *(f"{key}={value:.3f}" for key, value in values.items()), flush=True)
