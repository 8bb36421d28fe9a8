"""Opening a music file, by what it holds and not by its name."""

from pathlib import Path

from sideman.music.midi_reader import parse_midi
from sideman.music.piece import Piece
from sideman.storage import first_bytes, read_limited

MAX_MIDI_MB = 32
# A zip archive (.mxl), or XML with or without a byte order mark.
_MUSICXML_OPENINGS = (b"PK\x03\x04", b"<", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


def read_piece(path: Path) -> Piece:
    """Reads MIDI or MusicXML. Raises SidemanError or OSError."""
    if first_bytes(path).lstrip().startswith(_MUSICXML_OPENINGS):
        from sideman.music.musicxml_reader import read_musicxml

        return read_musicxml(path)
    return parse_midi(read_limited(path, MAX_MIDI_MB, "MIDI file"))
