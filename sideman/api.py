"""Sideman from Python. Bad input raises `SidemanError`, and a file that can't be opened OSError.

Each function imports only what it needs, so that reading a file loads no model.
"""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sideman.errors import SidemanError
from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.music.midi_reader import parse_midi
from sideman.music.performance import Performance
from sideman.music.piece import Piece

if TYPE_CHECKING:
    import mido
    import pretty_midi

    from sideman.models.style import Tag
    from sideman.songs.song import Song
    from sideman.takes.review import Review

File: TypeAlias = "str | os.PathLike[str]"
Music: TypeAlias = "File | Piece | mido.MidiFile | pretty_midi.PrettyMIDI"


def read(music: Music) -> Piece:
    """The tracks, tempo, metre and markers of MIDI or MusicXML, or a recording's notes."""
    if isinstance(music, Piece):
        return music
    if isinstance(music, str | os.PathLike):
        from sideman.songs.opening import read_music

        return read_music(Path(music))
    buffer = io.BytesIO()
    try:
        if hasattr(music, "instruments"):
            music.write(buffer)
        elif hasattr(music, "save"):
            music.save(file=buffer)
        else:
            raise TypeError(f"expected a path, or a mido or pretty_midi file, not {type(music)}")
    except ValueError as error:
        raise SidemanError(f"this object can't be saved as MIDI: {error}") from error
    return parse_midi(buffer.getvalue())


def harmonize(
    music: Music,
    *,
    track: int | str | None = None,
    key: str | None = None,
    tempo: float | None = None,
    meter: str | None = None,
    pickup: float | None = None,
    colour: float = 0.5,
    pace: float = 0.5,
    seed: int = 0,
) -> Song:
    """Sections and chords for a melody. The options are those of `sideman harmonize`."""
    from sideman.models.chords.harmony import Taste
    from sideman.songs.drafting import Brief, song_of_melody

    _check(colour=colour, pace=pace)
    brief = Brief(
        track=None if track is None else str(track),
        key=Key.parse(key) if key else None,
        bpm=tempo,
        meter=Meter.parse(meter) if meter else None,
        pickup=pickup,
        taste=Taste(colour, pace),
        seed=seed,
    )
    title = Path(music).stem if isinstance(music, str | os.PathLike) else "Untitled"
    return song_of_melody(read(music), title, brief)


def arrange(
    song: Song | Music,
    *,
    groove: str | None = None,
    intensity: float | None = None,
    drums: bool | None = None,
) -> mido.MidiFile:
    """The melody with the band. A path may also be a chord chart or a saved song."""
    import mido

    from sideman.songs.export import Rendering, export_bytes
    from sideman.songs.history import History
    from sideman.songs.opening import open_song
    from sideman.songs.song import Song

    _check(intensity=intensity)
    if isinstance(song, str | os.PathLike):
        song = open_song(Path(song))
    elif not isinstance(song, Song):
        song = harmonize(song)
    song = replace(
        song,
        groove=groove or song.groove,
        intensity=song.intensity if intensity is None else intensity,
        drums=song.drums if drums is None else drums,
    )
    content = export_bytes(History(song), "midi", Rendering())
    return mido.MidiFile(file=io.BytesIO(content), charset="utf-8")


def tag(music: Music) -> Tag:
    """The style of a clip of notes or of sound, with each style's probability."""
    from sideman.models import style

    if isinstance(music, str | os.PathLike):
        return style.tag_file(Path(music))
    return style.tag(style.keyboard_part(read(music)))


def score(take: Music, reference: Music | None = None) -> Review:
    """Marks for a take; with the written music also a grade, and a verdict on each note."""
    from sideman.models.transcription import read_playing
    from sideman.takes.reference import Reference
    from sideman.takes.review import review

    written = None if reference is None else Reference.of(read(reference))
    if isinstance(take, str | os.PathLike):
        return review(read_playing(Path(take)), written)
    return review(Performance.of(read(take)), written)


def transcribe(recording: File) -> Piece:
    """The notes of a piano or a voice in a WAV, FLAC, OGG or MP3 file. Its bars mean nothing."""
    from sideman.models import transcription

    return transcription.transcribe(Path(recording)).piece()


def _check(**settings: float | None) -> None:
    for name, value in settings.items():
        if value is not None and not 0 <= value <= 1:
            raise SidemanError(f"{name} must be from 0 to 1, not {value}")
