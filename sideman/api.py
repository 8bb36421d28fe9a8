"""Sideman from Python. Bad input raises `SidemanError`, and a file that can't be opened OSError.

Each function imports only what it needs, so that reading a file loads no model.
"""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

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
    """The tracks, tempo, metre and markers of a MIDI or MusicXML file, or of a MIDI object."""
    if isinstance(music, Piece):
        return music
    if isinstance(music, str | os.PathLike):
        from sideman.music.reading import read_piece

        return read_piece(Path(music))
    buffer = io.BytesIO()
    if hasattr(music, "instruments"):
        music.write(buffer)
    elif hasattr(music, "ticks_per_beat"):
        music.save(file=buffer)
    else:
        raise TypeError(f"expected a path, or a mido or pretty_midi file, not {type(music)}")
    return parse_midi(buffer.getvalue())


def harmonize(
    music: Music,
    *,
    track: int | str | None = None,
    key: str | None = None,
    tempo: float | None = None,
    meter: str | None = None,
    colour: float = 0.5,
    pace: float = 0.5,
    seed: int = 0,
) -> Song:
    """Sections and chords for a melody. The options are those of `sideman harmonize`."""
    from sideman.models.chords import Taste
    from sideman.songs.drafting import Brief, draft, style_of

    brief = Brief(
        track=None if track is None else str(track),
        key=Key.parse(key) if key else None,
        bpm=tempo,
        meter=Meter.parse(meter) if meter else None,
        taste=Taste(colour, pace),
        seed=seed,
    )
    piece = read(music)
    title = Path(music).stem if isinstance(music, str | os.PathLike) else "Untitled"
    return replace(draft(piece, title, brief).song, style=style_of(piece))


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
    from sideman.takes.reference import Reference
    from sideman.takes.review import review

    written = None if reference is None else Reference.of(read(reference))
    return review(Performance.of(read(take)), written)
