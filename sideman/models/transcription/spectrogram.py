"""What the networks read, in training and in use: a row of bytes for each frame of 23 ms.

A window of 1,024 samples lasts twice as long at each level of the wavelet transform: short
windows place an attack, and long ones part neighbouring keys in the bass. Each bin holds the
highest peak within it, in decibels below the loudest sound nearby.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sideman.audio.spectra import cut_frames
from sideman.audio.wavelets import approximations

RATE_HZ, HOP = 22050, 512
FRAME_S = HOP / RATE_HZ
LOWEST_KEY, KEYS = 21, 88
SEMITONES = 105
# The loudness that a frame is measured against depends on twice this many frames each way.
LEVEL_FRAMES = 32
RANGE_DB = 72

_WINDOW = np.hanning(1024).astype(np.float32) / 256
_BATCH_FRAMES = 64
_QUIETEST_DB = -85
# Of each level, the semitones that lie clear of what the wavelet folds back from above.
_CLEAR = (SEMITONES, 84, 72)


class Panel(NamedTuple):
    """Columns that run up from the lowest key."""

    first: int
    per_semitone: int
    semitones: int = SEMITONES

    @property
    def stop(self) -> int:
        return self.first + self.per_semitone * self.semitones


SHORT = Panel(0, 1)
MEDIUM = Panel(SHORT.stop, 3)
LONG = Panel(MEDIUM.stop, 3)
COARSE = Panel(LONG.stop, 1)
# The short-time energy, and its rise in the bass, the middle and the treble.
ENERGY = range(COARSE.stop, COARSE.stop + 4)
BLANK = ENERGY.stop
WIDTH = BLANK + 1


def spectra(samples: np.ndarray) -> list[np.ndarray]:
    """Magnitudes for each level, a row a frame. `samples` holds a whole number of hops."""
    found = []
    for level, band in enumerate(approximations(samples, len(_CLEAR) - 1)):
        frames = cut_frames(band, len(_WINDOW), HOP >> level)[: len(samples) // HOP]
        parts = np.array_split(frames, 1 + len(frames) // _BATCH_FRAMES)
        found.append(np.vstack([_magnitudes(part, _padded(level)) for part in parts]))
    return found


def _magnitudes(frames: np.ndarray, size: int) -> np.ndarray:
    # numpy is three times as fast with frames padded for it, and with a `norm`, without which it
    # works in double precision.
    padded = np.zeros((len(frames), size), np.float32)
    padded[:, : len(_WINDOW)] = frames * (size * _WINDOW)
    return np.abs(np.fft.rfft(padded, norm="forward"))


def bin_hz(level: int) -> float:
    return RATE_HZ / 2**level / _padded(level)


def spectrogram(levels: list[np.ndarray], cents: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows, for an instrument this many cents sharp, and the decibels that each row's 255
    stands for."""
    short, medium, long = (
        np.maximum.reduceat(spectrum, _edges(level, round(cents)), axis=1)[:, :-1]
        for level, spectrum in enumerate(levels)
    )
    medium = np.hstack([medium, short[:, medium.shape[1] :]])
    long = np.hstack([long, medium[:, long.shape[1] :]])
    short, coarse = (
        np.maximum(np.maximum(fine[:, ::3], fine[:, 1::3]), fine[:, 2::3])
        for fine in (short, medium)
    )
    energy = np.linalg.norm(short, axis=1, keepdims=True) / 3
    decibels = 20 * np.log10(np.hstack([short, medium, long, coarse, energy]) + 1e-9)
    top_db = _loudest_nearby(decibels[:, COARSE.first : COARSE.stop].max(axis=1))
    rows = np.zeros((len(short), WIDTH), np.float32)
    rows[:, : ENERGY[1]] = np.clip((decibels - top_db[:, None]) / RANGE_DB + 1, 0, 1)
    rise = np.maximum(rows[1:, : SHORT.stop] - rows[:-1, : SHORT.stop], 0)
    rows[1:, ENERGY[1] : BLANK] = np.minimum(4 * rise.reshape(len(rise), 3, -1).mean(axis=2), 1)
    return (255 * rows + 0.5).astype(np.uint8), top_db


def _padded(level: int) -> int:
    return len(_WINDOW) * (2 if level else 1)


@cache
def _edges(level: int, cents: int) -> np.ndarray:
    """Where each third of a semitone begins in a level's spectrum."""
    pitch = LOWEST_KEY - 0.5 + cents / 100 + np.arange(3 * _CLEAR[level] + 1) / 3
    places = 440 * 2 ** ((pitch - 69) / 12) / bin_hz(level)
    return np.minimum(np.round(places).astype(int), _padded(level) // 2)


def _loudest_nearby(peak_db: np.ndarray) -> np.ndarray:
    def nearby(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values, LEVEL_FRAMES, mode="edge")
        return np.lib.stride_tricks.sliding_window_view(padded, 2 * LEVEL_FRAMES + 1)

    return nearby(nearby(np.maximum(peak_db, _QUIETEST_DB)).max(axis=1)).mean(axis=1)
