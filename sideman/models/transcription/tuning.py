"""How far an instrument is from A = 440 Hz."""

import numpy as np

# The middle of the piano, where tuners hardly stretch the octaves.
_LOW_HZ, _HIGH_HZ = 120, 1000


def pull(spectrum: np.ndarray, bin_hz: float) -> complex:
    """Every peak pulls towards its place between two semitones, on a circle. Pulls can be added."""
    first = round(_LOW_HZ / bin_hz)
    logs = np.log(spectrum[::3, first - 1 : round(_HIGH_HZ / bin_hz)] + 1e-9)
    below, at, above = logs[:, :-2], logs[:, 1:-1], logs[:, 2:]
    peaks = (at > below) & (at > above) & (at > np.median(logs, axis=1, keepdims=True) + 2)
    below, at, above = below[peaks], at[peaks], above[peaks]
    between = (above - below) / (2 * (2 * at - below - above))
    hz = (first + np.nonzero(peaks)[1] + between) * bin_hz
    return complex(np.exp(at + 24j * np.pi * np.log2(hz / 440)).sum())


def cents_of(pulled: complex) -> float:
    """From -50 to 50."""
    return float(np.angle(pulled)) * 50 / np.pi
