"""Rule-made playing that has no style: what the class OTHER is trained on."""

from collections.abc import Callable

import numpy as np

from sideman.music.performance import Performance

LENGTH_S = 24.0
_SCALES = [
    (0, 2, 4, 5, 7, 9, 11),
    (0, 2, 4, 5, 7, 9, 11),
    (0, 2, 3, 5, 7, 8, 11),
    (0, 2, 3, 5, 7, 8, 10),
    (0, 3, 5, 6, 7, 10),
    tuple(range(12)),
]
_ARPEGGIOS = [(0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 6, 9)]

Notes = list[tuple[float, int]]


def _hands(rng: np.random.Generator, scale: tuple[int, ...], degrees: list[int]) -> Notes:
    """One hand or both, in octaves, tenths, sixths or contrary motion, again and again."""
    size = len(scale)
    offset, direction = [(0, 1), (size, 1), (size, 1), (size + 2, 1), (size - 2, 1), (0, -1)][
        rng.integers(6)
    ]
    step_s, tonic = 2 ** rng.uniform(-3.4, -1), int(rng.integers(43, 60))
    notes, time_s = [], 0.0
    while time_s < LENGTH_S:
        for degree in degrees:
            for step in {degree, direction * degree - offset}:
                notes.append((time_s, tonic + 12 * (step // size) + scale[step % size]))
            time_s += step_s
        if rng.random() < 0.4:
            time_s += rng.uniform(0, 1.5)
            tonic += int(rng.choice([-5, -1, 0, 1, 2, 5]))
    return notes


def _up_and_down(rng: np.random.Generator, scale: tuple[int, ...]) -> Notes:
    top = len(scale) * int(rng.integers(1, 5))
    return _hands(rng, scale, [*range(top), *range(top, 0, -1)])


def scales(rng: np.random.Generator) -> Notes:
    return _up_and_down(rng, _SCALES[rng.integers(len(_SCALES))])


def arpeggios(rng: np.random.Generator) -> Notes:
    return _up_and_down(rng, _ARPEGGIOS[rng.integers(len(_ARPEGGIOS))])


def drills(rng: np.random.Generator) -> Notes:
    """A five-finger figure, moved along the scale."""
    figure = np.abs(np.cumsum(rng.choice([-2, -1, -1, 1, 1, 2], rng.choice([2, 4, 8])))).tolist()
    places = [*range(14), *range(14, 0, -1)]
    return _hands(rng, _SCALES[0], [place + step for place in places for step in figure])


def drums(rng: np.random.Generator) -> Notes:
    """A beat on General MIDI's drum keys, as pads send it on any channel."""
    step_s, cymbal = 15 / rng.uniform(70, 160), int(rng.choice([42, 42, 44, 51, 54, 70]))
    kicks = {0, *rng.choice(16, rng.integers(1, 5))}
    snare, every = int(rng.choice([37, 38, 39, 40])), rng.choice([1, 2, 2, 4])
    notes = []
    for step in range(int(LENGTH_S / step_s)):
        hits = {36: step % 16 in kicks, snare: step % 8 == 4, cymbal: step % every == 0}
        hits[int(rng.choice([41, 43, 45, 46, 47, 48, 49, 50]))] = rng.random() < 0.06
        notes += [(step * step_s, key) for key, hit in hits.items() if hit]
    return notes


def accidents(rng: np.random.Generator) -> Notes:
    """Keys hit at random."""
    count = int(LENGTH_S * rng.uniform(2, 14))
    onsets_s = rng.uniform(0, LENGTH_S, count)
    if rng.random() < 0.4:
        step_s = rng.uniform(0.12, 0.6)
        onsets_s = onsets_s // step_s * step_s
    reach = rng.integers(10, 35)
    return list(zip(onsets_s, 62 + rng.integers(-reach, reach, count), strict=True))


def tunes(rng: np.random.Generator) -> Notes:
    """A bare melody. In a recording its overtones can pass for an accompaniment."""
    onsets_s = np.cumsum(rng.choice([1, 1, 1, 2, 2, 3, 4], 120)) * rng.uniform(0.12, 0.3)
    degrees = np.abs(np.cumsum(rng.choice([-2, -1, -1, 0, 1, 1, 2], len(onsets_s))) % 20 - 10)
    pitches = rng.integers(50, 70) + 12 * (degrees // 7) + np.array(_SCALES[0])[degrees % 7]
    return list(zip(onsets_s, pitches, strict=True))


KINDS: tuple[Callable[[np.random.Generator], Notes], ...] = (
    scales,
    arpeggios,
    drills,
    drums,
    accidents,
    tunes,
)


def exercise(kind: Callable[[np.random.Generator], Notes], rng: np.random.Generator) -> Performance:
    onset_s, pitch = np.array(sorted(kind(rng))).T
    held_s = np.diff(np.unique(onset_s)).mean() * rng.uniform(0.5, 1.3)
    velocity = np.full(len(pitch), 80)
    return Performance(onset_s, onset_s + held_s, pitch.clip(21, 108).astype(int), velocity)
