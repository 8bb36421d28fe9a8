"""The player's pedals, wheels and faders, carried along when a song is cut up or looped."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from sideman.music.notes import PITCH_BEND, PRESSURE, Control

# The modulation wheel, the pedals, pressure and bend, before the player has touched them.
_AT_REST = dict.fromkeys((1, *range(64, 70), PRESSURE), 0) | {PITCH_BEND: 0x2000}
# Parameter numbers and data entry, such as the bend's range, mean something only in their order.
_SET_UP = frozenset((6, 38, *range(96, 102)))
# Nor do channel mode messages, such as all notes off, hold a value.
_VALUELESS = _SET_UP.union(range(120, 128))


class Cutting(NamedTuple):
    """A stretch of a track, and how far it moves."""

    start: float
    end: float
    by: float


def spliced(
    moves: Sequence[Control], cuttings: Sequence[Cutting], until: float
) -> tuple[Control, ...]:
    """The controls of cuttings that, once moved, follow one another from 0.

    Each opens with the values that it had. From `until` no pedal is down and no note bent.
    """
    lanes: dict[int, list[Control]] = {}
    for move in moves:
        if move.number not in _VALUELESS:
            lanes.setdefault(move.number, []).append(move)
    earlier = moves[: _count_before(moves, cuttings[0].start)]
    kept = [Control(0.0, number, value) for _, number, value in earlier if number in _SET_UP]
    values = dict(_AT_REST)
    for start, end, by in cuttings:
        for number, lane in lanes.items():
            before = _count_before(lane, start)
            value = lane[before - 1].value if before else _AT_REST.get(number, lane[0].value)
            if values.get(number) != value:
                kept.append(Control(max(0.0, start + by), number, value))
                values[number] = value
        for at, number, value in moves[_count_before(moves, start) : _count_before(moves, end)]:
            kept.append(Control(max(0.0, at + by), number, value))
            values[number] = value
    kept += [Control(until, n, value) for n, value in _AT_REST.items() if values[n] != value]
    return tuple(sorted(kept, key=lambda move: move.start))


def _count_before(moves: Sequence[Control], position: float) -> int:
    return bisect_left(moves, position, key=lambda move: move.start)
