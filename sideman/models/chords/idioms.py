"""Different ways to harmonise one phrase, each of which a musician might really write.

The candidates are four-bar progressions counted from the training songs, weighed by how well the
network thinks they fit, together with the network's own readings of the phrase.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from sideman.models.chords.attention import WEIGHTS
from sideman.models.chords.triads import TRIADS, turned
from sideman.models.odds import softmax

IDIOMS = WEIGHTS / "idioms.npz"
PHRASE_BARS, BAR_STEPS = 4, 4
# The constants were chosen on the validation songs.
_CANDIDATES = 200
# A chord lasts several pulses, so each pulse counts for only this much evidence.
_EVIDENCE = 0.35
_READINGS_SHARE = 0.3
# How strongly a given chord pulls on the pulses one, two… away.
_PULLS = (0.6, 0.6, 0.35, 0.35)
# So many alternatives are chosen together, since that many are usually heard.
_TOGETHER = 3


@cache
def _idioms() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their triads [step, idiom] within the scale, their log counts, and each triad's share."""
    with np.load(IDIOMS) as file:
        triads, counts = file["triads"].astype(np.intp), file["counts"]
    shares = np.bincount(triads.ravel(), np.tile(counts, len(triads)), TRIADS)
    return triads, np.log(counts, dtype=np.float32), shares / shares.sum()


@cache
def _attraction() -> np.ndarray:
    """[from, to]: how much more often than by chance one triad follows another over a bar line."""
    triads, log_counts, _ = _idioms()
    pairs = np.zeros((TRIADS, TRIADS))
    np.add.at(pairs, (triads[BAR_STEPS - 1], triads[BAR_STEPS]), np.exp(log_counts))
    return (pairs + 3) / (np.outer(pairs.sum(1), pairs.sum(0)) / pairs.sum() + 3)


def led_by_neighbours(triads: np.ndarray, given: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Beliefs [pulse, view, triad], leaning towards what tends to follow or precede `given` chords.

    The network hears the given chords too, but it has seen too few songs to know the rarer pairs.
    """
    triads = triads.copy()
    for pulse in np.flatnonzero(np.diff(given >= 0)).tolist():
        edge, step = (pulse, 1) if given[pulse] >= 0 else (pulse + 1, -1)
        pull = _attraction() if step > 0 else _attraction().T
        pull = pull[turned(given[edge], -scale[edge]), turned(np.arange(TRIADS), -scale[edge])]
        for distance, power in enumerate(_PULLS, 1):
            at = edge + step * distance
            if not 0 <= at < len(given) or given[at] >= 0:
                break
            triads[at] *= pull**power
    return triads / triads.sum(2, keepdims=True)


class Phrase:
    """`triads` and `readings` are the phrase's rows of the network's beliefs, and `steps` its
    pulses' places among an idiom's steps. Answers are probabilities [pulse, triad]."""

    def __init__(
        self, triads: np.ndarray, readings: np.ndarray, steps: np.ndarray, scale: int
    ) -> None:
        idioms, scores, shares = _idioms()
        self._overall = triads[:, 0]
        in_scale = self._overall[:, turned(np.arange(TRIADS), scale)]
        fits = _EVIDENCE * np.log((in_scale + 1e-6) / np.sqrt(shares + 1e-3), dtype=np.float32)
        for fit, step in zip(fits, steps, strict=True):
            scores = scores + fit.take(idioms[step])
        best = np.sort(np.argpartition(-scores, _CANDIDATES)[:_CANDIDATES])
        known = turned(idioms[:, best][steps].T, scale)
        self._candidates = np.concatenate([known, triads[:, 1:].argmax(2).T])
        self._odds = np.append(
            (1 - _READINGS_SHARE) * softmax(scores[best]), _READINGS_SHARE * readings.mean(0)
        )

    # Quoted, since numpy loads its random module on first mention.
    def draw(self, chance: "np.random.Generator") -> np.ndarray:
        """One candidate at random, by its odds."""
        noise = chance.gumbel(size=len(self._odds))
        return self._answer(self._only(int((np.log(self._odds + 1e-12) + noise).argmax())))

    def alternatives(self, first: np.ndarray) -> Iterator[np.ndarray]:
        """Without end: what best covers the candidates that `first` and earlier answers miss."""
        likeness = (self._candidates[:, None] == self._candidates).sum(2)
        hits = [self._hits(first)]

        def best_addition() -> int:
            index = int((np.maximum(likeness, np.max(hits, 0)) @ self._odds).argmax())
            hits.append(likeness[index])
            return index

        answers = [self._answer(self._only(best_addition())) for _ in range(_TOGETHER)]
        for _ in range(3):
            # Each moves to the middle of the candidates that it is nearest to, as in k-means.
            nearness = softmax(1.4 * np.array(hits).T).T * self._odds
            answers = [self._answer(weights) for weights in nearness[1:]]
            hits[1:] = [self._hits(answer.argmax(1)) for answer in answers]
        yield from answers
        while True:
            yield self._answer(self._only(best_addition()))

    def _hits(self, triads: np.ndarray) -> np.ndarray:
        return (self._candidates == triads).sum(1)

    def _only(self, index: int) -> np.ndarray:
        return np.arange(len(self._odds)) == index

    def _answer(self, weights: np.ndarray) -> np.ndarray:
        size = len(self._overall)
        cells = (self._candidates + TRIADS * np.arange(size)).ravel()
        votes = np.bincount(cells, np.repeat(weights / weights.sum(), size), TRIADS * size)
        return 0.85 * votes.reshape(size, TRIADS) + 0.15 * self._overall
