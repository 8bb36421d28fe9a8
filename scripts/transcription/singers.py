"""A made-up singer, for want of recordings of real ones with their notes written down."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sideman.models.transcription.spectrogram import RATE_HZ

_CONTROL_HZ = 500
# The resonances of "mm", "oo", "ah" and "ee".
_VOWELS_HZ = ((250, 250), (320, 800), (720, 1150), (300, 2250))


def sing(notes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of onset, end and pitch, one at a time, sung with slides, vibrato, drift and breath."""
    times_s = np.arange(0, notes[-1, 1] + 0.4, 1 / _CONTROL_HZ)
    note = np.maximum(np.searchsorted(notes[:, 0], times_s, "right") - 1, 0)
    since_s = times_s - notes[note, 0]

    def blurred(values: np.ndarray, seconds: float) -> np.ndarray:
        return gaussian_filter1d(values.astype(float), seconds * _CONTROL_HZ)

    def wander(seconds: float) -> np.ndarray:
        values = blurred(rng.normal(size=len(times_s)), seconds)
        return values / values.std()

    aimed = notes[:, 2] + rng.normal(0, 0.13, len(notes))
    scoop = rng.uniform(0, 0.9, len(notes))[note] * np.exp(-abs(since_s) / 0.05)
    pitch = blurred(aimed[note] - scoop, rng.uniform(0.01, 0.03)) + 0.06 * wander(0.03)
    pitch += rng.uniform(-0.25, 0.25) + rng.uniform(-0.3, 0.3) * times_s / times_s[-1]
    depth = rng.uniform(0, 0.5) * np.clip(since_s / 0.4, 0, 1)
    pitch += depth * np.sin(2 * np.pi * rng.uniform(4.8, 6.5) * times_s)
    # A repeated note needs a consonant. The others may be slurred.
    spoken = np.append(np.diff(notes[:, 2]) == 0, True) | (rng.random(len(notes)) < rng.random())
    sounding = (since_s >= 0) & (times_s < (notes[:, 1] - 0.06 * spoken)[note])
    level = blurred(sounding, 0.015) * np.exp(0.2 * wander(0.25))
    samples_s = np.arange(round(times_s[-1] * RATE_HZ)) / RATE_HZ
    hz = 440 * 2 ** ((pitch - 69) / 12)
    phase = 2 * np.pi * (np.cumsum(np.interp(samples_s, times_s, hz)) / RATE_HZ % 1)
    sound, vowel = np.zeros(len(phase)), _VOWELS_HZ[rng.integers(4)]
    for number in range(1, 13):
        size = sum(1 / (1 + ((number * hz - at) / 150) ** 2) for at in vowel) + 0.1
        sound += np.interp(samples_s, times_s, level * size / number) * np.sin(number * phase)
    breath = np.interp(samples_s, times_s, level) * rng.normal(0, 0.04 * sound.std(), len(sound))
    return (sound + breath).astype(np.float32)
