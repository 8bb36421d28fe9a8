"""From what the network believes about each pulse to whole progressions of triads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sideman.models.chords.idioms import BAR_STEPS, Phrase
from sideman.models.chords.progression import Beliefs
from sideman.models.chords.triads import turned
from sideman.models.chords.tune import Tune
from sideman.models.chords.viterbi import best_path

# The constants were chosen on the validation songs, with `scripts.chords.evaluate`.
# A chord's worth is its probability to this power: 1 would maximise agreement and play safe.
TEMPER = 0.5
# What a change of chord costs for each nat by which the network doubts it, and earns outright.
DOUBT_COST, CHANGE_BONUS = 0.1, 0.06
# How far to favour chords that the song has used little.
VARIETY = 0.1
_PACE_RANGE = 0.9


@dataclass(frozen=True, eq=False)
class Decoder:
    """`bias` [pulse, triad] is added to each chord's worth. `phrases` are ranges of bars.

    A pulse takes the triad of its `leader`, moved by the difference between their scales.
    """

    tune: Tune
    beliefs: Beliefs
    bias: np.ndarray
    phrases: list[range]
    leader: np.ndarray
    pace: float

    def progressions(self, seed: int) -> Iterator[np.ndarray]:
        """The answer for this seed, then alternatives without end, each a triad a pulse."""
        odds = self.beliefs.triads[:, 0]
        if seed:
            chance = np.random.default_rng(abs(seed))
            odds = np.concatenate([phrase.draw(chance) for _, phrase in self._phrases])
        path = self._decode(odds)
        yield path
        others = [phrase.alternatives(path[pulses]) for pulses, phrase in self._phrases]
        used, seen = np.zeros(odds.shape), set()
        while True:
            used[np.arange(len(path)), path] += 1
            seen.add(path.tobytes())
            odds = np.concatenate([next(answers) for answers in others])
            # A short or plain tune runs out of likely answers; then what was used counts for less.
            for freshness in (1, 0.3, 0.03, 0.003, 0):
                path = self._decode(odds * freshness**used)
                if path.tobytes() not in seen:
                    break
            yield path

    @cached_property
    def _phrases(self) -> list[tuple[slice, Phrase]]:
        grid, beliefs, found = self.tune.grid, self.beliefs, []
        lines = np.append(grid.bar_starts, len(grid))
        for bars in self.phrases:
            at = slice(lines[bars.start], lines[bars.stop])
            within = BAR_STEPS * grid.place[at] // grid.count[at]
            steps = BAR_STEPS * (grid.bar[at] - bars.start) + within
            scale = int(self.tune.views.scale[at.start])
            found.append((at, Phrase(beliefs.triads[at], beliefs.readings[at], steps, scale)))
        return found

    def _decode(self, odds: np.ndarray) -> np.ndarray:
        usage = self.beliefs.triads[:, 0].mean(0)
        worth = odds**TEMPER * (np.maximum(usage, 0.03) / 0.2) ** -VARIETY
        change = np.clip(self.beliefs.change, 1e-4, 1 - 1e-4)
        lean = 2 * self.pace - 1
        gain = DOUBT_COST * np.log(change / (1 - change)) + CHANGE_BONUS
        gain += _PACE_RANGE * lean * (0.5 if lean > 0 else 1.5)
        path, scale = best_path(worth + self.bias, gain), self.tune.views.scale
        return turned(path[self.leader], scale - scale[self.leader])
