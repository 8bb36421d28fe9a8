"""Laying a chord out on the keyboard: under the tune, near the last chord, clear of the bass."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sideman.music.chords import Chord

LOWEST_BASS = 33
LOWEST_KEY, HIGHEST_KEY = 48, 79
# Under a low tune the keys stay here and cross it; lower down they would only rumble.
LOWEST_CEILING = 64
_WIDEST = 16
# By interval in semitones: the lowest that its bottom note may be and still sound clear.
_LOW_INTERVAL_LIMITS = {1: 55, 2: 52, 3: 48, 4: 48}


class Voicing(NamedTuple):
    """A chord of a chart with the notes to play: the bass, and the keys from low to high."""

    start: float
    end: float
    chord: Chord
    bass: int
    keys: tuple[int, ...]


def bass_pitch(chord: Chord) -> int:
    """The chord's bass note in the octave from A1, which lies below every voicing."""
    return LOWEST_BASS + (chord.bass - LOWEST_BASS) % 12


def choose_keys(
    chord: Chord,
    previous: tuple[int, ...] = (),
    ceiling: int = 72,
    liking: np.ndarray | None = None,
) -> tuple[int, ...]:
    """The clear voicing below `ceiling` that best joins smooth movement with `liking`.

    `liking` is the voicing network's log-odds for each MIDI pitch. Without it, which takes
    microseconds and no model, the hand just stays near middle C.
    """
    shapes, sizes = _shapes(chord.root, chord.intervals)
    # Each shape is padded to one length by repeating its top note.
    real = np.arange(shapes.shape[1]) < sizes[:, None]
    if liking is None:
        worth = -0.15 * np.abs((shapes * real).sum(1) / sizes - 61) - 0.1 * np.ptp(shapes, axis=1)
    else:
        worth = (liking[shapes] * real).sum(1) / sizes * 3
    if previous:
        gaps = np.abs(shapes[:, :, None] - np.array(previous))
        worth -= 0.15 * ((gaps.min(2) * real).sum(1) + gaps.min(1).sum(1))
    worth -= 100 * np.maximum(0, shapes[:, -1] + 1 - max(ceiling, LOWEST_CEILING))
    best = worth.argmax()
    return tuple(shapes[best, : sizes[best]].tolist())


@cache
def _shapes(root: int, intervals: frozenset[int]) -> tuple[np.ndarray, np.ndarray]:
    """Every playable layout of the chord's telling notes, and how many notes each has."""
    steps = {step % 12 for step in intervals}
    # The bass has the root and the fifth says little, so they are the first to go.
    for spare in (17 if 4 in steps else 7, 7, 0, 14, 17, 21):
        if len(steps) > 4 and spare in intervals:
            steps.discard(spare % 12)
    classes = {(root + step) % 12 for step in sorted(steps)[:5]}
    pitches = [pitch for pitch in range(LOWEST_KEY, HIGHEST_KEY + 1) if pitch % 12 in classes]
    sizes = {1: (1, 2), 2: (2, 3), 3: (3, 4)}.get(len(classes), (len(classes),))
    shapes = [
        shape
        for size in sizes
        for shape in combinations(pitches, size)
        if shape[-1] - shape[0] <= _WIDEST
        and {pitch % 12 for pitch in shape} == classes
        and all(
            low >= _LOW_INTERVAL_LIMITS.get(high - low, 0) for low, high in combinations(shape, 2)
        )
    ]
    padded = [shape + shape[-1:] * (max(sizes) - len(shape)) for shape in shapes]
    return np.array(padded), np.array(list(map(len, shapes)))
