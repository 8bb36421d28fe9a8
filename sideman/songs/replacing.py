"""Writing over a file without losing work: neither the song in it, nor what a song began as."""

from dataclasses import replace
from pathlib import Path

from sideman.errors import SidemanError
from sideman.songs import document
from sideman.songs.history import History
from sideman.songs.song import Song
from sideman.suffixes import SCORE_SUFFIXES

# The name of the band's keyboard track in MIDI, and a lead sheet's credit.
_MARKS_OF_AN_EXPORT = (b"\xff\x03\x06Chords", b"<software>sideman</software>")


def made_from(song: Song, *paths: Path | None) -> Song:
    """The song will know these files again, wherever they are moved."""
    digests = (_digest(path) for path in paths if path and path.is_file())
    return replace(song, sources=(*song.sources, *digests))


def refuse_to_replace_source(path: Path, history: History, opened: Path) -> None:
    """`opened` is the file that the song was read from."""
    if not path.is_file():
        return
    songs = [history.song, *(step.song for step in (*history.past, *history.future))]
    if _digest(path) in {digest for song in songs for digest in song.sources}:
        raise SidemanError(f"the song was made from {path.name}, so name another output")
    # The melody may have been saved again since, and a song file of version 1 names no source.
    if (
        opened.suffix.lower() == document.SUFFIX
        and path.suffix.lower() in SCORE_SUFFIXES
        and path.parent.resolve() == opened.parent.resolve()
        and path.stem in {opened.stem, *(song.title for song in songs)}
        and not any(map(path.read_bytes().__contains__, _MARKS_OF_AN_EXPORT))
    ):
        raise SidemanError(f"{path.name} looks like the song's own melody, so name another output")


def in_place_of(path: Path, history: History) -> tuple[History, bool]:
    """What to save at `path`, and whether another song is there, which one undo will bring back."""
    if not document.holds_song(path):
        return history, False
    try:
        old = document.load(path)
    except SidemanError as error:
        raise SidemanError(f"{path.name} won't be overwritten, as {error}") from error
    return old.after(f"replace with {history.song.title}", history.song), old.song != history.song


def _digest(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
