"""Readers of the public data sets behind the alignment and the marks."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.music.keys import NATURALS
from sideman.music.notes import Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.reading import read_piece
from sideman.music.tempo import TempoMap

_VIENNA_TICKS_PER_S = 960
_ACCIDENTALS = {"n": 0, "#": 1, "b": -1, "x": 2, "##": 2, "bb": -2}


class Aligned(NamedTuple):
    """`start` is each played note's place in the score, in quarter notes; NaN for an extra note."""

    name: str
    work: str
    played: Performance
    score: Piece
    start: np.ndarray


class Excerpt(NamedTuple):
    """PercePiano's mean ratings, from 1 to 7."""

    work: str
    played: Performance
    score: Piece | None
    overall: float
    expressiveness: float


class LearnerTake(NamedTuple):
    player: str
    work: str
    played: Performance
    score: Piece
    ratings: tuple[int, ...]


def performance(rows: np.ndarray, pedal_s: np.ndarray | None = None) -> Performance:
    """From rows of onset, end, pitch and velocity, in any order."""
    onset_s, end_s, pitch, velocity = rows[np.argsort(rows[:, 0], kind="stable"), :4].T
    pedal_s = np.empty((0, 2)) if pedal_s is None else pedal_s
    return Performance(onset_s, end_s, pitch.astype(int), velocity.astype(int), pedal_s)


def rows_of(played: Performance) -> np.ndarray:
    return np.column_stack([played.onset_s, played.end_s, played.pitch, played.velocity])


def score_of(notes: list[Note], bpm: float = 100) -> Piece:
    return Piece((Track("Piano", tuple(sorted(notes))),), TempoMap.constant(bpm))


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def asap(data: Path) -> Iterator[Aligned]:
    for folder in sorted((data / "asap").rglob("parangonada_data")):
        part = _table(folder / "part.csv")
        first = min(float(row["onset_quarter"]) for row in part)
        notes = {
            row["id"]: Note(
                start := float(row["onset_quarter"]) - first,
                start + max(float(row["duration_quarter"]), 0.05),
                int(row["pitch"]),
            )
            for row in part
        }
        pairs = [row for row in _table(folder / "align.csv") if row["matchtype"] == "0"]
        place = {row["ppartid"]: notes[row["partid"]].start for row in pairs}
        rows = [
            (
                onset_s := float(row["onset_sec"]),
                onset_s + float(row["duration_sec"]),
                int(row["pitch"]),
                int(row["velocity"]),
                place.get(row["id"], np.nan),
            )
            for row in _table(folder / "ppart.csv")
        ]
        name = str(folder.parent.relative_to(data)).removesuffix("_note_alignments")
        yield aligned(name, name.rpartition("/")[0], rows, list(notes.values()))


def vienna(data: Path) -> Iterator[Aligned]:
    written = re.compile(r"snote\([^,]+,\[(\w),([^\]]+)\],(\d),(?:[^,]+,){3}([-\d.]+),([-\d.]+),")
    played = re.compile(r"-note\([^,]+,(\d+),(\d+),(\d+),(\d+)")
    for path in sorted((data / "vienna4x22" / "match").glob("*.match")):
        notes, rows = [], []
        for line in path.read_text(encoding="utf-8").splitlines():
            start = np.nan
            if found := written.match(line):
                pitch = 12 * (int(found[3]) + 1) + NATURALS[found[1]] + _ACCIDENTALS[found[2]]
                # Pickups count from below zero.
                start, end = float(found[4]) + 12, float(found[5]) + 12
                notes.append(Note(start, max(end, start + 0.05), pitch))
            if found := played.search(line):
                pitch, on, off, velocity = map(int, found.groups())
                times = on / _VIENNA_TICKS_PER_S, off / _VIENNA_TICKS_PER_S
                rows.append((*times, pitch, velocity, start))
        yield aligned(f"vienna4x22/midi/{path.stem}", path.stem.rpartition("_")[0], rows, notes)


def aligned(name: str, work: str, rows: list[tuple], notes: list[Note]) -> Aligned:
    table = np.array(sorted(rows, key=lambda row: row[0]))
    return Aligned(name, work, performance(table), score_of(notes), table[:, 4])


def percepiano(data: Path) -> Iterator[Excerpt]:
    folder = data / "percepiano"
    labels = json.loads(next((folder / "labels").glob("*mean*.json")).read_text(encoding="utf-8"))
    midi = folder / "virtuoso" / "data"
    scores = {path.stem: path for path in (midi / "score_midi").glob("*.mid")}
    for path in sorted((midi / "all_2rounds").glob("*.mid")):
        name = path.stem.strip()
        if scales := labels.get(name):
            segment, _, number = name.rsplit("_", 2)
            score = scores.get(f"{segment}_Score_{number}")
            yield Excerpt(
                re.match(r"[^_]+_[^_]+(_mv\d)?", name)[0],
                Performance.of(read_piece(path)),
                read_piece(score) if score else None,
                7 * scales[18],
                7 * (scales[12] + scales[14] + scales[17]) / 3,
            )


def learners(data: Path) -> Iterator[LearnerTake]:
    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    folder = data / "learner-takes"
    files = {letters(path.stem): path for path in folder.rglob("*.m[ix][dl]")}
    scores = {name: read_piece(path) for name, path in files.items() if path.suffix == ".mxl"}
    for row in _table(folder / "evaluation_data_anonymous.csv"):
        work = letters(row["Piece_name"])
        if path := files.get(f"{work}{int(row['Recording_number']):02}"):
            ratings = tuple(int(row[f"Instructor{number}_rating"]) for number in (1, 2, 3, 4))
            played = Performance.of(read_piece(path))
            yield LearnerTake(row["Player_id"], work, played, scores[work], ratings)


def pop909(data: Path, songs: int) -> Iterator[Aligned]:
    """The tune over the accompaniment's notes on the beat: a texture like a beginner's piece."""
    # Songs whose number ends in 1 are kept for testing the chord models.
    folders = [path for path in sorted((data / "pop909").glob("*/[0-9]*")) if path.name[-1] != "1"]
    for folder in folders[:songs]:
        piece = read_piece(folder / f"{folder.name}.mid")
        beats_s = np.loadtxt(folder / "beat_midi.txt")[:, 0]
        parts = {track.name: np.array(track.notes) for track in piece.tracks}
        rows = np.vstack([parts["MELODY"], parts["PIANO"]])
        rows[:, :2] = piece.tempo.seconds_at(rows[:, :2])
        start, end = np.round(4 * np.interp(rows[:, :2], beats_s, np.arange(len(beats_s)))).T / 4
        kept = (np.arange(len(rows)) < len(parts["MELODY"])) | (start % 1 == 0)
        kept &= (rows[:, 0] > beats_s[0]) & (rows[:, 0] < beats_s[-1])
        table = np.column_stack([rows, start, np.maximum(end, start + 0.25)])[kept]
        table = table[np.unique(table[:, [4, 2]], axis=0, return_index=True)[1]]
        notes = [Note(start, end, int(pitch)) for _, _, pitch, _, start, end in table]
        yield aligned(f"pop909/{folder.name}", folder.name, table[:, :5].tolist(), notes)
