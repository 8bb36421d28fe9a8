"""From clips to a calibrated model: pre-training, textures, fine-tuning, then the HMMs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans, vq

from sideman.models.odds import softmax
from sideman.models.style.model import StyleModel, activate
from sideman.models.style.training.dbn import BATCH, fine_tune, train_rbm
from sideman.models.style.training.hmm import train_hmm

TEXTURES = 4


class Clip(NamedTuple):
    """One with no style only pre-trains. Within a style, each source counts as much as another."""

    frames: np.ndarray
    style: str | None
    source: str = ""


@dataclass(frozen=True)
class Recipe:
    units: tuple[int, int] = (160, 64)
    pretraining_steps: int = 300
    tuning_steps: int = 1200
    hmm_clips: int = 100


def fit(
    clips: Sequence[Clip], styles: tuple[str, ...], recipe: Recipe, rng: np.random.Generator
) -> StyleModel:
    return fit_hmms(fit_network(clips, styles, recipe, rng), clips, recipe, rng)[0]


def fit_network(
    clips: Sequence[Clip], styles: tuple[str, ...], recipe: Recipe, rng: np.random.Generator
) -> StyleModel:
    """A model whose HMMs have one state each, which emits its style's textures as they come."""
    lengths = [len(clip.frames) for clip in clips]
    inputs = np.vstack([clip.frames for clip in clips], dtype=np.float32)
    mean, scale = standard(inputs)
    inputs -= mean
    inputs /= scale
    first = train_rbm(inputs, recipe.units[0], recipe.pretraining_steps, rng, gaussian=True)
    hidden = activate(inputs, first)
    second = train_rbm(hidden, recipe.units[1], recipe.pretraining_steps, rng, gaussian=False)

    chances = np.repeat(balance(clips) / lengths, lengths)
    batches = rng.choice(len(inputs), (recipe.tuning_steps, BATCH), p=chances)
    labels = np.repeat([-1 if c.style is None else styles.index(c.style) for c in clips], lengths)
    targets = np.column_stack([labels, labels])
    priors = np.full((len(styles), TEXTURES), 1e-3)
    for style in range(len(styles)):
        own = labels == style
        drawn = batches[labels[batches] == style][:1000]
        centres, _ = kmeans(hidden[drawn], TEXTURES, iter=1, thresh=1e-3, seed=rng)
        targets[own, 1], _ = vq(hidden[own], centres)
        priors[style] += np.bincount(targets[own, 1], chances[own], TEXTURES)

    shape = (len(styles), TEXTURES)
    first, second, output = fine_tune([first, second], inputs, targets, batches, shape, rng)
    one_state = np.ones((len(styles), 1))
    mixtures = (priors / priors.sum(axis=1, keepdims=True))[:, None]
    return StyleModel(
        styles, mean, scale, first, second, output, priors, one_state, one_state[:, None], mixtures
    )


def fit_hmms(
    network: StyleModel,
    clips: Sequence[Clip],
    recipe: Recipe,
    rng: np.random.Generator,
    *,
    genetic: bool = True,
) -> tuple[StyleModel, list[int]]:
    """Also returns how many iterations each style's HMM took to converge."""
    drawn = [draw(clips, style, recipe.hmm_clips, rng) for style in network.styles]
    hmms = [
        train_hmm([network.textures(clip.frames)[:, index] for clip in own], rng, genetic=genetic)
        for index, own in enumerate(drawn)
    ]
    model = replace(
        network,
        starts=np.array([hmm.startprob_ for hmm in hmms]),
        transitions=np.array([hmm.transmat_ for hmm in hmms]),
        mixtures=np.array([hmm.mixtures_ for hmm in hmms]),
    )
    return model, [hmm.monitor_.iter for hmm in hmms]


def standard(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and scale. The floor keeps a feature that hardly varies from being blown up."""
    return frames.mean(axis=0), frames.std(axis=0) + 0.02


def balance(clips: Sequence[Clip]) -> np.ndarray:
    """Each clip's share of training: equal for styles, and within one for its sources."""
    sizes = Counter((clip.style, clip.source) for clip in clips)
    sources = Counter(style for style, _ in sizes)
    shares = np.array(
        [(c.style is not None) / sizes[c.style, c.source] / sources[c.style] for c in clips]
    )
    return shares / shares.sum()


def draw(clips: Sequence[Clip], style: str, count: int, rng: np.random.Generator) -> list[Clip]:
    own = [clip for clip in clips if clip.style == style]
    return [own[index] for index in rng.choice(len(own), count, p=balance(own))]


def best_temperature(evidence: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    """The temperature that gives held-out clips the best Brier score."""
    temperatures = np.geomspace(0.5, 8, 60)
    errors = softmax(evidence / temperatures[:, None, None]) - np.eye(evidence.shape[1])[truth]
    return float(temperatures[((errors**2).sum(axis=2) @ weights).argmin()])
