"""Sample frames of the shipped styles, which a user's new styles are told apart from."""

import numpy as np

from sideman.models.style.model import pack, unpack
from sideman.models.style.taggers import WEIGHTS, Medium
from sideman.models.style.training.fitting import Clip

# Coarse enough to compress well, and finer than the difference between two performances.
_LEVELS = 15


def background_bytes(clips: list[Clip]) -> bytes:
    """Keeps the middle frame of each clip."""
    frames = np.array([clip.frames[len(clip.frames) // 2] for clip in clips])
    low, step = frames.min(axis=0), np.ptp(frames, axis=0) / _LEVELS + 1e-9
    levels = np.rint((frames - low) / step).astype(np.uint8)
    styles = np.array([clip.style for clip in clips])
    return pack({"levels": levels, "low": low, "step": step, "styles": styles})


def read_background(medium: Medium) -> list[Clip]:
    names = ["levels", "low", "step", "styles"]
    levels, low, step, styles = unpack(WEIGHTS / f"{medium}-background.npz", names).values()
    frames = low + levels * step
    return [Clip(row[None], style) for row, style in zip(frames, styles.tolist(), strict=True)]
