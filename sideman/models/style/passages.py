"""Cutting a performance into passages, and knowing those that no style can be read from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sideman.models.style.note_frames import note_frames
from sideman.models.style.strikes import Strikes
from sideman.models.style.windows import PASSAGE_S
from sideman.music.performance import Performance
from sideman.music.piece import Piece

SHORT = "too short"
BARE = "a bare melody"
MIN_NOTES = 20
MIN_LENGTH_S = 5.0
_GENERAL_MIDI_PIANOS = range(8)


class Passage(NamedTuple):
    """It has either frames or a flaw, which says why it can't be judged."""

    start_s: float
    end_s: float
    frames: np.ndarray | None
    flaw: str | None


def pianos(piece: Piece) -> Piece:
    return replace(
        piece, tracks=tuple(t for t in piece.tracks if (t.program or 0) in _GENERAL_MIDI_PIANOS)
    )


def excerpt(performance: Performance, start_s: float, end_s: float) -> Performance:
    """The notes that begin from `start_s` and before `end_s`."""
    notes = slice(*np.searchsorted(performance.onset_s, [start_s, end_s]))
    return Performance(
        performance.onset_s[notes],
        performance.end_s[notes],
        performance.pitch[notes],
        performance.velocity[notes],
    )


def note_passages(performance: Performance) -> Iterator[Passage]:
    """Equal parts of about 15 s, without the silent ones."""
    if not len(performance):
        return
    first_s = performance.onset_s[0]
    span_s = performance.onset_s[-1] - first_s + 0.001
    length_s = span_s / max(1, round(span_s / PASSAGE_S))
    for index in np.unique((performance.onset_s - first_s) // length_s):
        start_s = float(first_s + index * length_s)
        end_s = float(start_s + length_s)
        notes = excerpt(performance, start_s, end_s)
        flaw = find_flaw(notes)
        yield Passage(start_s, end_s, None if flaw else note_frames(notes), flaw)


def find_flaw(passage: Performance) -> str | None:
    if len(passage) < MIN_NOTES or np.ptp(passage.onset_s) < MIN_LENGTH_S:
        return SHORT
    # Broken chords also come a note at a time, but they cover more of the keyboard than a tune.
    low, high = np.percentile(passage.pitch, [5, 95])
    if high - low < 22 and np.mean(Strikes.of(passage).sounding.sum(axis=1) > 1) < 0.15:
        return BARE
    return None
