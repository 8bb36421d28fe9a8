"""Fitting a five-level head to a few dozen rated takes.

The new head is a mixture of pre-trained heads, tilted towards higher or lower levels by a linear
function of the take's summary. How hard that function is held to zero is chosen by an inner
cross-validation, so a player who is held out has no part in that choice.

Pre-training examples are rehearsed beside the rated takes. Without them the head learns which of
seven pieces it hears, and on other music may mark a fumbled take above a clean one.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from sideman.models.rating import LEVELS, expected_levels

PENALTIES = (0.01, 0.1, 1.0)
INNER_FOLDS = 3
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


class Start(NamedTuple):
    """The pre-trained `heads`; the columns that the tilt may `read`; and the examples to rehearse,
    whose mean loss counts `rehearsal` times as much as the rated takes'."""

    heads: Head
    read: np.ndarray
    rehearsed: Rated
    rehearsal: float


def _tilted(start: Start, rated: Rated, penalty: float) -> Head:
    heads, read, rehearsed, rehearsal = start
    summaries = np.vstack([rated.summaries, rehearsed.summaries])
    shares = np.vstack(
        [rated.shares / len(rated.shares), rehearsal * rehearsed.shares / len(rehearsed.shares)]
    )
    mean = rated.summaries.mean(axis=0)
    scale = read / (rated.summaries.std(axis=0) + 0.05)
    inputs, before = (summaries - mean) * scale, heads.logits(summaries)
    count = len(heads.bias)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, bias, slopes = np.split(values, [count, count + 5])
        logs = log_softmax(trust @ before + bias + np.outer(inputs @ slopes, _TILT), axis=1)
        errors = np.exp(logs) * shares.sum(axis=1, keepdims=True) - shares
        gradient = [np.einsum("tl,thl->h", errors, before), errors.sum(axis=0)]
        gradient.append(errors @ _TILT @ inputs + 2 * penalty * slopes)
        value = -(shares * logs).sum() + penalty * slopes @ slopes
        return value, np.concatenate(gradient)

    # No head may count against itself: a fault that it sees must not raise the mark.
    bounds = [(0, 2)] * count + [(None, None)] * (5 + len(mean))
    values = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    trust, bias, slopes = np.split(values, [count, count + 5])
    tilt = np.outer(_TILT, slopes * scale)
    return Head(
        np.tensordot(trust, heads.weights, 1) + tilt, trust @ heads.bias + bias - tilt @ mean
    )


def fit(start: Start, rated: Rated) -> Head:
    fold = np.unique(rated.players, return_inverse=True)[1] % INNER_FOLDS

    def held_out_loss(penalty: float) -> float:
        total = 0.0
        for number in range(INNER_FOLDS):
            test = rated.only(fold == number)
            head = _tilted(start, rated.only(fold != number), penalty)
            total -= (test.shares * log_softmax(head.logits(test.summaries), axis=1)).sum()
        return total

    return _tilted(start, rated, min(PENALTIES, key=held_out_loss))


def by_player(start: Start, rated: Rated) -> list[Head]:
    """For each take, a head that never saw its player."""
    fitted = {name: fit(start, rated.only(rated.players != name)) for name in set(rated.players)}
    return [fitted[name] for name in rated.players]
