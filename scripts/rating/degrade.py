"""Spoiling good playing in known ways, with rule-made marks for the result.

Notes are rows of onset, end, pitch, velocity and place in the score (NaN for none).
"""

import numpy as np

from sideman.models.rating import Marks
from sideman.music.touch import chord_indices, medians

ONSET, END, PITCH, VELOCITY, START = range(5)


def vary(notes: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    """The same quality of playing at another tempo, with swing, rubato or another touch."""
    notes = notes.copy()
    times = notes[:, :2] - notes[0, ONSET]
    if chance.random() < 0.2:
        written = np.isfinite(notes[:, START])
        start, at_s = medians(notes[written, START], times[written, ONSET])
        at_s = np.maximum.accumulate(at_s)
        beat, phase = np.divmod(start, 1)
        swung = beat + np.interp(phase, (0, 0.5, 1), (0, chance.uniform(0.58, 0.72), 1))
        times += np.interp(times, at_s, np.interp(swung, start, at_s) - at_s)
    if chance.random() < 0.35:
        turn = 2 * np.pi / chance.uniform(6, 16)
        times += chance.uniform(0.05, 0.2) / turn * np.sin(turn * times + chance.uniform(0, 7))
    # Learners' pieces have far fewer notes a second than concert pieces.
    wait_s = times[-1, ONSET] / (chord_indices(notes[:, ONSET], 0.05)[-1] + 1)
    slower = np.exp(chance.uniform(np.log(0.85), np.log(max(1.3, 0.7 / wait_s))))
    chord = chord_indices(notes[:, ONSET], 0.05)
    # Slowing down leaves the notes of a chord as close together as they were.
    within_s = times[:, ONSET] - medians(chord, times[:, ONSET])[1][chord]
    notes[:, :2] = slower * times - ((slower - 1) * within_s)[:, None]
    notes[:, VELOCITY] += chance.uniform(-15, 15) + chance.normal(
        0, chance.uniform(0, 3), len(notes)
    )
    return _in_order(notes)


def degrade(notes: np.ndarray, chance: np.random.Generator) -> tuple[np.ndarray, Marks]:
    def amount(share: float) -> float:
        return chance.random() * (chance.random() < share)

    notes, dull = _dull(notes.copy(), amount(0.5), amount(0.35), amount(0.25), amount(0.2), chance)
    notes, uneven = _uneven(notes, amount(0.35), chance)
    notes, stops = _stop(notes, amount(0.35), chance)
    notes, slips = _slip(notes, amount(0.45), amount(0.25), amount(0.25), chance)
    shake_s = 0.11 * amount(0.5)
    notes[:, :2] += chance.normal(0, shake_s, (len(notes), 1))
    notes[:, VELOCITY] = np.clip(notes[:, VELOCITY].round(), 1, 127)
    unsteady = np.hypot(shake_s / 0.06, uneven) + stops
    # Faults multiply, so that one more always lowers a mark that is already low.
    losses = np.array([0.55 * unsteady + slips + 0.45 * dull, unsteady, dull + 0.15 * unsteady])
    return _in_order(notes), Marks(*(1 + 4 * np.exp(-losses)))


def _in_order(notes: np.ndarray) -> np.ndarray:
    return notes[np.argsort(notes[:, ONSET], kind="stable")]


def _dull(
    notes: np.ndarray,
    shapeless: float,
    flat: float,
    heavy: float,
    lumpy: float,
    chance: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Phrases or all dynamics ironed out, a left hand that drowns the tune, random accents."""
    velocity = notes[:, VELOCITY]
    velocity -= min(1.0, 1.4 * shapeless) * _phrasing(notes)
    left = 1 - min(1.0, 1.25 * flat)
    velocity[:] = velocity.mean() + left * (velocity - velocity.mean())
    # A narrow range is dull whether the pianist or this function made it so.
    narrow = 2 * np.clip(1 - velocity.std() / 13, 0, 1) ** 1.5
    narrow += 0.8 * np.clip(1 - _phrasing(notes).std() / 6, 0, 1)
    if left:
        velocity += 22 * heavy * (notes[:, PITCH] < np.median(notes[:, PITCH]))
        velocity += chance.normal(0, 13 * lumpy, len(notes))
        narrow += 0.7 * heavy + 0.5 * lumpy
    return notes, min(narrow, 2.2) if left else 2.8


def _phrasing(notes: np.ndarray) -> np.ndarray:
    """The slow rise and fall of loudness, about its mean."""
    nearness = np.exp(-0.5 * (np.subtract.outer(notes[:, ONSET], notes[:, ONSET]) / 1.2) ** 2)
    return nearness @ (notes[:, VELOCITY] - notes[:, VELOCITY].mean()) / nearness.sum(axis=1)


def _uneven(
    notes: np.ndarray, amount: float, chance: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Whole chords that come early or late, and lengths that are miscounted."""
    chord = chord_indices(notes[:, ONSET], 0.05)
    at_s = medians(chord, notes[:, ONSET])[1]
    errors = chance.normal(0, 0.2 * amount, len(at_s) - 1)
    errors += (chance.random(len(errors)) < 0.1 * amount) * chance.choice([-0.6, 0.5], len(errors))
    shift_s = np.append(0, np.cumsum(np.diff(at_s) * np.expm1(errors)))
    notes[:, :2] += np.interp(notes[:, :2], at_s, shift_s)
    return notes, 3.5 * float(np.sqrt(np.mean(errors**2)))


def _stop(
    notes: np.ndarray, amount: float, chance: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Hesitations, after some of which the player goes back a little."""
    chords = chord_indices(notes[:, ONSET], 0.05)[-1] + 1
    count = chance.binomial(chords, 0.12 * amount)
    for _ in range(count):
        firsts = np.flatnonzero(np.diff(notes[:, ONSET]) > 0.05) + 1
        stop = chance.integers(len(firsts))
        back = max(0, stop - chance.integers(1, 7) * (chance.random() < 0.3))
        before, after = notes[: firsts[stop]], notes[firsts[back] :].copy()
        again_s = notes[firsts[stop], ONSET] - after[0, ONSET]
        after[:, :2] += again_s + 0.2 * 8 ** chance.random()
        if chance.random() < 0.5:
            held = before[:, END] > notes[firsts[stop], ONSET] - 0.1
            before[held, END] = np.maximum(before[held, END], after[0, ONSET] - 0.05)
        notes = np.vstack([before, after])
    return notes, 9 * count / chords


def _slip(
    notes: np.ndarray, wrong: float, missed: float, extra: float, chance: np.random.Generator
) -> tuple[np.ndarray, float]:
    def some(share: float) -> np.ndarray:
        return chance.random(len(notes)) < share

    def beside(count: int) -> np.ndarray:
        return chance.choice([-4, -3, -2, -2, -1, -1, -1, 1, 1, 1, 2, 2, 3, 4], count)

    moved, dropped, grazed = some(0.2 * wrong**1.5), some(0.2 * missed), some(0.1 * extra)
    strays = notes[grazed]
    strays[:, PITCH] += beside(len(strays))
    strays[:, END] = strays[:, ONSET] + 0.1
    notes[moved, PITCH] += beside(moved.sum())
    loss = 7 * moved.mean() + 2.5 * dropped.mean() + 3.5 * grazed.mean()
    return np.vstack([notes[~dropped], strays]), float(loss)
