"""Framing, and the short-time features of mono sound. Every result has a row a frame."""

from functools import cache

import numpy as np

# Mean, variance, centroid, bandwidth, roll-off and flux, in Time and then in Frequency.
MOODS = ("TA", "TV", "TC", "TB", "TR", "TF", "FA", "FV", "FC", "FB", "FR", "FF")
_ROLL_OFF = 0.85
_TINY = 1e-9


def emphasize(samples: np.ndarray, factor: float = 0.97) -> np.ndarray:
    """Lifts the treble, which carries little of the energy."""
    return np.concatenate([samples[:1], samples[1:] - factor * samples[:-1]])


def cut_frames(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """Frame i is centred on sample i × hop, with silence beyond both ends."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(samples, size // 2), size)[::hop]


def magnitudes(frames: np.ndarray) -> np.ndarray:
    """The spectrum under a Hamming window, scaled so that a full sine wave reads about 1."""
    window = np.hamming(frames.shape[1]).astype(np.float32)
    return np.abs(np.fft.rfft(frames * (2 * window / window.sum())))


def log_mel(spectrum: np.ndarray, rate_hz: int, bands: int, top_hz: float) -> np.ndarray:
    """The log energy in each mel band: MFCCs without their cosine transform."""
    return np.log(spectrum**2 @ _mel_filters(spectrum.shape[1], rate_hz, bands, top_hz) + 1e-6)


def moods(frames: np.ndarray, spectrum: np.ndarray) -> np.ndarray:
    """A column for each of MOODS."""
    return np.hstack([_shape(np.abs(frames)), _shape(spectrum)])


def _shape(values: np.ndarray) -> np.ndarray:
    """Places within a row run from 0 to 1. The three sizes are given as logs."""
    place = np.linspace(0, 1, values.shape[1], dtype=np.float32)
    energy = values**2 + _TINY
    shares = energy / energy.sum(axis=1, keepdims=True)
    centroid = shares @ place
    bandwidth = np.sqrt(np.maximum(shares @ place**2 - centroid**2, 0))
    roll_off = (shares.cumsum(axis=1) < _ROLL_OFF).mean(axis=1)
    flux = np.abs(np.diff(values, axis=0, prepend=values[:1])).mean(axis=1)
    mean, variance, flux = np.log(np.array([values.mean(axis=1), values.var(axis=1), flux]) + 1e-5)
    return np.column_stack([mean, variance, centroid, bandwidth, roll_off, flux])


@cache
def _mel_filters(bins: int, rate_hz: int, bands: int, top_hz: float) -> np.ndarray:
    """Triangles of equal width on the mel scale, a column each."""
    mels = np.log1p(np.linspace(0, rate_hz / 2, bins) / 700)
    place = mels / np.log1p(top_hz / 700) * (bands + 1)
    return np.maximum(0, 1 - np.abs(place[:, None] - np.arange(1, bands + 1))).astype(np.float32)
