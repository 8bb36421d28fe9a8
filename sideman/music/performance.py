"""Notes as they were played: in seconds, with no beats or bars."""

from dataclasses import dataclass, field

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
        start, end, pitch, velocity = np.array(piece.pitched_notes, dtype=float).reshape(-1, 4).T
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
        pedal_s = seconds(edges).reshape(-1, 2)
        return cls(seconds(start), seconds(end), pitch.astype(int), velocity.astype(int), pedal_s)

    def __len__(self) -> int:
        return len(self.onset_s)
