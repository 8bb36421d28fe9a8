"""A melody made ready for the networks, with its bars compared to one another."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sideman.errors import SidemanError
from sideman.models.chords.features import Views, views_of
from sideman.models.chords.roll import SLOTS, Grid, Roll
from sideman.music.melody import Melody

# Bars further apart than this are not compared, which keeps the work linear in a song's length.
FURTHEST_REPEAT = 160
_STEPS = 8


@dataclass(frozen=True, eq=False)
class Tune:
    """Pitches, triads and keys here count from `origin`, the pitch of the first note."""

    melody: Melody
    origin: int
    grid: Grid
    roll: Roll
    views: Views

    @cached_property
    def bpm(self) -> np.ndarray:
        """At each pulse."""
        return (
            60 * np.diff(self.grid.edges) / np.diff(self.melody.tempo.seconds_at(self.grid.edges))
        )

    @cached_property
    def sung(self) -> np.ndarray:
        """The share of each bar in which the melody sounds."""
        return self.by_bar(self.roll.sounding.mean(1))

    @cached_property
    def pulse_counts(self) -> np.ndarray:
        return np.bincount(self.grid.bar)

    def by_bar(self, by_pulse: np.ndarray) -> np.ndarray:
        """The mean over each bar's pulses."""
        return (np.add.reduceat(by_pulse, self.grid.bar_starts).T / self.pulse_counts).T

    @cached_property
    def shapes(self) -> np.ndarray:
        """A unit vector for each bar's tune, taken within its scale so that it survives a key
        change, and blurred so that it survives new words."""
        turn = (np.arange(12) + self.views.scale[:, None]) % 12
        slots = np.take_along_axis(self.roll.slots, turn[:, None], axis=2).reshape(-1, 12)
        bar = np.repeat(self.grid.bar, SLOTS)
        within = np.arange(len(slots)) - SLOTS * self.grid.bar_starts[bar]
        steps = np.zeros((len(self.sung), _STEPS, 12), np.float32)
        np.add.at(steps, (bar, _STEPS * within // (SLOTS * self.pulse_counts[bar])), slots)
        blur = np.exp(-np.abs(np.arange(_STEPS) - np.arange(_STEPS)[:, None]), dtype=np.float32)
        shapes = np.pad((blur @ steps).reshape(len(steps), -1), [(0, 0), (0, 1)], constant_values=1)
        return shapes / np.linalg.norm(shapes, axis=1, keepdims=True)

    @cached_property
    def others(self) -> np.ndarray:
        """[bar, lag]: the bar that far away, or the bar itself past either end of the song."""
        own = np.arange(len(self.sung))[:, None]
        reach = min(FURTHEST_REPEAT, len(own))
        others = own + np.arange(-reach, reach + 1)
        return np.where((others >= 0) & (others < len(own)), others, own)

    @cached_property
    def likeness(self) -> np.ndarray:
        """From 0 to 1 for each of `others`; 0 for the bar itself and for bars of another length."""
        own = np.arange(len(self.sung))[:, None]
        blocks = []
        for first in range(0, len(own), FURTHEST_REPEAT):
            others = self.others[first : first + FURTHEST_REPEAT]
            low, high = others.min(), others.max() + 1
            products = self.shapes[first : first + FURTHEST_REPEAT] @ self.shapes[low:high].T
            blocks.append(np.take_along_axis(products, others - low, axis=1))
        comparable = (self.others != own) & (
            self.pulse_counts[self.others] == self.pulse_counts[own]
        )
        return np.concatenate(blocks) * comparable

    def passage_likeness(self, before: int, after: int) -> np.ndarray:
        """`likeness` over the sung bars from `before` bars earlier to `after` bars later."""
        weight = np.where(self.sung > 0, 1, 0.1)[:, None]
        matched = around(self.likeness * weight, before, after)
        return matched / around(weight, before, after) * (self.likeness > 0)


def around(rows: np.ndarray, before: int, after: int) -> np.ndarray:
    """Each row summed with those around it."""
    totals = np.cumsum(np.pad(rows, [(before + 1, after), (0, 0)]), axis=0)
    return totals[before + after + 1 :] - totals[: len(rows)]


@lru_cache(maxsize=2)
def tune_of(melody: Melody) -> Tune:
    if not melody.notes:
        raise SidemanError("there is no melody to harmonise")
    grid, origin = Grid.of(melody.bars), melody.notes[0].pitch
    roll = Roll.of(melody.notes, grid, origin)
    return Tune(melody, origin, grid, roll, views_of(roll, grid))
