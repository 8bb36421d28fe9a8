"""Notes as they were played: in seconds, with no beats or bars."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from sideman.music.notes import SUSTAIN_PEDAL
from sideman.music.piece import Piece


@dataclass(frozen=True, eq=False)
class Performance:
    """One array a field, in order of onset. `end_s` is when the key came up.

    `pedal_s` has a (down, up) row for each press of the sustain pedal.
    """

    onset_s: np.ndarray
    end_s: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray
    pedal_s: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))

    @classmethod
    def of(cls, piece: Piece) -> "Performance":
        fields = np.fromiter(chain.from_iterable(piece.pitched_notes), float).reshape(-1, 4).T
        moves = sorted(
            (c for track in piece.tracks for c in track.controls if c.number == SUSTAIN_PEDAL),
            key=lambda control: control.start,
        )
        edges: list[float] = []
        for move in moves:
            if (move.value >= 64) != len(edges) % 2:
                edges.append(move.start)
        if len(edges) % 2:
            edges.append(max(edges[-1], piece.end))
        seconds = piece.tempo.seconds_at
        onset_s, end_s = seconds(fields[0]), seconds(fields[1])
        pitch, velocity = fields[2].astype(int), fields[3].astype(int)
        return cls(onset_s, end_s, pitch, velocity, seconds(edges).reshape(-1, 2))

    def __len__(self) -> int:
        return len(self.onset_s)
