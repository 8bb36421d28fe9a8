"""Where in the reference the player is at each note, however they move about in it.

A Viterbi search with a state for each chord. Costs are negative log probabilities, set on ASAP
and Vienna 4x22. Long references are searched in a few tiles at a time, so that time and memory
grow with the take and not with the product of the two.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sideman.music.performance import Performance
from sideman.music.touch import around
from sideman.takes.reference import Reference

# From the furthest step forward, which one hand alone may need, to the furthest back.
_STEPS = np.arange(16, -3, -1)
_STEP_COSTS = np.where(_STEPS > 1, 2.2 + 0.55 * _STEPS, np.where(_STEPS < 0, 2 - 2.0 * _STEPS, 0))
_STAY, _JUMP = _STEPS[0], len(_STEPS)
_PRECEDENCE = np.arange(_JUMP, -1, -1, dtype=np.int8)[:, None]
_JUMP_COST, _JUMP_AFTER_PAUSE_COST = 22.0, 12.0
_LATE_START_COST, _EARLY_END_COST = 4.0, 3.0
_ORNAMENT_COST, _NEIGHBOUR_COST, _SLIP_COST, _STRAY_COST = 0.2, 2.5, 3.0, 4.5
_BLOCK_NOTES, _TILE_CHORDS, _MOST_TILES = 128, 64, 20


class Path(NamedTuple):
    """For each played note, its chord, and whether the player leapt to get there."""

    chord: np.ndarray
    leapt: np.ndarray


def follow(take: Performance, reference: Reference, ornaments: np.ndarray | None = None) -> Path:
    """`ornaments` tells, by key and chord, what may be struck there any number of times."""
    chords = len(reference.chord_s)
    holds = np.zeros((128, chords), dtype=bool)
    holds[reference.notes.pitch, reference.chord] = True
    step_costs, jump_costs = _timing_costs(take)
    tiles = _Tiles(reference) if chords > _TILE_CHORDS * _MOST_TILES else None
    states, costs = np.arange(chords), np.full(chords, _LATE_START_COST, dtype=np.float32)
    costs[0] = 0
    blocks = []
    for first in range(0, len(take), _BLOCK_NOTES):
        block = slice(first, first + _BLOCK_NOTES)
        if tiles:
            # A leap late in the block shows only in the notes that follow it.
            coming = take.pitch[first : first + _BLOCK_NOTES * 3 // 2]
            chosen = tiles.near(coming, states[np.argsort(costs)[:40]])
            known = np.minimum(np.searchsorted(states, chosen), len(states) - 1)
            states, costs = chosen, np.where(states[known] == chosen, costs[known], np.inf)
        emissions = _pitch_costs(holds.take(states, axis=1))[take.pitch[block]]
        lingering = None
        if ornaments is not None:
            lingering = ornaments.take(states, axis=1)[take.pitch[block]]
            emissions[lingering] = np.minimum(emissions[lingering], _ORNAMENT_COST)
        costs, moves, leaders = _search(
            costs, states, emissions, step_costs[block], jump_costs[block], lingering
        )
        blocks.append((states, moves, leaders))
    # Of a da capo and the opening that it repeats, a take more likely ends on the former.
    costs += _EARLY_END_COST * (states < chords - 2)
    chord, leapt, here = [], [], int(states[costs.argmin()])
    for states, moves, leaders in reversed(blocks):
        index = int(np.searchsorted(states, here))
        for row, leader in zip(moves[::-1], leaders[::-1], strict=True):
            chord.append(states[index])
            leapt.append(row[index] == _JUMP)
            index = leader if leapt[-1] else index - _STEPS[row[index]]
        here = int(states[index])
    path = np.array(chord[::-1], dtype=int)
    # Tiles that lie side by side in the search may lie far apart in the music.
    far = np.abs(np.diff(path, prepend=path[:1])) > _STEPS[0]
    return Path(path, np.array(leapt[::-1], dtype=bool) | far)


def _search(
    costs: np.ndarray,
    states: np.ndarray,
    emissions: np.ndarray,
    step_costs: np.ndarray,
    jump_costs: np.ndarray,
    lingering: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The costs after these notes; for each note, each state's move and where leaps began."""
    count, ahead = len(states), _STEPS[0]
    padded = np.full(count + len(_STEPS) - 1, np.inf, dtype=np.float32)
    current, origins = padded[ahead : ahead + count], sliding_window_view(padded, count)
    options = np.empty((_JUMP + 1, count), dtype=np.float32)
    moves = np.empty((len(emissions), count), dtype=np.int8)
    leaders: list[int] = []
    # Of two places with the same notes, the player more likely went to the nearer, and back.
    offsets = np.arange(-count + 1, count)
    distance_costs = (0.4 * np.log1p(np.abs(offsets)) + 1.0 * (offsets > 0)).astype(np.float32)
    current[:] = costs - costs.min()
    for row, emission, step_cost, jump_cost in zip(
        moves, emissions, step_costs, jump_costs, strict=True
    ):
        leader = int(current.argmin())
        np.add(origins, step_cost[:, None], out=options[:_JUMP])
        if lingering is not None:
            stay_cost = min(step_cost[_STAY], _ORNAMENT_COST)
            np.add(current, stay_cost, out=options[_STAY], where=lingering[len(leaders)])
        leaders.append(leader)
        options[_JUMP] = distance_costs[count - 1 - leader :][:count] + (
            current[leader] + jump_cost
        )
        least = options.min(axis=0)
        # The first best move. argmin would go down each column in turn, several times slower.
        row[:] = _JUMP - ((options == least) * _PRECEDENCE).max(axis=0)
        np.add(least, emission, out=current)
    return current.copy(), moves, leaders


