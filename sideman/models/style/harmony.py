"""What each strike says about harmony, in terms that are the same in every key."""

from itertools import combinations

import numpy as np

from sideman.models.style.strikes import PITCHES, Strikes, bins, earlier, lowest

_FOLD = (PITCHES[:, None] % 12 == np.arange(12)).astype(np.float32)
_BITS = 1 << np.arange(12)
# Row k lists the pitch classes upwards from k.
_FROM = (np.arange(12)[:, None] + np.arange(12)) % 12
_MAJOR_SCALE = np.array([1.3, 0, 1, 0, 1.1, 0.9, 0, 1.2, 0, 1.1, 0, 0.8])


def _transpositions(shapes: list[tuple[int, ...]]) -> np.ndarray:
    """Each shape in all twelve keys, as bit masks."""
    return np.array([_BITS[_FROM[:, shape]].sum(axis=1) for shape in shapes])


def _shapes(size: int) -> np.ndarray:
    """Every set of `size` pitch classes that is not a transposition of another."""
    masks = _transpositions([(0, *rest) for rest in combinations(range(1, 12), size - 1)])
    return masks[np.unique(masks.min(axis=1), return_index=True)[1]]


_DYADS_AND_TRIADS = np.vstack([_shapes(2), _shapes(3)])
_CHORDS = _transpositions(
    [
        *[(0, 7), (0, 4), (0, 3), (0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 2, 7), (0, 4, 10)],
        *[(0, 4, 7, 10), (0, 4, 7, 11), (0, 3, 7, 10), (0, 3, 6, 10), (0, 3, 6, 9), (0, 2, 4, 7)],
    ]
)


def harmony(strikes: Strikes, is_bass: np.ndarray) -> list[np.ndarray]:
    struck = strikes.struck @ _FOLD
    sounding = strikes.sounding @ _FOLD > 0
    # What would ring if the pedal were changed on each bass note: a broken chord made whole.
    order = np.arange(len(strikes))
    last_bass = np.maximum.accumulate(np.where(is_bass, order, 0))
    since = (order >= last_bass[:, None]) & (order <= order[:, None]) & strikes.within(1.5)
    ringing = (since.astype(np.float32) @ struck > 0) | sounding
    bottom = lowest(strikes.sounding)
    return [
        *_sonority(sounding, bottom),
        *_sonority(ringing, np.minimum(bottom, bottom[last_bass])),
        *_tonality(strikes, struck, is_bass),
        *_change(strikes, struck, sounding),
    ]


def _sonority(classes: np.ndarray, bass: np.ndarray) -> list[np.ndarray]:
    masks = (classes @ _BITS)[:, None, None]
    size = classes.sum(axis=1)
    held = ((masks & _DYADS_AND_TRIADS) == _DYADS_AND_TRIADS).sum(axis=2)
    return [
        bins(size, range(1, 8)),
        held / np.maximum(size - 1, 1)[:, None],
        (masks == _CHORDS).any(axis=2),
        np.take_along_axis(classes, _FROM[bass % 12], axis=1)[:, 1:],
    ]


def _tonality(strikes: Strikes, struck: np.ndarray, is_bass: np.ndarray) -> list[np.ndarray]:
    """The degrees of the notes and of the bass, in the major scale that fits best nearby."""
    nearby = _shares(strikes.within(4.0).astype(np.float32) @ struck)
    fit = nearby[:, _FROM] @ _MAJOR_SCALE
    key = _shares(np.exp(40 * (fit - fit.max(axis=1, keepdims=True))))
    bass = _FOLD[lowest(strikes.struck)] * is_bass[:, None]
    close = _shares(strikes.within(0.7).astype(np.float32) @ struck)
    return [
        np.einsum("sk,skd->sd", key, _shares(struck)[:, _FROM]),
        np.einsum("sk,skd->sd", key, bass[:, _FROM]),
        bins(fit.max(axis=1), (0.75, 0.85, 0.95, 1.03, 1.1)),
        bins((nearby > 0).sum(axis=1), (5, 7, 8, 10, 12)),
        bins((close > 0).sum(axis=1), (3, 5, 7, 9, 11)),
        np.abs(np.fft.rfft(nearby)[:, 1:]),
        np.abs(np.fft.rfft(close)[:, 1:]),
    ]


def _change(strikes: Strikes, struck: np.ndarray, sounding: np.ndarray) -> list[np.ndarray]:
    """How far the harmony moves across each strike, and by what interval."""
    ahead_s = strikes.time_s - strikes.time_s[:, None]
    columns = []
    for reach_s in (0.5, 1.5):
        after = ((ahead_s >= 0) & (ahead_s < reach_s)).astype(np.float32) @ struck
        before = ((ahead_s < 0) & (ahead_s > -reach_s)).astype(np.float32) @ struck
        before += earlier(struck)
        likeness = np.einsum("sd,skd->sk", _unit(before), _unit(after)[:, _FROM])
        columns += [bins(likeness[:, 0], (0.1, 0.4, 0.7, 0.95)), _shares(likeness**8)]
    kept = (sounding & earlier(sounding)).sum(axis=1)
    return [*columns, bins(kept, range(4))]


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
