"""The Open Hymnal's four-part settings, rule-labelled: the soprano, and the chords under it.

They are the only songs here in the plain tonic-and-dominant style of traditional tunes, and nearly
the only ones in triple time.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scripts.chords.corpora.lead_sheet import LeadSheet, key_of
from sideman.models.chords.roll import Grid
from sideman.models.chords.viterbi import best_path
from sideman.music.chords import QUALITIES, Chord, ChordSpan, merged
from sideman.music.melody import Melody, top_line
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.reading import read_piece

_CHORDS = [Chord(root, QUALITIES[name]) for name in ("maj", "min", "7") for root in range(12)]
_TONES = np.array([np.isin(range(12), list(chord.pitch_classes)) for chord in _CHORDS])
_TEMPLATES = np.where(_TONES, 1 - 0.08 * (_TONES.sum(1, keepdims=True) - 3), -1.0)
# A lead sheet passes over a hymn's passing chords. These are the costs of a change, in notes.
_ON_THE_BAR, _MID_BAR, _OFF_BEAT = 0.5, 2.5, 5.0


def read(data: Path) -> Iterator[LeadSheet]:
    for path in sorted(data.glob("styles/openhymnal/hymn/*.mid")):
        piece = read_piece(path)
        meter = piece.meters.main(piece.end)
        meter = Meter(3, 4) if meter == Meter(6, 4) else meter
        if len({meter for _, meter in piece.meters.changes}) > 1 or meter.length > 6:
            continue
        notes = [
            Note(round(4 * n.start) / 4, round(4 * n.end) / 4, n.pitch) for n in piece.pitched_notes
        ]
        # The files begin with their pickup at tick 0. Long notes tend to fall on downbeats.
        weights = [(n.start, (n.end - n.start) ** 2) for n in notes]
        delay = max(
            np.arange(0, meter.length, 0.5).tolist(),
            key=lambda by: sum(w for at, w in weights if (at + by) % meter.length == 0),
        )
        notes = [Note(a + delay, b + delay, pitch) for a, b, pitch, _ in notes if b > a]
        soprano = max(piece.tracks, key=lambda track: np.mean([n.pitch for n in track.notes]))
        tune = [
            Note(round(4 * a) / 4 + delay, round(4 * b) / 4 + delay, p)
            for a, b, p, _ in soprano.notes
        ]
        melody = Melody(top_line(tune), piece.tempo, MeterMap.constant(meter))
        chords = _chords(notes, Grid.of(melody.bars))
        yield LeadSheet("hymns", path.stem, path.stem, melody, chords, key_of(tune, chords))


def _chords(notes: list[Note], grid: Grid) -> tuple[ChordSpan, ...]:
    chroma = np.zeros((len(grid), 12))
    for start, end, pitch, _ in notes:
        overlap = np.minimum(grid.edges[1:], end) - np.maximum(grid.edges[:-1], start)
        chroma[:, pitch % 12] += np.maximum(overlap, 0)
    middle = np.where(grid.count == 3, grid.place == 2, 2 * grid.place == grid.count)
    costs = np.where(grid.place == 0, _ON_THE_BAR, np.where(middle, _MID_BAR, _OFF_BEAT))
    spans = zip(grid.edges, grid.edges[1:], best_path(chroma @ _TEMPLATES.T, -costs), strict=False)
    return merged(ChordSpan(float(a), float(b), _CHORDS[index]) for a, b, index in spans)
