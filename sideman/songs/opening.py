"""Any file as a song: a song file, a typed chart, a lead sheet, or a melody to harmonise.

The models are imported only for the files that need them.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from sideman.audio.decoding import is_audio
from sideman.errors import SidemanError
from sideman.music.analysis import key_of
from sideman.music.charts.chart import Chart
from sideman.music.charts.reader import load_chart
from sideman.music.melody import choose_track
from sideman.music.piece import Piece
from sideman.music.reading import read_piece
from sideman.music.sections import Section, sections_from
from sideman.music.tempo import TempoMap
from sideman.songs import document
from sideman.songs.history import History
from sideman.songs.repeats import first_of_each
from sideman.songs.replacing import made_from
from sideman.songs.song import Song
from sideman.songs.spans import on_bar_lines, shifted, with_silence, within
from sideman.storage import first_bytes
from sideman.suffixes import SCORE_SUFFIXES

if TYPE_CHECKING:
    from sideman.models.transcription import Progress, Source

Kind = Literal["song", "chart", "music"]

_MUSIC_OPENINGS = (b"MThd", b"RIFF", b"PK\x03\x04", b"<?xml")


def kind_of(path: Path) -> Kind:
    """By the file's first bytes, else by its name, so that a broken file gets the right error."""
    if document.holds_song(path) or path.suffix.lower() == document.SUFFIX:
        return "song"
    if (
        first_bytes(path).startswith(_MUSIC_OPENINGS)
        or path.suffix.lower() in SCORE_SUFFIXES
        or is_audio(path)
    ):
        return "music"
    return "chart"


def read_music(path: Path, source: Source | None = None, progress: Progress | None = None) -> Piece:
    """A MIDI or MusicXML file, or the notes heard in a recording."""
    if is_audio(path):
        from sideman.models.transcription import transcribe

        return transcribe(path, source, progress).piece()
    if document.holds_song(path):
        raise SidemanError(
            "this is a song file; `sideman song FILE regenerate` gives it other chords"
        )
    try:
        return read_piece(path)
    except SidemanError as error:
        if not _holds_chart(path):
            raise
        raise SidemanError(
            "this is a chord chart; `sideman chart FILE` plays it, "
            "and `sideman harmonize MELODY --chords FILE` puts it under a tune"
        ) from error


def _holds_chart(path: Path) -> bool:
    with suppress(SidemanError):
        return kind_of(path) == "chart" and path.is_file() and bool(load_chart(path))
    return False


def open_history(path: Path, progress: Progress | None = None) -> History:
    """A song file with its undo steps; any other file as a new song. Chord symbols are kept."""
    kind = kind_of(path)
    if kind == "song":
        return document.load(path)
    if kind == "chart":
        song = song_of_chart(load_chart(path), path.stem)
    elif (piece := read_music(path, progress=progress)).chords and not piece.pitched_notes:
        song = song_of_lead_sheet(piece, path.stem)
    else:
        from sideman.songs.drafting import Brief, song_of_melody

        song = song_of_melody(piece, path.stem, Brief(keep_chords=bool(piece.chords)))
    return History(made_from(song, path))


def open_song(path: Path) -> Song:
    return open_history(path).song


def song_of_chart(chart: Chart, title: str) -> Song:
    """A song with no melody. Sections with the same name and chords are repeats."""
    edges = [0.0, *(edge for span in chart.chords for edge in span[:2]), chart.end]
    for gap, until in zip(edges[::2], edges[1::2], strict=True):
        if gap < until:
            bar = sum(bar.start <= gap for bar in chart.meters.bars(chart.end))
            raise SidemanError(
                f"bar {bar} has a '?', and filling it takes a melody: "
                "sideman harmonize MELODY --chords CHART"
            )
    sections = chart.sections or (Section(0.0, chart.end, "verse"),)
    return Song(
        title=chart.title or title,
        sections=sections,
        repeats=first_of_each(
            (name, *shifted(within(chart.chords, start, end), -start))
            for start, end, name in sections
        ),
        chords=chart.chords,
        keys=((0.0, chart.key or key_of(chart.chords)),),
        tempo=chart.tempo or TempoMap(),
        meters=chart.meters,
    )


def song_of_lead_sheet(piece: Piece, title: str) -> Song:
    """The chord symbols as written, with the melody if there is one."""
    if not piece.chords:
        raise SidemanError("the file has no chord symbols; `sideman harmonize` writes some")
    bars = piece.meters.bars(max(piece.end, piece.chords[-1].end))
    end = bars[-1].end
    sections = on_bar_lines(sections_from(piece.markers, end), bars)
    chart = Chart(with_silence(piece.chords, end), end, sections, piece.meters, piece.tempo)
    song = song_of_chart(chart, title)
    return replace(song, played=piece.tracks[choose_track(piece)]) if piece.pitched_notes else song
