"""Easy pieces, well played: Open Hymnal's tunes over a plain left hand, performed by rule.

No data set has good performances of the music that beginners play, with its long notes and slow
pulse. Without some, the network takes every long note for a hesitation.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from scripts.rating.corpora import Aligned, aligned
from sideman.music.meter import Bar
from sideman.music.notes import Note
from sideman.music.reading import read_piece


def primer(data: Path, chance: np.random.Generator, versions: int = 4) -> Iterator[Aligned]:
    for path in sorted((data / "styles" / "openhymnal").rglob("*.mid")):
        piece = read_piece(path)
        notes = [
            Note(round(12 * start) / 12, round(12 * end) / 12, pitch)
            for start, end, pitch, _ in piece.pitched_notes[:400]
        ]
        tune = list({note.start: note for note in sorted(notes, key=_rising)}.values())
        tune = [a._replace(end=b.start) for a, b in pairwise(tune) if a.pitch > 59]
        for _ in range(versions * (len(tune) > 30)):
            left = _left_hand(notes, piece.meters.bars(tune[-1].end), chance.integers(4))
            yield aligned(path.stem, path.stem, _performed(tune, left, chance), tune + left)


def _rising(note: Note) -> tuple[float, int]:
    return note.start, note.pitch


def _left_hand(notes: list[Note], bars: list[Bar], figure: int) -> list[Note]:
    """A chord a bar, a chord on each beat, bass and chords, or a broken chord."""
    left = []
    for bar in bars:
        under = {48 + note.pitch % 12 for note in notes if note.start <= bar.start < note.end}
        chord = sorted(under)[:3]
        edges = [*(bar.pulses if figure else [bar.start]), bar.end]
        for beat in range((len(edges) - 1) * bool(chord)):
            choices = (chord, chord, chord[1:] if beat else chord[:1], [chord[beat % len(chord)]])
            left += [Note(edges[beat], edges[beat + 1], pitch) for pitch in choices[figure]]
    return left


def _performed(tune: list[Note], left: list[Note], chance: np.random.Generator) -> list[tuple]:
    start, end, pitch, _ = np.array(tune + left).T
    sings = np.arange(len(start)) < len(tune)
    beat_s, phrase = chance.uniform(0.3, 0.75), chance.choice([12, 16, 24, 32])
    places, place = np.unique(start, return_inverse=True)
    human_s = chance.normal(0, chance.uniform(0.003, 0.015), len(places))[place]
    onset_s = beat_s * start + human_s + chance.normal(0, 0.007, len(start))
    held = np.where(sings, chance.uniform(0.85, 1.05), chance.uniform(0.45, 1))
    velocity = 50 + chance.uniform(10, 24) * sings + chance.normal(0, 3.5, len(start))
    velocity += chance.uniform(6, 15) * np.sin(2 * np.pi * start / phrase + chance.uniform(0, 7))
    velocity += 0.5 * sings * (pitch - pitch[sings].mean())
    return list(
        zip(onset_s, onset_s + held * beat_s * (end - start), pitch, velocity, start, strict=True)
    )
