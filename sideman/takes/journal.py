"""The append-only file of a take that is being played: a JSON value a line.

The first line is a header, and the others are `[seconds since the first note, kind, ...]`. Any
line can be read without the others, so a crash costs at most the line that it tore.
"""

import json
import os
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from sideman.errors import SidemanError
from sideman.takes.locks import claim
from sideman.takes.splitter import (
    LONGEST_S,
    BandChord,
    BarLine,
    Echo,
    End,
    Played,
    is_channel_message,
)

FORMAT = 1
SUFFIX = ".journal"

Line = Played | Echo | BarLine | BandChord | End


class Journal:
    """Lines wait in memory until `flush` gets them on to the disk."""

    def __init__(self, path: Path, began_s: float, played_at: datetime) -> None:
        self.path = path
        self.ended = False
        header = {"format": FORMAT, "played_at": played_at.isoformat(timespec="milliseconds")}
        self.unwritten = bytearray(f"{json.dumps(header)}\n".encode())
        self._began_s = began_s
        self._file: BinaryIO | None = None

    def add(self, line: Line) -> None:
        if isinstance(line, Played):
            rest = f'"midi","{line.message.hex()}"'
        elif isinstance(line, Echo):
            rest = f'"echo","{line.message.hex()}"'
        elif isinstance(line, BarLine):
            rest = f'"bar",{line.bpm:.3f},{line.numerator},{line.denominator}'
        elif isinstance(line, BandChord):
            rest = f'"chord",{json.dumps(line.label)}'
        else:
            rest, self.ended = '"end"', True
        self.unwritten += f"[{line.at_s - self._began_s:.6f},{rest}]\n".encode()

    def flush(self, *, durably: bool) -> None:
        """Safe from SIGKILL afterwards, and `durably` from a power cut. After an OSError, the next
        call goes on from the byte at which this one stopped."""
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("xb", buffering=0)
            claim(self._file)
        while self.unwritten:
            del self.unwritten[: self._file.write(self.unwritten)]
        if durably:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()


def read_journal(path: Path) -> tuple[datetime, list[Line]]:
    """When the take was played, and every line that can be read."""
    played_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    lines = []
    with path.open("rb") as file:
        for text in file:
            try:
                value = json.loads(text)
                if not isinstance(value, dict):
                    lines.append(_line(*value))
                elif value["format"] > FORMAT:
                    raise SidemanError("the journal was written by a newer sideman; upgrade")
                else:
                    played_at = datetime.fromisoformat(value["played_at"])
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
                continue
    return played_at, lines


def _line(at_s: float, kind: str, *rest: str) -> Line:
    if not abs(at_s) < 2 * LONGEST_S:
        raise ValueError(at_s)
    match kind, rest:
        case "midi", [text] if is_channel_message(message := bytes.fromhex(text)):
            return Played(at_s, message)
        case "echo", [text]:
            return Echo(at_s, bytes.fromhex(text))
        case "bar", [bpm, top, bottom] if _is_bar(float(bpm), int(top), int(bottom)):
            return BarLine(at_s, float(bpm), int(top), int(bottom))
        case "chord", [str(label)]:
            return BandChord(at_s, label)
        case "end", []:
            return End(at_s)
    raise ValueError(kind)


def _is_bar(bpm: float, numerator: int, denominator: int) -> bool:
    return 8 <= bpm <= 2000 and 0 < numerator < 100 and denominator in (1, 2, 4, 8, 16, 32)
