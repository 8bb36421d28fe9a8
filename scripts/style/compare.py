"""The paper's comparison on our folds: HMM, DBN-HMM and DBN-GA-HMM, beside logistic regression."""

import argparse
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from scripts.style.corpus import FOLDS, read_corpus
from scripts.style.figures import Scorer, figures, pooled_evidence
from scripts.style.material import CLASSES, cached, clips_without, note_material
from sideman.models.style.training.fitting import (
    Clip,
    Recipe,
    draw,
    fit_hmms,
    fit_network,
    standard,
)
from sideman.models.style.training.hmm import MAX_ITERATIONS, STATES, TOLERANCE_A_FRAME

# Gaussians with no covariance need inputs that aren't correlated.
_COMPONENTS = 40


def plain_hmm(clips: list[Clip], rng: np.random.Generator) -> tuple[Scorer, list[int]]:
    drawn = [draw(clips, style, 2 * Recipe.hmm_clips, rng) for style in CLASSES]
    frames = np.vstack([clip.frames for own in drawn for clip in own])
    mean, scale = standard(frames)
    axes = PCA(_COMPONENTS, random_state=0).fit((frames - mean) / scale).components_.T
    hmms = []
    for own in drawn:
        lengths = [len(clip.frames) for clip in own]
        hmm = GaussianHMM(
            STATES,
            n_iter=MAX_ITERATIONS,
            tol=TOLERANCE_A_FRAME * sum(lengths),
            startprob_prior=1.1,
            transmat_prior=1.1,
            random_state=int(rng.integers(1 << 31)),
        )
        hmms.append(hmm.fit((np.vstack([c.frames for c in own]) - mean) / scale @ axes, lengths))

    def scorer(frames: np.ndarray) -> np.ndarray:
        return np.array([hmm.score((frames - mean) / scale @ axes) for hmm in hmms]) / len(frames)

    return scorer, [hmm.monitor_.iter for hmm in hmms]


def logistic_regression(clips: list[Clip], rng: np.random.Generator) -> Scorer:
    """On the mean of each clip's frames."""
    drawn = [clip for style in CLASSES for clip in draw(clips, style, 1000, rng)]
    means = np.array([clip.frames.mean(axis=0) for clip in drawn])
    mean, scale = standard(means)
    labels = [CLASSES.index(clip.style) for clip in drawn]
    model = LogisticRegression(C=0.01, max_iter=300).fit((means - mean) / scale, labels)
    return lambda frames: model.coef_ @ ((frames.mean(axis=0) - mean) / scale) + model.intercept_


def rivals(clips: list[Clip], seed: int) -> dict[str, tuple[Scorer, list[int]]]:
    """The two hybrids share one network and one draw of clips, so only their starts differ."""
    rng = np.random.default_rng(seed)
    network = fit_network(clips, CLASSES, Recipe(), rng)

    def hybrid(genetic: bool) -> tuple[Scorer, list[int]]:
        model, iterations = fit_hmms(
            network, clips, Recipe(), np.random.default_rng(seed), genetic=genetic
        )
        return model.evidence, iterations

    return {
        "logistic regression": (logistic_regression(clips, rng), []),
        "HMM": plain_hmm(clips, rng),
        "DBN, one state": (network.evidence, []),
        "DBN-HMM": hybrid(genetic=False),
        "DBN-GA-HMM": hybrid(genetic=True),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds styles, pop909, vienna4x22")
    parser.add_argument("work", type=Path, help="a folder to keep features in")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    training, tests = cached(
        args.work / "notes.pickle", lambda: note_material(read_corpus(args.data))
    )
    runs = defaultdict(list)
    for seed in range(1, args.seeds + 1):
        folds = {fold: rivals(clips_without(training, fold), seed) for fold in FOLDS}
        for name in folds[FOLDS[0]]:
            scorers = {fold: models[name][0] for fold, models in folds.items()}
            iterations = [count for models in folds.values() for count in models[name][1]]
            measured = figures(pooled_evidence(scorers, tests), tests)
            runs[name].append({**measured, "iterations": np.mean(iterations or 0)})
    for name, results in runs.items():
        columns = {key: [result[key] for result in results] for key in results[0]}
        print(f"{name}:", *(f"{k}={np.mean(v):.3f}±{np.std(v):.3f}" for k, v in columns.items()))


if __name__ == "__main__":
    main()
