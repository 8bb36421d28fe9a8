"""The paper's front end with no network, to measure ours against.

Onsets are peaks of the short-time energy difference. The wavelet transform picks the band that
holds the most energy, and harmonic peaks give the semitone. A note ends when its energy and zero
crossings have both fallen, or at the next onset.
"""

import numpy as np
import pywt
from scipy.signal import find_peaks

from sideman.audio.spectra import cut_frames
from sideman.audio.wavelets import WAVELET
from sideman.models.transcription.spectrogram import KEYS, LOWEST_KEY, RATE_HZ

_HOP, _LEVELS, _HEARD = 256, 7, 4096
_PITCHES = np.arange(LOWEST_KEY, LOWEST_KEY + KEYS)
_HARMONICS_HZ = np.outer(440 * 2 ** ((_PITCHES - 69) / 12), np.arange(1, 7))


def hear(samples: np.ndarray, most: int = 1) -> np.ndarray:
    """Rows of onset, end and pitch. With `most` above 1, the harmonics of each note found are
    taken away and the search goes on."""
    frames = cut_frames(samples, 4 * _HOP, _HOP)
    energy = (frames**2).sum(axis=1)
    crossings = np.diff(np.signbit(frames), axis=1).mean(axis=1)
    rise = np.diff(np.sqrt(energy), prepend=0)
    onsets = find_peaks(rise, height=0.12 * np.percentile(rise, 99.5), distance=6)[0]
    rows = []
    for onset, following in zip(onsets, [*onsets[1:], len(energy)], strict=False):
        span = slice(onset, following)
        over = (energy[span] < 0.05 * energy[span].max()) & (crossings[span] <= crossings[onset])
        end = onset + np.append(over, True)[2:].argmax() + 2
        sound = samples[onset * _HOP : end * _HOP][:_HEARD]
        times_s = np.array([onset, end]) * _HOP / RATE_HZ
        rows += [(*times_s, pitch) for pitch in _pitches(sound, most)]
    return np.array(rows).reshape(-1, 3)


def _pitches(sound: np.ndarray, most: int) -> list[int]:
    sound = np.pad(sound * np.hanning(len(sound)), (0, _HEARD - len(sound)))
    bands = pywt.wavedec(sound, WAVELET, "periodization", _LEVELS)
    top_hz = RATE_HZ / 2 ** (_LEVELS + 1) * 2 ** np.argmax([band @ band for band in bands])
    allowed = (_HARMONICS_HZ[:, 0] < top_hz * 1.1) | (most > 1)
    spectrum = abs(np.fft.rfft(sound, 4 * _HEARD))
    hz = np.fft.rfftfreq(4 * _HEARD, 1 / RATE_HZ)
    found, first = [], 0.0
    for _ in range(most):
        peaks = np.max([np.interp(_HARMONICS_HZ * by, hz, spectrum) for by in (0.99, 1, 1.01)], 0)
        strength = allowed * (peaks @ 0.7 ** np.arange(peaks.shape[1]))
        key, first = strength.argmax(), first or strength.max()
        if strength[key] < 0.4 * first:
            break
        found.append(_PITCHES[key])
        spectrum[(abs(hz[:, None] - _HARMONICS_HZ[key]) < 10 + 0.02 * hz[:, None]).any(1)] = 0
    return found
