"""Seeded music to time: tunes that wander over a progression, which no model was trained on."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from scripts.benchmarks.timing import SIDEMAN, run
from sideman.audio.synth import wav_bytes
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap
from sideman.songs import document
from sideman.songs.opening import open_history
from sideman.takes.library import Library
from sideman.takes.take import Take, new_id, sidecar_bytes

BARS, RECORDED_BARS, TAKES = 32, 8, 1000
_SCALE = [12 * octave + step for octave in range(10) for step in (0, 2, 4, 5, 7, 9, 11)]
_CHORDS = ("C", "Dm7", "Em", "Fmaj7", "G7", "Am")
_RHYTHMS = ((1, 1, 1, 1), (1.5, 0.5, 1, 1), (0.5, 0.5, 1, 2), (1, 0.5, 0.5, 0.5, 0.5, 1), (3, 1))


class Inputs:
    """Files of `times` the usual size, and a sideman folder of their own."""

    def __init__(self, folder: Path, times: int) -> None:
        self.times, self.bars, self.folder = times, BARS * times, folder
        self.melody, self.written, self.take = (folder / f"{n}.mid" for n in ("a", "b", "c"))
        self.chart, self.song = folder / "chart.txt", folder / "song.sideman"
        self.sheet = folder / "sheet.musicxml"
        self.recording, self.home = folder / "recording.wav", folder / "home"

    def make(self) -> "Inputs":
        self.folder.mkdir()
        dice, written = Random(self.times), two_hands(self.times, self.bars)
        self.melody.write_bytes(midi_bytes(tune(self.times, self.bars)))
        self.written.write_bytes(midi_bytes(written))
        self.take.write_bytes(midi_bytes(as_played(written)))
        self.recording.write_bytes(wav_bytes(as_played(two_hands(0, RECORDED_BARS * self.times))))
        rows = (" | ".join(dice.choices(_CHORDS, k=4)) for _ in range(self.bars // 4))
        self.chart.write_text("".join(f"| {row} |\n" for row in rows))
        document.save(open_history(self.melody), self.song)
        run(*SIDEMAN, "song", self.song, "-o", self.sheet)
        shelve(Library(self.home / "takes"), TAKES * self.times)
        return self

    def enter(self) -> None:
        """Processes started from now on use this sideman folder."""
        os.environ["SIDEMAN_HOME"] = str(self.home)


def tune(seed: int, bars: int) -> Piece:
    dice, degree, at, notes = Random(seed), 39, 0.0, []
    for _ in range(bars):
        for length in dice.choice(_RHYTHMS):
            degree = min(max(degree + dice.choice((-3, -2, -1, -1, 0, 1, 1, 2, 3)), 35), 46)
            notes.append(Note(at, at + length, _SCALE[degree]))
            at += length
    return Piece((Track("Melody", tuple(notes)),))


def two_hands(seed: int, bars: int) -> Piece:
    dice = Random(seed)
    left = (
        Note(4 * bar + beat, 4 * bar + beat + 1, _SCALE[root + step], 60)
        for bar, root in enumerate(dice.choices(range(21, 27), k=bars))
        for beat, step in enumerate((0, 4, 7, 4))
    )
    return Piece((Track("Piano", tuple(sorted([*tune(seed, bars).pitched_notes, *left]))),))


def as_played(piece: Piece) -> Piece:
    """Unevenly at 120 bpm, with one note in thirty wrong, in a file whose beats are seconds."""
    dice, notes = Random(0), []
    for start, end, pitch, velocity in piece.pitched_notes:
        onset_s, slip = start / 2 + dice.uniform(0, 0.04), dice.random() < 1 / 30
        notes.append(Note(onset_s, end / 2 - 0.03, pitch + slip, velocity + dice.randint(-12, 12)))
    return Piece((Track("Take", tuple(sorted(notes))),), TempoMap.constant(60))


def shelve(library: Library, count: int) -> None:
    """Reviewed takes, ten of each passage."""
    library.folder.mkdir(parents=True)
    content = midi_bytes(as_played(two_hands(0, RECORDED_BARS)))
    for index in range(count):
        when = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=index)
        take = Take(new_id(when), when.isoformat(), 200, 30.0, reviewed=True, style="pop")
        take = take._replace(overall=3.5, rhythm=3.5, expressiveness=3.5, sketch="ab" * 64)
        library.midi_path(take).write_bytes(content)
        sidecar = sidecar_bytes(take._replace(passage=str(index // 10)))
        library.sidecar_path(take.id).write_bytes(sidecar)
