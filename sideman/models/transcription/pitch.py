"""The pitch of one voice, frame by frame, by the YIN method of de Cheveigné and Kawahara."""

from collections.abc import Iterable, Iterator

import numpy as np

from sideman.audio.spectra import cut_frames
from sideman.models.transcription.spectrogram import RATE_HZ
from sideman.models.transcription.stretches import stretches

HOP = 256
FRAME_S = HOP / RATE_HZ
# From a whistle at 2,750 Hz down to a bass's low C.
_SHORTEST, _LONGEST = 8, 350
_FRAME = 1024
_COMPARED = _FRAME - _LONGEST
_MARGIN = _FRAME // HOP


def contour(blocks: Iterable[np.ndarray], frames: int = 1024) -> Iterator[np.ndarray]:
    """Tables with a row a frame: the pitch as a MIDI number, how far the sound is from repeating
    at that pitch (0 to about 1), and its short-time energy in decibels."""
    for samples in stretches(blocks, HOP, frames, _MARGIN):
        # Taking differences clears rumble away, and summing them again restores the rest.
        smoothed = np.convolve(np.diff(samples, prepend=0), 0.97 ** np.arange(128))
        framed = cut_frames(smoothed[: len(samples)].astype(np.float32), _FRAME, HOP)
        yield _yin(framed[_MARGIN : -_MARGIN - 1])


def _yin(frames: np.ndarray) -> np.ndarray:
    lags, rows = np.arange(_LONGEST), np.arange(len(frames))
    spectrum = np.fft.rfft(frames) * np.fft.rfft(frames[:, :_COMPARED], _FRAME).conj()
    alike = np.fft.irfft(spectrum)[:, :_LONGEST]
    sums = np.pad(np.cumsum(frames**2, axis=1), ((0, 0), (1, 0)))
    energy = sums[:, _COMPARED:_FRAME] - sums[:, :_LONGEST]
    apart = np.maximum(energy[:, :1] + energy - 2 * alike, 1e-14)
    rough = apart * lags / np.cumsum(apart, axis=1)
    before, here, after = (rough[:, _SHORTEST + step : _LONGEST - 1 + step] for step in (-1, 0, 1))
    dips = (here <= before) & (here <= after) & (here < here.min(axis=1, keepdims=True) + 0.08)
    lag = _SHORTEST + dips.argmax(axis=1)
    early, at, late = (apart[rows, lag + step] for step in (-1, 0, 1))
    period = lag + np.clip((early - late) / np.maximum(2 * (early + late - 2 * at), 1e-14), -1, 1)
    middle = frames[:, _FRAME // 2 - HOP : _FRAME // 2 + HOP]
    level_db = 10 * np.log10(np.mean(middle**2, axis=1) + 1e-12)
    return np.column_stack([69 + 12 * np.log2(RATE_HZ / period / 440), rough[rows, lag], level_db])
