"""Tagging a performance, or a file of notes or of sound."""

from pathlib import Path

from sideman.audio.decoding import is_audio
from sideman.models.style.passages import note_passages, pianos
from sideman.models.style.taggers import Tagger, load_tagger
from sideman.models.style.verdict import Tag, judge
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.reading import read_piece


def tag(performance: Performance, tagger: Tagger | None = None) -> Tag:
    return judge(note_passages(performance), tagger or load_tagger())


def tag_file(path: Path) -> Tag:
    """Takes MIDI, MusicXML or audio. Raises SidemanError or OSError."""
    if not is_audio(path):
        return tag(keyboard_part(read_piece(path)))
    from sideman.models.style.audio_frames import audio_passages

    return judge(audio_passages(path), load_tagger("audio"))


def keyboard_part(piece: Piece) -> Performance:
    """The models know keyboard music, so a band is judged by its pianist, if that is a big part."""
    piano = pianos(piece)
    return Performance.of(piano if 3 * _count(piano) >= _count(piece) else piece)


def _count(piece: Piece) -> int:
    return sum(len(track.notes) for track in piece.tracks if not track.is_drums)
