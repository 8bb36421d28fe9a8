"""Keyboard pieces whose bar lines can be trusted, split by artist."""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.models.beat.strikes import is_accompanied
from sideman.music.meter import Meter
from sideman.music.notes import Note
from sideman.music.reading import read_piece

_SOURCES = ("adl", "vgmidi", "openhymnal")
_METERS = (Meter(4, 4), Meter(3, 4), Meter(6, 8))
_LONGEST_BEATS, _PIANOS = 256, range(8)


class Keyboard(NamedTuple):
    notes: tuple[Note, ...]
    meter: Meter
    bpm: float


def load(data: Path) -> tuple[list[Keyboard], list[Keyboard]]:
    """The training and the validation pieces: a third of the artists."""
    with (data / "styles" / "index.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["source"] in _SOURCES]
    splits: tuple[list[Keyboard], list[Keyboard]] = [], []
    for row in rows:
        splits[zlib.crc32(row["artist"].encode()) % 3 == 0].extend(
            _read(data / "styles" / row["file"])
        )
    return splits


def _read(path: Path) -> Iterator[Keyboard]:
    piece = read_piece(path)
    (_, meter), *changes = piece.meters.changes
    end = min([_LONGEST_BEATS, *(start for start, _ in changes)])
    parts = [t.notes for t in piece.tracks if not t.is_drums and (t.program or 0) in _PIANOS]
    notes = sorted({n[::2]: n for part in parts for n in part if n.start < end}.values())
    if meter not in _METERS or len(notes) < 100 or not is_accompanied(notes):
        return
    start, stop, pitch, _ = np.array(notes).T
    sixteenths = np.round(4 * start).astype(int)
    # Many files begin with their pickup, or name the wrong metre. Long, low notes show the bars.
    weight = np.minimum(stop - start, 4) * (pitch <= np.median(pitch))
    by_place = np.bincount(sixteenths % round(4 * meter.length), weight)
    if np.mean(np.abs(4 * start - sixteenths) < 0.2) > 0.9 and by_place[0] > 1.2 * max(
        by_place[1:], default=0
    ):
        yield Keyboard(tuple(notes), meter, piece.tempo.mean_bpm(0, start[-1]))
