"""Good, fair or poor, from an improved probabilistic neural network. CARD.md tells the rest."""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

Grade = Literal["poor", "fair", "good"]
GRADES: tuple[Grade, ...] = ("poor", "fair", "good")
# The overall marks at which "fair" and "good" begin.
BORDERS = (3.0, 4.0)
WEIGHTS = Path(__file__).with_name("ipnn.npz")
# Marks are shown to a tenth, and 3.96 would read as 4.0.
_BANDS = {"poor": (1.0, 2.94), "fair": (3.0, 3.94), "good": (4.0, 5.0)}
_EDGE = 0.1


class Network(NamedTuple):
    """A neuron for each class, which holds the mean pattern of that class's takes.

    `low` and `high` are the values of each feature that count as 0 and 1.
    """

    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray
    sigma: np.ndarray
    neurons: np.ndarray
    priors: np.ndarray

    def chances(self, features: np.ndarray) -> np.ndarray:
        inputs = patterns(scaled(features, self.low, self.high), self.weights)
        return activations(inputs @ self.neurons.T, self.sigma, self.priors)


def scaled(features: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.clip((features - low) / np.maximum(high - low, 1e-9), 0, 1)


def patterns(shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each share beside its complement: unit length would otherwise lose how large they are."""
    return unit(np.concatenate([shares * weights, (1 - shares) * weights], axis=-1))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def activations(likeness: np.ndarray, sigma: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The paper's equation 37, as shares of 1."""
    fired = priors * np.exp((likeness - likeness.max(axis=-1, keepdims=True)) / sigma**2)
    return fired / fired.sum(axis=-1, keepdims=True)


@cache
def shipped() -> Network:
    with np.load(WEIGHTS) as stored:
        return Network(**stored)


def grade(features: np.ndarray) -> Grade:
    return GRADES[int(shipped().chances(features).argmax())]


def within(overall: float, given: Grade) -> float:
    """The mark nearest to `overall` that agrees with the grade. Marks keep their order."""
    low, high = _BANDS[given]
    if given != "poor" and overall < low + _EDGE:
        return low + _EDGE / (1 + low + _EDGE - overall) ** 2
    if given != "good" and overall > high - _EDGE:
        return high - _EDGE / (1 + overall - high + _EDGE) ** 2
    return overall
