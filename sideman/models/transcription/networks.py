"""Two small networks. The scout looks at every key in every frame; the judge, forty times its
size, looks only where the scout saw something."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.models.odds import sigmoid
from sideman.models.transcription.taps import JUDGE, SCOUT, with_margins

WEIGHTS = Path(__file__).with_name("weights")
# The scout's belief, out of 255, above which the judge is asked.
_SUSPECT = 8
_BATCH = 256
DB_PER_UNIT = 8


class Perceptron:
    """Layers with ReLU between them. Inputs are bytes."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            arrays = [stored[name].astype(np.float32) for name in stored.files]
        self._centre, self._scale, *rest = arrays
        self._layers = list(zip(rest[::2], rest[1::2], strict=True))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        values = (inputs.T - self._centre[:, None]) * self._scale
        for number, (weights, bias) in enumerate(self._layers):
            values = weights @ (np.maximum(values, 0, out=values) if number else values)
            values += bias[:, None]
        return values


class Scouted(NamedTuple):
    """`struck` and `sounding` are beliefs out of 255, a row a frame and a column a key.
    `rows` is what the judge reads."""

    rows: np.ndarray
    struck: np.ndarray
    sounding: np.ndarray

    def suspects(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames and keys at which `struck` peaks."""
        before, now, after = _neighbours(self.struck)
        frames, keys = np.nonzero((now > _SUSPECT) & (now > before) & (now >= after))
        return frames, keys


class Verdicts(NamedTuple):
    """For each suspect: the chance that the key was struck, how many frames later, and how many
    decibels harder than the hardest stroke nearby."""

    chance: np.ndarray
    later: np.ndarray
    harder_db: np.ndarray


load = cache(Perceptron)


def scout(rows: np.ndarray, weights: Path = WEIGHTS) -> Scouted:
    network = load(weights / "scout.npz")
    logits = np.dstack([network(inputs) for inputs in SCOUT.key_by_key(with_margins(rows))])
    struck, sounding = (255 * sigmoid(logits) + 0.5).astype(np.uint8)
    nearby = np.maximum.reduce(_neighbours(struck))
    return Scouted(with_margins(np.hstack([rows, struck, nearby, sounding])), struck, sounding)


def judge(scouted: Scouted, frames: np.ndarray, keys: np.ndarray) -> Verdicts:
    network = load(WEIGHTS / "judge.npz")
    batches = [slice(at, at + _BATCH) for at in range(0, len(frames) + 1, _BATCH)]
    logit, later, harder = np.hstack(
        [network(JUDGE.at(scouted.rows, frames[batch], keys[batch])) for batch in batches]
    )
    return Verdicts(sigmoid(logit), later, DB_PER_UNIT * harder)


def _neighbours(table: np.ndarray) -> list[np.ndarray]:
    padded = np.pad(table, ((1, 1), (0, 0)))
    return [padded[:-2], table, padded[2:]]
