"""What lies between a piano and a file: a room, a microphone, noise and a phone's processing."""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from sideman.models.transcription.spectrogram import RATE_HZ

_RESPONSE = 1 << 15
_HZ = np.maximum(fft.rfftfreq(_RESPONSE, 1 / RATE_HZ), 10)


def recorded(dry: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size = fft.next_fast_len(len(dry) + _RESPONSE, real=True)
    sound = fft.irfft(fft.rfft(dry, size) * fft.rfft(_response(rng), size), size)[: len(dry)]
    sound /= sound.std() + 1e-9
    sound += noise(len(sound), rng) * np.float32(10 ** (-rng.uniform(18, 65) / 20))
    if rng.random() < 0.3:
        power = uniform_filter1d(sound**2, int(RATE_HZ * rng.uniform(0.05, 0.6)))
        sound /= (abs(power) + 0.01) ** np.float32(rng.uniform(0.1, 0.4))
    sound /= abs(sound).max()
    if rng.random() < 0.12:
        sound = np.clip(sound * np.float32(rng.uniform(1.2, 5)), -1, 1)
    return sound * np.float32(10 ** (-rng.uniform(0, 35) / 20))


def noise(length: int, rng: np.random.Generator) -> np.ndarray:
    """Hiss or rumble of about unit strength, at times with mains hum, knocks and rustling."""
    white = fft.rfft(rng.standard_normal(_RESPONSE)) / _HZ ** rng.uniform(0, 1)
    loop = fft.irfft(white * _tone_colour(rng)).astype(np.float32)
    sound = np.resize(loop / loop.std(), length)
    if rng.random() < 0.2:
        period = RATE_HZ // rng.choice([50, 60])
        turns = np.outer(np.arange(period) / period, np.arange(1, 7))
        sound += np.resize(np.sin(2 * np.pi * turns) @ rng.exponential(0.4, 6), length)
    for _ in range(rng.choice([0, 3, 15]) * length // (20 * RATE_HZ)):
        at = rng.integers(length - 8000)
        knock = np.convolve(rng.normal(size=8000), np.hanning(rng.integers(3, 80)), "same")
        knock *= np.exp(-np.arange(8000) / rng.uniform(50, 1500)) / knock.std()
        sound[at : at + 8000] += knock * np.exp(rng.uniform(1, 3.5))
    return sound


def _response(rng: np.random.Generator) -> np.ndarray:
    seconds = np.arange(_RESPONSE) / RATE_HZ
    # The time to die away by 60 dB: from a bedroom to a hall.
    tail = rng.normal(size=_RESPONSE) * np.exp(-6.9 * seconds / np.exp(rng.uniform(-1.4, 0.9)))
    tail[: rng.integers(40, 600)] = 0
    tail[rng.integers(20, 1200, 8)] += rng.normal(0, 6, 8)
    wet = fft.rfft(tail / np.linalg.norm(tail)) / (1 + _HZ / rng.uniform(2000, 10_000))
    spectrum = (1 + wet * rng.choice([0.1, 0.5, 1, 1.6]) * rng.random()) * _tone_colour(rng)
    spectrum /= (1 + np.exp(rng.uniform(2.5, 5.3)) / (1j * _HZ)) ** 2
    spectrum /= (1 + 1j * _HZ / np.exp(rng.uniform(7.5, 10.5))) ** 2
    if rng.random() < 0.15:
        spectrum *= rng.uniform(3800, 8000) > _HZ
    # The equaliser rings a little before each attack.
    return np.roll(fft.irfft(spectrum), 48).astype(np.float32) * (seconds < 1.4)


def _tone_colour(rng: np.random.Generator) -> np.ndarray:
    curve_db = rng.normal(0, rng.uniform(0, 4), 9)
    return 10 ** (np.interp(np.log2(_HZ), np.linspace(5.5, 13.5, 9), curve_db) / 20)
