"""The progression network's input, the same for training, files and live play.

Each pulse gets a view: the pulses just behind it, and those ahead. For a file, what lies ahead is
the real melody. Live, it is what followed the last time that the player played this passage.
"""

from dataclasses import dataclass

import numpy as np

from sideman.models.chords.roll import SLOTS, Grid, Roll
from sideman.models.chords.scales import find_scales
from sideman.models.chords.triads import QUALITY_COUNT, TRIADS

BEHIND, AHEAD = 8, 4
# The first rows of the input describe the notes around the pulse, for matching against each root.
NEARBY_ROWS = 8
PITCH_ROWS = NEARBY_ROWS + 4 * SLOTS + 2 + 3 * QUALITY_COUNT + 2
WIDTH = 12 * PITCH_ROWS + 8 * SLOTS + 24
UNKNOWN = -1
_EVENLY = np.full(SLOTS, 1 / SLOTS, np.float32)


@dataclass(frozen=True, eq=False)
class Views:
    """One row a pulse. `slots` and `pitch` cover BEHIND pulses before it and AHEAD from it on.

    `trust` is how well the remembered passage matches, and is unused for files. `histogram` is the
    share of each pitch class in the key's stretch, `scale` that stretch's major tonic.
    """

    slots: np.ndarray
    pitch: np.ndarray
    histogram: np.ndarray
    scale: np.ndarray
    place: np.ndarray
    count: np.ndarray
    compound: np.ndarray
    bars_in: np.ndarray
    trust: np.ndarray

    def __len__(self) -> int:
        return len(self.scale)

    def __getitem__(self, rows: slice | np.ndarray) -> "Views":
        return Views(**{name: column[rows] for name, column in vars(self).items()})


def views_of(roll: Roll, grid: Grid) -> Views:
    """With the whole melody known."""
    scale = find_scales(np.add.reduceat(roll.chroma, grid.bar_starts))[grid.bar]
    totals = np.eye(12)[scale].T @ roll.chroma
    height = (roll.pitch - np.median(roll.pitch[roll.sounding])) * roll.sounding

    def windows(column: np.ndarray) -> np.ndarray:
        padded = np.pad(column, [(BEHIND, AHEAD - 1)] + [(0, 0)] * (column.ndim - 1))
        view = np.lib.stride_tricks.sliding_window_view(padded, BEHIND + AHEAD, axis=0)
        return np.moveaxis(view, -1, 1)

    return Views(
        slots=windows(roll.slots),
        pitch=windows(height),
        histogram=(totals / (totals.sum(1, keepdims=True) + 2))[scale],
        scale=scale,
        place=grid.place,
        count=grid.count,
        compound=grid.compound,
        bars_in=grid.bar - grid.bar[roll.sounding.any(1).argmax()],
        trust=np.zeros(len(grid)),
    )


def features(
    views: Views, bpm: np.ndarray, given: np.ndarray, key: np.ndarray, *, live: bool
) -> np.ndarray:
    """[pulse, WIDTH]. `given` is a fixed triad and `key` a named key for each pulse, or UNKNOWN."""
    size = len(views)
    chroma = _EVENLY @ views.slots
    offset = np.arange(-BEHIND, AHEAD)
    place, count = views.place[:, None], views.count[:, None]
    bar = (offset + place) // count
    half = np.where(count == 4, (offset + place) // 2 == place // 2, bar == 0)
    spans = np.stack([half / 2, (bar == 0) / count, (bar == -1) / count], axis=1)
    rows = np.concatenate(
        [
            chroma[:, BEHIND - 1 : BEHIND + 2],
            views.slots[:, BEHIND, :1],
            spans.astype(np.float32) @ chroma * 1.5,
            chroma[:, -2:-1] / 2 + chroma[:, -1:] / 2,
            views.slots[:, BEHIND - 2 : BEHIND + 2].reshape(size, -1, 12),
            np.full((1, BEHIND), 2 / BEHIND, np.float32) @ chroma[:, :BEHIND],
            np.sqrt(views.histogram)[:, None],
            _given(given).reshape(size, -1, 12),
            _one_hot(key, 24).reshape(size, -1, 12),
        ],
        axis=1,
        dtype=np.float32,
    )
    for scale in set(views.scale.tolist()):
        there = views.scale == scale
        rows[there] = np.roll(rows[there], -scale, axis=2)
    near = slice(BEHIND - 2, BEHIND + 2)
    columns = [
        rows.reshape(size, -1),
        (views.slots[:, near].reshape(size, -1, 12) @ np.ones(12, np.float32) > 0.8) * 0.5,
        np.clip(views.pitch[:, near] / 12, -1.5, 1.5).reshape(size, -1),
        _one_hot(np.minimum(views.place, 5), 6),
        _one_hot(np.clip(views.count, 2, 5) - 2, 4),
        _one_hot(np.where(views.bars_in < 0, UNKNOWN, views.bars_in % 4), 4) * 0.5,
        _one_hot(np.searchsorted([0, 2, 6, 16], views.bars_in, side="right"), 5) * 0.5,
        np.stack(
            [
                views.compound,
                np.clip(np.log2(bpm / 100), -1.2, 1.2),
                np.full(size, live),
                views.trust,
                views.trust**4,
            ],
            axis=1,
        ),
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def _given(given: np.ndarray) -> np.ndarray:
    """[pulse, 3, triad]: the fixed triad at the pulse, and the nearest on each side, fading."""
    rows = np.zeros((len(given), 3, TRIADS), np.float32)
    fixed, free = np.flatnonzero(given >= 0), np.flatnonzero(given < 0)
    if len(fixed):
        rows[fixed, 0, given[fixed]] = 1
        after = np.searchsorted(fixed, free)
        for row, index in ((1, after - 1), (2, after)):
            found = (index >= 0) & (index < len(fixed))
            pulses, nearest = free[found], fixed[index[found]]
            rows[pulses, row, given[nearest]] = 2 * 0.8 ** np.abs(nearest - pulses)
    return rows


def _one_hot(index: np.ndarray, size: int) -> np.ndarray:
    return index[:, None] == np.arange(size)
