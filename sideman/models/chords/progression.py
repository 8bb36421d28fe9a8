"""Running the progression network, and the layout of what it says about each pulse.

Besides the probability of each triad it gives several *readings*: whole ways of hearing a phrase,
each consistent in itself. They are trained as a mixture, so they differ where musicians would.
"""

from dataclasses import dataclass

import numpy as np

from sideman.models.chords.attention import WEIGHTS, distances, in_windows
from sideman.models.chords.features import Views, features
from sideman.models.chords.triads import TRIADS, turned
from sideman.models.odds import sigmoid, softmax
from sideman.models.runtime import Network, load

# Networks trained apart, whose answers are averaged. Live play has time for the first only.
MEMBERS = 3
READINGS = 6
TRIAD_LOGITS = slice(0, TRIADS * (1 + READINGS))
CHANGE_LOGITS = slice(TRIAD_LOGITS.stop, TRIAD_LOGITS.stop + 1 + READINGS)
READING_LOGITS = slice(CHANGE_LOGITS.stop, CHANGE_LOGITS.stop + READINGS)
KEY_LOGITS = slice(READING_LOGITS.stop, READING_LOGITS.stop + 24)
OUTPUTS = KEY_LOGITS.stop


@dataclass(frozen=True, eq=False)
class Beliefs:
    """One row a pulse. In `triads`, index 0 is the overall view, then each reading."""

    triads: np.ndarray
    change: np.ndarray
    readings: np.ndarray
    keys: np.ndarray

    @classmethod
    def of(cls, logits: np.ndarray, scale: np.ndarray) -> "Beliefs":
        """From the network's logits, which count from each pulse's scale."""
        triads = softmax(logits[:, TRIAD_LOGITS].reshape(len(logits), -1, TRIADS))
        back = turned(np.arange(TRIADS)[None], -scale[:, None])
        return cls(
            triads=np.take_along_axis(triads, back[:, None], axis=2),
            change=sigmoid(logits[:, CHANGE_LOGITS.start]),
            readings=softmax(logits[:, READING_LOGITS]),
            keys=np.take_along_axis(softmax(logits[:, KEY_LOGITS]), back[:, :24], axis=1),
        )

    @classmethod
    def joined(cls, members: list["Beliefs"]) -> "Beliefs":
        """Their overall views averaged, with all their readings."""
        overall = np.mean([member.triads[:, :1] for member in members], 0)
        return cls(
            triads=np.concatenate([overall, *(member.triads[:, 1:] for member in members)], 1),
            change=np.mean([member.change for member in members], 0),
            readings=np.concatenate([member.readings for member in members], 1) / len(members),
            keys=np.mean([member.keys for member in members], 0),
        )


def network(member: int = 0) -> Network:
    return load(WEIGHTS / f"progression-{member}.onnx")


def no_past(member: int = 0) -> np.ndarray:
    layers, _, _, width = network(member).shapes["past"]
    return np.zeros((layers, 1, 0, width), np.float32)


def believe(
    views: Views, bpm: np.ndarray, chorus: np.ndarray, given: np.ndarray, key: np.ndarray
) -> Beliefs:
    """With the whole melody known. `chorus` is 1 in a chorus, 0 in a verse, 0.5 if unknown."""

    def run(window: slice) -> np.ndarray:
        rows = features(views[window], bpm[window], given[window], key[window], live=False)
        inputs = {
            "features": rows[None],
            "distance": distances(len(rows)),
            "chorus": chorus[None, window].astype(np.float32),
        }
        return np.hstack(
            [network(each)(**inputs, past=no_past(each))["logits"][0] for each in range(MEMBERS)]
        )

    members = [
        Beliefs.of(logits, views.scale)
        for logits in np.hsplit(in_windows(len(views), run), MEMBERS)
    ]
    return Beliefs.joined(members)
