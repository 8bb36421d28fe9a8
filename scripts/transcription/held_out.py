"""Recordings to measure on: pieces, and a piano, that training never used.

FluidSynth plays the opening of each performance, with some notes made wrong and some left out.
"""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from scripts.rating import corpora
from scripts.transcription import pianos, pieces, rooms
from sideman.models.transcription import Heard
from sideman.models.transcription.spectrogram import KEYS, LOWEST_KEY, RATE_HZ
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.reading import read_piece
from sideman.music.touch import pedal_lifts_s
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference

SETS = {
    "validation": (pianos.VALIDATION_FONT, pieces.VALIDATION_COMPOSERS),
    "test": (pianos.TEST_FONT, pieces.TEST_COMPOSERS),
}
_LENGTH_S, _EACH = 30, 12
_WRONG, _LEFT_OUT = 0.05, 0.02


class Recording(NamedTuple):
    """`played` is the truth, with notes ending when their sound does. `planted` marks the wrong
    notes that we made, and `own_slip` the pianist's. `left_out` has rows of onset and pitch."""

    kind: str
    path: Path
    score: Piece
    played: Performance
    planted: np.ndarray
    own_slip: np.ndarray
    left_out: np.ndarray

    @property
    def dry_path(self) -> Path:
        return self.path.with_stem(f"{self.path.stem}-dry")


def recordings(name: str, data: Path, fonts: Path, work: Path) -> list[Recording]:
    """Rendered into `work` the first time."""
    if not (index := work / f"{name}.pickle").exists():
        font, composers = SETS[name]
        rng = np.random.default_rng(len(name))
        works = {
            item.work: item for item in corpora.asap(data) if item.name.split("/")[1] in composers
        }
        concert = [
            (replace(item.played, pedal_s=_pedal_s(data / f"{item.name}.mid")), item.score)
            for item in works.values()
        ]
        learners = [(take.played, take.score) for take in corpora.learners(data)]
        chosen = {
            "concert": concert[:: max(1, len(concert) // _EACH)],
            "learner": learners[name == "test" :: 4],
        }
        made = [
            _record(kind, work / f"{name}-{kind}-{number}.wav", *pair, fonts / font, rng)
            for kind, pairs in chosen.items()
            for number, pair in enumerate(pairs[:_EACH])
        ]
        index.write_bytes(pickle.dumps(made))
    return pickle.loads(index.read_bytes())


def _pedal_s(midi: Path) -> np.ndarray:
    return Performance.of(read_piece(midi)).pedal_s


def _record(
    kind: str, path: Path, played: Performance, score: Piece, font: Path, rng: np.random.Generator
) -> Recording:
    rows = corpora.rows_of(replace(played, end_s=pedal_lifts_s(played, played.end_s)))
    rows[:, :2] += 0.5 - rows[0, 0]
    rows = rows[rows[:, 0] < _LENGTH_S].clip(0, (_LENGTH_S, _LENGTH_S + 1, 127, 127))
    right = compare(corpora.performance(rows), Reference.of(score)).alignment.correct
    fate = np.where(right, rng.random(len(rows)), 0.5)
    planted, kept = fate < _WRONG, fate < 1 - _LEFT_OUT
    rows[planted, 2] += rng.choice([-2, -1, 1, 2], planted.sum())
    rows[:, 2] = rows[:, 2].clip(LOWEST_KEY, LOWEST_KEY + KEYS - 1)
    truth = Heard(np.column_stack([rows, kept]))
    dry = pianos.fluidsynth(truth.piece(), font)[: (_LENGTH_S + 2) * RATE_HZ]
    speed = 2 ** (rng.uniform(-40, 40) / 1200)
    dry = soxr.resample(dry, RATE_HZ * speed, RATE_HZ)
    rows[:, :2] /= speed
    played = Heard(np.column_stack([rows, kept])).notes
    made = Recording(kind, path, score, played, planted[kept], ~right[kept], rows[~kept][:, [0, 2]])
    soundfile.write(made.path, rooms.recorded(dry, rng), RATE_HZ, "PCM_24")
    soundfile.write(made.dry_path, 0.9 * dry / abs(dry).max(), RATE_HZ, "PCM_24")
    return made
