"""Files just under the limits, which nobody would play, and what the commands make of them."""

import struct
from collections.abc import Iterator
from pathlib import Path
from random import Random

from scripts.benchmarks.inputs import tune
from scripts.benchmarks.timing import SIDEMAN, Run, run
from sideman.music.charts.reader import MAX_CHART_MB
from sideman.music.meter import MAX_BARS
from sideman.music.midi_events import MAX_NOTES
from sideman.music.midi_writer import midi_bytes
from sideman.music.musicxml_file import MAX_MUSICXML_MB
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.reading import MAX_MIDI_MB
from sideman.storage import MEGABYTE

_SPARE_BYTES = 100
_NOTE = b"<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
_LYRIC = b"And we sing it down the long road home\n"


def _many_notes() -> bytes:
    dice = Random(0)
    notes = (Note(n / 64, n / 64 + 0.25, dice.randint(36, 96)) for n in range(MAX_NOTES))
    return midi_bytes(Piece((Track("", tuple(notes)),)))


def _controller_moves() -> bytes:
    moves = bytes.fromhex("010140") * ((MAX_MIDI_MB * MEGABYTE - _SPARE_BYTES) // 3)
    track = bytes.fromhex("00903C50 60803C00 00B00100") + moves
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, 96, b"MTrk", len(track)) + track


def _orchestra() -> bytes:
    part = b"<part>" + (b"<measure>" + 4 * _NOTE + b"</measure>") * MAX_BARS + b"</part>"
    parts = part * ((MAX_MUSICXML_MB * MEGABYTE - _SPARE_BYTES) // len(part))
    return b"<score-partwise>" + parts + b"</score-partwise>"


def _lyrics() -> bytes:
    return b"C G\n" + _LYRIC * ((MAX_CHART_MB * MEGABYTE - _SPARE_BYTES) // len(_LYRIC))


def near_limits(folder: Path) -> Iterator[tuple[str, str, Run]]:
    """The input, the command, and what it cost."""
    path = folder / "large"
    for name, make, commands in (
        ("A melody of 4,000 bars", lambda: midi_bytes(tune(0, MAX_BARS)), ["harmonize"]),
        ("1,000,000 notes", _many_notes, ["inspect", "style", "score"]),
        ("32 MB of controller moves", _controller_moves, ["inspect"]),
        ("64 MB of MusicXML", _orchestra, ["inspect"]),
        ("A chart with 1 MB of lyrics", _lyrics, ["chart"]),
    ):
        path.write_bytes(make())
        for command in commands:
            yield name, command, run(*SIDEMAN, command, path, "--json")
