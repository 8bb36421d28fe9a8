"""Splitting sound by octaves with the discrete wavelet transform."""

import numpy as np

# Nearly symmetric, so that every level keeps its attacks at the same moment.
WAVELET = "sym10"


def approximations(samples: np.ndarray, levels: int) -> list[np.ndarray]:
    """The sound, and then its lower half, quarter, and so on of the spectrum, each at half the
    rate of the one before and at the same loudness."""
    import pywt

    found = [samples]
    for _ in range(levels):
        found.append(pywt.downcoef("a", found[-1], WAVELET, "periodization") * 0.5**0.5)
    return found
