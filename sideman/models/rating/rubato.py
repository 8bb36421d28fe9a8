"""Taking the rubato out of a take that has no reference, so that only its unevenness is judged.

A Viterbi search finds the slowly moving tempo under which the intervals between chords come
nearest to simple note values.
"""

from dataclasses import replace

import numpy as np

from sideman.music.performance import Performance
from sideman.music.touch import around, chord_indices, medians

_TEMPI = np.linspace(-0.6, 0.6, 61)
_VALUES = np.log([1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 1 / 3, 2 / 3, 3 / 2, 3, 6])
_VALUE_COSTS = np.array([0] * 7 + [0.7] * 5)
_SLACK, _DRIFT_A_SECOND, _MISFIT_COST = 0.035, 0.09, 3.0
# Intervals are straightened only as far as the tempo explains them: in full below the first
# misfit, and not at all above the second, where the search would be excusing mistakes.
_TRUSTED = (0.025, 0.05)


def straightened(take: Performance) -> Performance:
    _, at_s = medians(chord_indices(take.onset_s, 0.09), take.onset_s)
    if len(at_s) < 8:
        return take
    wait_s = np.diff(at_s)
    waits = np.log(wait_s / np.percentile(wait_s, 50, method="lower"))
    tempo = around(_likeliest_tempo(waits, wait_s), 1) @ np.array([0.25, 0.5, 0.25])
    misfit = np.abs((waits - tempo)[:, None] - _VALUES).min(axis=1)
    trust = np.interp(around(np.minimum(misfit, 0.1), 16).mean(axis=1), _TRUSTED, (1, 0))
    even_s = np.append(0, np.cumsum(wait_s * np.exp(trust * (tempo.mean() - tempo)))) + at_s[0]

    def moved(times_s: np.ndarray) -> np.ndarray:
        return times_s + np.interp(times_s, at_s, even_s - at_s)

    return replace(
        take, onset_s=moved(take.onset_s), end_s=moved(take.end_s), pedal_s=moved(take.pedal_s)
    )


def _likeliest_tempo(waits: np.ndarray, wait_s: np.ndarray) -> np.ndarray:
    """For each log interval, the log of the length that the usual interval has there."""
    moves = 0.5 * (np.subtract.outer(_TEMPI, _TEMPI) / _DRIFT_A_SECOND) ** 2
    costs, origins = np.abs(_TEMPI), np.empty((len(waits), len(_TEMPI)), dtype=np.int8)
    for origin, wait, seconds in zip(origins, waits, np.clip(wait_s, 0.2, 1), strict=True):
        options = costs + moves / seconds
        origin[:] = options.argmin(axis=1)
        misfits = 0.5 * (((wait - _TEMPI)[:, None] - _VALUES) / _SLACK) ** 2 + _VALUE_COSTS
        costs = options.min(axis=1) + np.minimum(misfits.min(axis=1), _MISFIT_COST)
    path = [int(costs.argmin())]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return _TEMPI[path[::-1]]