def _pitch_costs(holds: np.ndarray) -> np.ndarray:
    """The cost of hearing each pitch at each chord."""
    costs = np.full(holds.shape, _STRAY_COST, dtype=np.float32)
    for semitones in (-2, -1, 1, 2):
        costs[np.roll(holds, semitones, axis=0)] = _SLIP_COST
    costs[:, 1:][holds[:, :-1]] = costs[:, :-1][holds[:, 1:]] = _NEIGHBOUR_COST
    costs[holds] = 0
    return costs


def _timing_costs(take: Performance) -> tuple[np.ndarray, np.ndarray]:
    """For each note, the cost of each step and of a leap, given the wait before it."""
    wait_s = np.diff(take.onset_s, prepend=take.onset_s[0])
    apart = np.flatnonzero(wait_s > 0.05)
    usual_s = np.full(len(take), 0.25)
    if len(apart):
        nearby = around(wait_s[apart], 6)
        usual_s = np.interp(np.arange(len(take)), apart, np.median(nearby, axis=1))
    moved_on = 1 / (1 + (np.clip(0.3 * usual_s, 0.04, 0.2) / (wait_s + 1e-4)) ** 3)
    moved_on = np.clip(moved_on, 0.04, 0.95)
    moved_on[1:][np.diff(take.pitch) == 0] = 0.98
    moving = np.where(_STEPS == 0, 1 - moved_on[:, None], moved_on[:, None])
    step_costs = _STEP_COSTS - np.log(moving)
    step_costs[0] = np.where(_STEPS == 0, 0, np.inf)
    paused = wait_s > np.maximum(0.6, 2.5 * usual_s)
    jump_costs = np.where(paused, _JUMP_AFTER_PAUSE_COST, _JUMP_COST)
    return step_costs.astype(np.float32), jump_costs.astype(np.float32)


class _Tiles:
    """Finds the stretches of a long reference that share most pairs of successive pitches with a
    stretch of playing."""

    def __init__(self, reference: Reference) -> None:
        self._chords = len(reference.chord_s)
        tile = reference.chord // _TILE_CHORDS
        self._has_pair = np.zeros((128 * 128, tile[-1] + 1), dtype=bool)
        for lag in range(1, 5):
            self._has_pair[_pairs(reference.notes.pitch, lag), tile[lag:]] = True
        self._rarity = np.log((tile[-1] + 2) / (1 + self._has_pair.sum(axis=1)))

    def near(self, pitches: np.ndarray, likely_chords: np.ndarray) -> np.ndarray:
        """The chords to search: around the likely ones, and wherever these pitches fit best."""
        leading = list(dict.fromkeys(likely_chords // _TILE_CHORDS))[:3]
        tiles = {tile + step for tile in leading for step in range(-1, 4)}
        for part in np.array_split(pitches, 4):
            pairs = np.unique(np.concatenate([_pairs(part, lag) for lag in (1, 2)]))
            fit = self._rarity[pairs] @ self._has_pair[pairs]
            best = np.argsort(-fit, kind="stable")[:3]
            tiles |= {tile + step for tile in best for step in (-1, 0, 1)}
        chords = (np.array(sorted(tiles))[:, None] * _TILE_CHORDS + np.arange(_TILE_CHORDS)).ravel()
        return chords[(chords >= 0) & (chords < self._chords)]


def _pairs(pitch: np.ndarray, lag: int) -> np.ndarray:
    """Unordered, because the notes of a chord arrive in any order."""
    before, after = pitch[:-lag], pitch[lag:]
    return 128 * np.minimum(before, after) + np.maximum(before, after)
