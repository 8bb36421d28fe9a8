"""The songs that the chord models learn from: no test songs, and a validation split."""

import pickle
import re
import zipfile
import zlib
from collections.abc import Iterable
from itertools import groupby, pairwise
from pathlib import Path
from xml.etree import ElementTree

from scripts.chords.corpora import chord_melody, cocopops, hymns, pop909
from scripts.chords.corpora.lead_sheet import LeadSheet

_PHRASE = 9
_SAME_TUNE = 0.15


def is_validation(song: LeadSheet) -> bool:
    return zlib.crc32(song.group.encode()) % 10 == 0


def load(data: Path) -> tuple[list[LeadSheet], list[LeadSheet]]:
    """The training and the validation songs. The parsed songs are kept in the data folder."""
    parsed = data / "lead-sheets.pickle"
    if not parsed.exists():
        old = _not_in_openewld(data, [*chord_melody.read(data), *hymns.read(data)])
        parsed.write_bytes(pickle.dumps([*pop909.read(data), *cocopops.read(data), *old]))
    songs = pickle.loads(parsed.read_bytes())
    return [s for s in songs if not is_validation(s)], [s for s in songs if is_validation(s)]


def _not_in_openewld(data: Path, songs: list[LeadSheet]) -> list[LeadSheet]:
    """OpenEWLD is for testing, and has some of the same tunes: drop those, by title or notes."""
    titles, tunes = set(), []
    for path in (data / "openewld").rglob("*.mxl"):
        with zipfile.ZipFile(path) as archive:
            score = max(archive.infolist(), key=lambda member: member.file_size)
            notes = ElementTree.fromstring(archive.read(score)).iter("note")
        titles.add(_title(path.stem))
        tunes.append(_phrases(filter(None, map(chord_melody.written_pitch, notes))))
    kept = []
    for song in songs:
        own = _phrases(note.pitch for note in song.melody.notes)
        shared = max(len(own & tune) / max(1, min(len(own), len(tune))) for tune in tunes)
        if _title(song.name) not in titles and shared < _SAME_TUNE:
            kept.append(song)
    return kept


def _title(name: str) -> str:
    words = re.findall(r"[a-z]+", name.lower().replace("'", ""))
    return "".join(word for word in words if word not in ("a", "the", "of", "in", "and"))


def _phrases(pitches: Iterable[int]) -> set[tuple[int, ...]]:
    steps = [b - a for a, b in pairwise(pitch for pitch, _ in groupby(pitches))]
    return {tuple(steps[at : at + _PHRASE]) for at in range(len(steps) - _PHRASE)}
