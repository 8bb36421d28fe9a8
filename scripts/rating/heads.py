"""Fitting a five-level head to a few dozen rated takes.

The new head is a mixture of pre-trained heads, tilted towards higher or lower levels by a linear
function of the take's summary. How hard that function is held to zero is chosen by an inner
cross-validation, so a player who is held out has no part in any choice.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sideman.models.rating import LEVELS, expected_levels

PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0)
INNER_FOLDS = 5
_TILT = LEVELS - 3.0


class Head(NamedTuple):
    """Five logits as a linear function of a take's summary. Several heads may be stacked."""

    weights: np.ndarray
    bias: np.ndarray

    def logits(self, summaries: np.ndarray) -> np.ndarray:
        return np.tensordot(summaries, self.weights, axes=(-1, -1)) + self.bias

    def marks(self, summaries: np.ndarray) -> np.ndarray:
        return expected_levels(self.logits(summaries))


class Rated(NamedTuple):
    """`shares` is the share of instructors who gave each level."""

    summaries: np.ndarray
    shares: np.ndarray
    players: np.ndarray

    def only(self, chosen: np.ndarray) -> "Rated":
        return Rated(*(column[chosen] for column in self))


def _tilted(heads: Head, rated: Rated, read: np.ndarray, penalty: float) -> Head:
    """Trained by cross-entropy. The tilt depends only on the columns where `read` is true."""
    mean = rated.summaries.mean(axis=0)
    scale = read / (rated.summaries.std(axis=0) + 0.05)
    inputs, before = (rated.summaries - mean) * scale, heads.logits(rated.summaries)
    count = len(heads.bias)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, bias, slopes = np.split(values, [count, count + 5])
        logs = log_softmax(trust @ before + bias + np.outer(inputs @ slopes, _TILT), axis=1)
        errors = (np.exp(logs) - rated.shares) / len(logs)
        gradient = [np.einsum("tl,thl->h", errors, before), errors.sum(axis=0)]
        gradient.append(errors @ _TILT @ inputs + 2 * penalty * slopes)
        value = -(rated.shares * logs).sum() / len(logs) + penalty * slopes @ slopes
        return value, np.concatenate(gradient)

    # No head may count against itself: a fault that it sees must not raise the mark.
    bounds = [(0, 2)] * count + [(None, None)] * (5 + len(mean))
    values = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    trust, bias, slopes = np.split(values, [count, count + 5])
    tilt = np.outer(_TILT, slopes * scale)
    return Head(
        np.tensordot(trust, heads.weights, 1) + tilt, trust @ heads.bias + bias - tilt @ mean
    )


def fit(heads: Head, rated: Rated, read: np.ndarray) -> Head:
    fold = np.unique(rated.players, return_inverse=True)[1] % INNER_FOLDS

    def held_out_loss(penalty: float) -> float:
        total = 0.0
        for number in range(INNER_FOLDS):
            test = rated.only(fold == number)
            head = _tilted(heads, rated.only(fold != number), read, penalty)
            total -= (test.shares * log_softmax(head.logits(test.summaries), axis=1)).sum()
        return total

    return _tilted(heads, rated, read, min(PENALTIES, key=held_out_loss))


def by_player(heads: Head, rated: Rated, read: np.ndarray) -> list[Head]:
    """For each take, a head that never saw its player."""
    fitted = {
        name: fit(heads, rated.only(rated.players != name), read) for name in set(rated.players)
    }
    return [fitted[name] for name in rated.players]
