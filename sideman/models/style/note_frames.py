"""Frames from notes: how often each musical habit shows in a few seconds of playing.

Every strike gets a row of soft counts, and a frame is the mean of the rows in its window. Nothing
needs a tempo or bar lines: rhythm is read from the ratios of neighbouring gaps.
"""

import numpy as np

from sideman.models.style.harmony import harmony
from sideman.models.style.strikes import (
    PITCHES,
    Strikes,
    bins,
    earlier,
    gaps,
    highest,
    lowest,
    pairs,
)
from sideman.models.style.windows import frame_centres, pool
from sideman.music.performance import Performance

_LOG2_SECONDS = (-3.7, -3.0, -2.4, -1.8, -1.2, -0.5, 0.3, 1.0)
# Even, 3:2 and 2:1 swing, and dotted.
_LOG2_RATIOS = (-2.3, -1.58, -1.0, -0.55, 0.0, 0.55, 1.0, 1.58, 2.3)
_SHORTER_OR_LONGER = (-0.9, 0.0, 0.9)
_LEAPS = (-12, -5, -1.5, 0, 1.5, 5, 12)
_LEAP_SIZES = (0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 15, 20)
_PLACES_IN_BEAT = (0, 0.12, 0.25, 0.34, 0.5, 0.66, 0.75, 0.88, 1)


def note_frames(passage: Performance) -> np.ndarray:
    """A row a frame, for a passage of about 15 s that holds a note."""
    strikes = Strikes.of(passage)
    low, top = lowest(strikes.struck), highest(strikes.struck)
    middle = strikes.struck.sum(axis=0) @ PITCHES / strikes.struck.sum()
    close, near = strikes.within(0.3), strikes.within(1.5)
    in_left = low <= middle
    is_bass = in_left & (low <= _least(low, close) + 2) & (low <= _least(low, near) + 9)
    is_tune = (top >= middle) & (top >= -_least(-top, close) - 5)
    columns = [
        *_texture(strikes, low, top, middle),
        *harmony(strikes, is_bass),
        *_rhythm(strikes.time_s),
        *_repetition(strikes, top),
        *_hands(strikes, in_left, is_bass, is_tune, middle),
        _line(strikes, top, is_tune),
        _line(strikes, low, in_left),
        _line(strikes, low, is_bass),
    ]
    rows = np.hstack(columns, dtype=np.float32)
    # The root evens out the spread of common and rare habits.
    return np.sqrt(pool(rows, strikes.time_s, frame_centres(strikes.time_s)))


def _least(values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return np.where(neighbours, values, len(PITCHES)).min(axis=1)


def _texture(strikes: Strikes, low: np.ndarray, top: np.ndarray, middle: float) -> list[np.ndarray]:
    size, voices = strikes.struck.sum(axis=1), strikes.sounding.sum(axis=1)
    strike, pitch = np.nonzero(strikes.sounding)
    stacked = np.diff(strike) == 0
    spacing = np.zeros((len(strikes), 20))
    np.add.at(spacing, (strike[1:][stacked], np.minimum(np.diff(pitch)[stacked], 20) - 1), 1)
    sizes = bins(size, (1, 2, 4))
    both_move = (size > 1) & (earlier(size) > 1)
    motion = np.sign(top - earlier(top)) * np.sign(low - earlier(low))
    return [
        bins(size, range(1, 8)),
        bins(voices, range(1, 8)),
        pairs(sizes, earlier(sizes)),
        bins(top - low, (0, 4, 8, 12, 19, 28, 40, 55)),
        spacing[:, :12],
        spacing[:, 12:].sum(axis=1, keepdims=True),
        bins(low - middle, (-32, -22, -12, -4, 4, 14)),
        bins(top - middle, (-14, -4, 4, 12, 22, 32)),
        bins(motion, (-1, 0, 1)) * both_move[:, None],
        bins(np.log2(np.maximum(strikes.length_s, 0.01) / gaps(strikes.time_s)), (-1.5, 0, 1.5, 3)),
    ]


def _rhythm(time_s: np.ndarray) -> list[np.ndarray]:
    gap = np.log2(gaps(time_s))
    ratio = gap - earlier(gap)
    rough = bins(ratio, _SHORTER_OR_LONGER)
    return [bins(gap, _LOG2_SECONDS), bins(ratio, _LOG2_RATIOS), pairs(rough, earlier(rough))]


def _repetition(strikes: Strikes, top: np.ndarray) -> list[np.ndarray]:
    """Whether the keys, the top note and the rhythm are those of a few strikes ago."""
    struck, gap = strikes.struck, np.log2(gaps(strikes.time_s))
    columns = []
    for steps in (1, 2, 3, 4, 6, 8):
        before = earlier(struck, steps)
        same = [
            (struck & before).sum(axis=1) / (struck | before).sum(axis=1),
            top == earlier(top, steps),
            np.abs(gap - earlier(gap, steps)) < 0.35,
        ]
        columns.append(np.column_stack(same) * (np.arange(len(top)) >= steps)[:, None])
    return columns


def _hands(
    strikes: Strikes, in_left: np.ndarray, is_bass: np.ndarray, is_tune: np.ndarray, middle: float
) -> list[np.ndarray]:
    """How the hands take turns, and where the tune falls between two strikes of the left."""
    time_s = strikes.time_s
    turn = np.eye(4)[2 * in_left + is_tune]
    gap = np.log2(gaps(time_s))
    longer = bins(gap - earlier(gap), _SHORTER_OR_LONGER)
    left_size = (strikes.struck & (middle >= PITCHES)).sum(axis=1)
    columns = [
        pairs(turn, earlier(turn)),
        pairs(turn, longer),
        pairs(np.eye(2)[is_bass.astype(int)], bins(left_size, range(1, 5))) * in_left[:, None],
    ]
    for beats in (in_left, is_bass):
        beat_s = np.append(time_s[beats], time_s[-1] + 1)
        place = np.interp(time_s, beat_s, np.arange(len(beat_s))) % 1
        columns.append(bins(place, _PLACES_IN_BEAT) * is_tune[:, None])
    return columns


def _line(strikes: Strikes, pitch: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The intervals and rhythm of one voice, with zeros at the strikes that it sits out."""
    pitch = pitch[members]
    leap = pitch - earlier(pitch)
    leaps = bins(leap, _LEAPS)
    rows = np.hstack(
        [
            bins(np.abs(leap), _LEAP_SIZES),
            pairs(leaps, earlier(leaps)),
            np.eye(12)[leap % 12],
            *_rhythm(strikes.time_s[members]),
        ]
    )
    line = np.zeros((len(strikes), rows.shape[1]))
    line[members] = rows
    return line
