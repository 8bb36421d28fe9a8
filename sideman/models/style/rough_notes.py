"""A rough guess at the notes in a recording: too poor to play back, but enough to count habits.

It takes the semitones whose spectral peaks rise at each onset, less those that are likely to be
overtones of a lower one.
"""

import numpy as np

from sideman.audio.spectra import cut_frames, magnitudes
from sideman.music.performance import Performance

_WINDOW, _HOP = 2048, 512
_LOWEST, _KEYS = 33, 64
# Semitones above a note at which its second to sixth harmonics lie, and how much of it they hold.
_OVERTONES = {12: 0.6, 19: 0.5, 24: 0.4, 28: 0.35, 31: 0.3}
_MAX_CHORD = 6
_MAX_HELD_FRAMES = 86


def rough_notes(samples: np.ndarray, rate_hz: int) -> Performance:
    """`samples` should have an RMS level of 1, at about 22 kHz."""
    spectrum = magnitudes(cut_frames(samples, _WINDOW, _HOP))
    keys = _semitones(spectrum, rate_hz)
    keys = np.pad(keys, ((2, _MAX_HELD_FRAMES + 2), (0, 0)))
    notes = []
    for frame in _onsets(spectrum):
        before, after = keys[frame], keys[frame + 3 : frame + 6].mean(axis=0)
        rise = np.maximum(after - 0.8 * before, 0) * (after > 1.15 * before)
        fresh = rise.copy()
        for interval, share in _OVERTONES.items():
            fresh[interval:] -= share * rise[:-interval]
        for key in np.argsort(-fresh)[:_MAX_CHORD]:
            if fresh[key] > max(0.22 * fresh.max(), 0.04):
                ringing = keys[frame + 4 : frame + 4 + _MAX_HELD_FRAMES, key] > 0.35 * after[key]
                notes.append((frame, frame + 1 + np.append(ringing, False).argmin(), key))
    onset, end, key = np.array(notes, dtype=int).reshape(-1, 3).T
    frame_s = _HOP / rate_hz
    return Performance(onset * frame_s, end * frame_s, _LOWEST + key, np.full(len(key), 80))


def _semitones(spectrum: np.ndarray, rate_hz: int) -> np.ndarray:
    """Each spectral peak's height, under its key. A parabola finds the peak between two bins."""
    level = np.log(spectrum[:, : _WINDOW // 8] + 1e-9)
    below, peak, above = level[:, :-2], level[:, 1:-1], level[:, 2:]
    frame, index = np.nonzero((peak > below) & (peak >= above) & (peak > -5))
    below, peak, above = (side[frame, index] for side in (below, peak, above))
    place = index + 1 + 0.5 * (below - above) / ((below - peak) + (above - peak))
    pitch = 69 + 12 * np.log2(place * rate_hz / _WINDOW / 440)
    height = np.exp(peak)
    # An instrument may be tuned up to a quarter tone from A440.
    tuning = np.angle(height @ np.exp(2j * np.pi * pitch)) / (2 * np.pi)
    key = np.rint(pitch - tuning).astype(int) - _LOWEST
    inside = (key >= 0) & (key < _KEYS)
    keys = np.zeros((len(spectrum), _KEYS))
    np.maximum.at(keys, (frame[inside], key[inside]), height[inside])
    return keys


def _onsets(spectrum: np.ndarray) -> np.ndarray:
    """The frames at which the spectrum grows faster than just before and after."""
    loudness = np.log1p(30 * spectrum[:, : _WINDOW // 4])
    flux = np.maximum(np.diff(loudness, axis=0, prepend=0), 0).sum(axis=1)
    is_peak = flux >= cut_frames(flux, 5, 1).max(axis=1)
    return np.flatnonzero(is_peak & (flux > 1.15 * cut_frames(flux, 21, 1).mean(axis=1) + 0.5))
