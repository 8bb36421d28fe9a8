"""Measure the voice's path on folk tunes sung by a made-up singer, and how it is told from a piano.

python -m scripts.transcription.evaluate_singing DATA PIANOS [--seed 1]

Settings were chosen with seed 0. An onset counts within 100 ms, since a slide has no one moment.
"""

import argparse
from pathlib import Path

import numpy as np
from mir_eval.transcription import precision_recall_f1_overlap
from mir_eval.util import midi_to_hz

from scripts.rating.corpora import rows_of
from scripts.transcription import pianos, rooms
from scripts.transcription.singers import sing
from sideman.models.transcription import Heard
from sideman.models.transcription.piano import hear_piano
from sideman.models.transcription.singing import hear_voice, is_voice
from sideman.music.melody import top_line
from sideman.music.reading import read_piece

_TUNES, _NOTES = 20, 32


def tune(path: Path, rng: np.random.Generator) -> np.ndarray:
    rows = np.array(top_line(read_piece(path).pitched_notes)[:_NOTES], dtype=float)
    usual = np.median(np.diff(rows[:, 0]))
    rows[:, :2] = 0.4 + (rows[:, :2] - rows[0, 0]) / usual * rng.uniform(0.25, 0.5)
    rows[:, 2] += rng.integers(48, 70) - round(rows[:, 2].mean())
    return rows


def f1(true: np.ndarray, heard: Heard) -> float:
    sides = [p for r in (true, rows_of(heard.notes)) for p in (r[:, :2], midi_to_hz(r[:, 2]))]
    return precision_recall_f1_overlap(*sides, onset_tolerance=0.1, offset_ratio=None)[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pianos"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, results = np.random.default_rng(args.seed), []
    for path in rng.permutation(sorted((args.data / "nottingham").rglob("melody/*.mid")))[:_TUNES]:
        rows = tune(path, rng)
        sung = [rooms.recorded(sing(rows, rng), rng)]
        piece = Heard(np.column_stack([rows, np.ones(len(rows))])).piece()
        played = rooms.recorded(pianos.fluidsynth(piece, args.pianos / pianos.VALIDATION_FONT), rng)
        scores = f1(rows, hear_voice(sung)), f1(rows, hear_piano(sung))
        results.append((*scores, is_voice(sung), is_voice([played])))
    names = ("F1", "F1 by the piano's path", "voices known", "pianos taken for voices")
    for name, value in zip(names, np.mean(results, axis=0), strict=True):
        print(f"{name}: {value:.3f}")


if __name__ == "__main__":
    main()
