"""Render training clips, and keep their spectrograms and notes: a file for each ten minutes.

python -m scripts.transcription.render DATA PIANOS WORK --hours 24

PIANOS holds the instruments that pianos.py names. Files already in WORK are kept.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr

from scripts.transcription import pieces, rooms
from scripts.transcription.pianos import TONE, VELOCITIES, Piano, any_piano
from sideman.models.transcription.spectrogram import (
    FRAME_S,
    HOP,
    KEYS,
    LOWEST_KEY,
    RATE_HZ,
    spectra,
    spectrogram,
)
from sideman.music.performance import Performance
from sideman.music.touch import pedal_lifts_s

CLIP_FRAMES, CLIPS = 512, 50
CLIP_S = CLIP_FRAMES * FRAME_S
_QUIET_S = 0.5


def excerpt(music: list[Performance], rng: np.random.Generator) -> np.ndarray:
    """Rows of onset, end of the sound, pitch and velocity."""
    if rng.random() < 0.15:
        notes = pieces.random_notes(CLIP_S, rng)
    else:
        played = music[rng.integers(len(music))]
        end_s = pedal_lifts_s(played, played.end_s) if rng.random() < 0.7 else played.end_s
        notes = np.column_stack([played.onset_s, end_s, played.pitch, played.velocity])
        notes = notes[rng.integers(max(1, len(notes) - 60)) :]
        notes[:, :2] = (notes[:, :2] - notes[0, 0]) * np.exp(rng.uniform(-0.25, 0.35))
        notes[:, 2] += rng.integers(-7, 8)
        # A network that has heard only right notes would put wrong ones right.
        notes[:, 2] += rng.choice([-2, -1, 1, 2], len(notes)) * (rng.random(len(notes)) < 0.03)
    notes[:, :2] += _QUIET_S
    notes[:, 3] = np.clip(notes[:, 3], 12, 127)
    key = notes[:, 2] - LOWEST_KEY
    notes = notes[(notes[:, 0] < CLIP_S - _QUIET_S) & (key >= 0) & (key < KEYS)]
    notes = notes[np.lexsort((notes[:, 0], notes[:, 2]))]
    notes = notes[
        np.append((np.diff(notes[:, 2]) > 0) | (np.diff(notes[:, 0]) > 0.05), True)[: len(notes)]
    ]
    again_s = np.where(np.diff(notes[:, 2]) == 0, notes[1:, 0], np.inf)
    notes[:, 1] = np.clip(notes[:, 1], notes[:, 0] + 0.04, notes[:, 0] + 0.85 * TONE / RATE_HZ)
    notes[:-1, 1] = np.minimum(notes[:-1, 1], again_s)
    return notes


def play(notes: np.ndarray, piano: Piano, rng: np.random.Generator) -> np.ndarray:
    sound = np.zeros(CLIP_FRAMES * HOP + TONE, np.float32)
    release = np.exp(-np.arange(0, 7, 1 / (RATE_HZ * rng.uniform(0.015, 0.09)), dtype=np.float32))
    curve = rng.uniform(1.2, 2.2)
    for onset_s, end_s, pitch, velocity in notes.tolist():
        touch = np.abs(np.subtract(VELOCITIES, velocity + rng.normal(0, 8))).argmin()
        at, held = round(onset_s * RATE_HZ), round((end_s - onset_s) * RATE_HZ)
        tone = piano(int(pitch), int(touch))[: held + len(release)] * (velocity / 64) ** curve
        tone[held:] *= release[: len(tone) - held]
        # A string that is still moving is struck at any point of its swing.
        sound[at : at + len(tone)] += tone * rng.choice([-1, 1]).item()
    return sound


def clips(
    music: list[Performance], folder: Path, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    piano = any_piano(folder, rng)
    for _ in range(CLIPS):
        notes, cents = excerpt(music, rng), rng.uniform(-45, 45)
        speed = 2 ** (cents / 1200)
        sound = soxr.resample(play(notes, piano, rng), RATE_HZ * speed, RATE_HZ, "LQ")
        notes[:, :2] /= speed
        if rng.random() < 0.03 or not len(notes):
            notes, sound = notes[:0], rooms.noise(len(sound), rng)
        sound = rooms.recorded(sound[: CLIP_FRAMES * HOP], rng)
        # A file may begin on its first note.
        if rng.random() < 0.3:
            sound[: round(RATE_HZ * _QUIET_S * rng.uniform(0.5, 0.97))] = 0
        yield spectrogram(spectra(sound), cents + rng.normal(0, 4))[0], notes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pianos", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--hours", type=float, default=24)
    args = parser.parse_args()
    music = pieces.for_training(args.data)
    args.work.mkdir(parents=True, exist_ok=True)
    for seed in range(round(6 * args.hours)):
        if (path := args.work / f"clips-{seed:03}.npz").exists():
            continue
        rows, notes = zip(*clips(music, args.pianos, np.random.default_rng(seed)), strict=True)
        for number, clip in enumerate(notes):
            clip[:, :2] += number * CLIP_S
        np.savez(draft := args.work / "draft.npz", rows=np.vstack(rows), notes=np.vstack(notes))
        draft.replace(path)


if __name__ == "__main__":
    main()
