"""Marks for a take, from a three-layer bidirectional LSTM. CARD.md tells how it was trained."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.models import runtime
from sideman.models.odds import softmax
from sideman.models.rating.frames import Faults, count_frames, frames
from sideman.music.performance import Performance

WEIGHTS = Path(__file__).with_name("blstm.onnx")
LEVELS = np.arange(1, 6)
FEWEST_FRAMES, SHORTEST_S = 12, 4.0
WINDOW_FRAMES = 64


class Marks(NamedTuple):
    """Each from 1 to 5: the expected value of a five-level head."""

    overall: float
    rhythm: float
    expressiveness: float


def is_too_short(take: Performance) -> bool:
    return count_frames(take) < FEWEST_FRAMES or take.end_s.max() - take.onset_s[0] < SHORTEST_S


def windows(table: np.ndarray) -> list[np.ndarray]:
    """Frames in stretches about as long as those that the network learnt from."""
    return np.array_split(table, max(1, round(len(table) / WINDOW_FRAMES)))


def rate(take: Performance, faults: Faults | None = None) -> Marks | None:
    """None if the take is too short to judge."""
    if is_too_short(take):
        return None
    network = runtime.load(WEIGHTS)
    logits = [network(frames=window[None])["logits"][0] for window in windows(frames(take, faults))]
    return Marks(*expected_levels(np.mean(logits, axis=0)).tolist())


def expected_levels(logits: np.ndarray) -> np.ndarray:
    return softmax(logits) @ LEVELS
