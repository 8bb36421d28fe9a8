"""Written music as someone might play it with no click."""

from collections.abc import Sequence

import numpy as np

from sideman.music.notes import Note, Track
from sideman.music.piece import Piece

DRIFT = 0.012


def played(
    notes: Sequence[Note], bpm: float, drift: float, chance: np.random.Generator
) -> tuple[Piece, np.ndarray]:
    """A file at 120 bpm and one velocity, and where each of its notes is written.

    The tempo wanders by `drift` a beat, and fingers by 20 ms.
    """
    beats = np.arange(int(notes[0].start), max(note.end for note in notes) + 2)
    beat_s = 60 / bpm * np.exp(np.cumsum(chance.normal(0, drift, len(beats))))
    times_s = np.interp([note[:2] for note in notes], beats, np.cumsum(beat_s) - beat_s[0])
    times_s += 1 + chance.normal(0, 0.02, (len(notes), 1))
    moved = sorted(
        (Note(2 * a, 2 * b, note.pitch), round(12 * note.start) / 12)
        for (a, b), note in zip(times_s.tolist(), notes, strict=True)
    )
    heard, written = zip(*moved, strict=True)
    return Piece((Track("", heard),)), np.array(written)


def fingered(notes: Sequence[Note], chance: np.random.Generator) -> list[Note]:
    """Keys let go at all sorts of times, and now and then a note missed."""
    looseness = chance.uniform(0, 0.6)
    return [
        note._replace(end=note.start + (note.end - note.start) * chance.lognormal(-0.1, looseness))
        for note in notes
        if chance.random() > 0.03
    ]
