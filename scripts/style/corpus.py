"""The labelled and unlabelled pieces, and the folds that each hold a whole source out."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sideman.errors import SidemanError
from sideman.models.style.passages import MIN_NOTES, pianos
from sideman.music.performance import Performance
from sideman.music.reading import read_piece

STYLES = ("pop", "jazz", "classical", "ragtime", "hymn")
FOLDS = ("mckenzie", "asap", "joplin", "chorales", "openhymnal")


@dataclass(frozen=True)
class Entry:
    """`style` is None for a piece that only pre-trains. `fold` names the fold that holds it out."""

    name: str
    source: str
    style: str | None
    fold: str | None
    performance: Performance


def read_corpus(data: Path) -> list[Entry]:
    entries = []
    for path, source, style, fold in _listing(data):
        try:
            performance = Performance.of(pianos(read_piece(path)))
        except SidemanError as error:
            print(f"skipped {path}: {error}")
            continue
        if len(performance) >= MIN_NOTES:
            entries.append(Entry(path.name, source, style, fold, performance))
    return entries


def _listing(data: Path) -> Iterator[tuple[Path, str, str | None, str | None]]:
    with (data / "styles/index.csv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["file"])
    for row in rows:
        source, style = row["source"], row["style"]
        fold = source if source in FOLDS else None
        if style == "pop":
            fold = FOLDS[zlib.crc32(row["artist"].encode()) % len(FOLDS)]
        # Nottingham is under the GPL.
        if source != "nottingham":
            yield data / "styles" / row["file"], source, style if style in STYLES else None, fold
    # The songs whose number ends in 1 are the chord model's test set.
    songs = [p for p in sorted(data.glob("pop909/POP909/*/???.mid")) if not p.stem.endswith("1")]
    for path in songs[::3]:
        yield path, "pop909", "pop", None
    for path in sorted(data.glob("vienna4x22/**/*_p0[1-4].mid")):
        yield path, "vienna4x22", "classical", None
