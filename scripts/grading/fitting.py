"""Fitting the probabilistic network, with a search for its feature weights and its σ."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scripts.grading.herd import Cost
from sideman.models.grading import Network, activations, patterns, scaled, unit

Search = Callable[[Cost, int, int, np.random.Generator], np.ndarray]
BUDGET = 900
_SIGMAS = (0.1, 0.9)
# With so few takes, a search that may silence a feature, or stray for nothing, fits the noise.
_LEAST_WEIGHT, _STRAYING_COST = 0.25, 2


class Graded(NamedTuple):
    """In every feature, more is better."""

    features: np.ndarray
    classes: np.ndarray
    players: np.ndarray

    def only(self, chosen: np.ndarray) -> "Graded":
        return Graded(*(column[chosen] for column in self))


def untuned(cost: Cost, size: int, budget: int, rng: np.random.Generator) -> np.ndarray:
    return np.full(size, 0.5)


def fit(graded: Graded, search: Search, rng: np.random.Generator, first: float = 1) -> Network:
    """The search's cost is the log loss on each player, by neurons made of the other players.
    The first feature counts `first` times."""
    low, high = np.percentile(graded.features, (2, 98), axis=0)
    shares, members = scaled(graded.features, low, high), np.eye(3)[graded.classes]
    # For each take and class, the takes of that class by other players.
    others = (graded.players[:, None] != graded.players)[:, None] * members.T
    priors = members.mean(axis=0)
    # A fault that happens to be common among the good takes must not raise a grade.
    trust = 1.0 * ((graded.classes - graded.classes.mean()) @ shares > 0)
    trust[0] *= first

    def settings(place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sigma = np.exp(np.interp(place[0], (0, 1), np.log(_SIGMAS)))
        return trust * (_LEAST_WEIGHT + place[1:]), sigma

    def cost(place: np.ndarray) -> float:
        weights, sigma = settings(place)
        inputs = patterns(shares, weights)
        likeness = np.einsum("tcf,tf->tc", unit(others @ inputs), inputs)
        right = (activations(likeness, sigma, priors) * members).sum(axis=1)
        return -np.log(right + 1e-9).mean() + _STRAYING_COST * place[1:].var()

    weights, sigma = settings(search(cost, 1 + shares.shape[1], BUDGET, rng))
    return Network(low, high, weights, sigma, unit(members.T @ patterns(shares, weights)), priors)
