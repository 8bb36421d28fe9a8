"""Hearing a song's melody again, when its metre, tempo, pickup or key was misheard.

In that order: each correction keeps what comes before it, and finds the rest afresh.
"""

from dataclasses import replace

from sideman.errors import SidemanError
from sideman.models.chords.form import find_sections
from sideman.models.chords.harmony import Taste
from sideman.models.chords.tune import tune_of
from sideman.music.keys import Key
from sideman.music.melody import melody_of
from sideman.music.meter import Meter
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.songs.drafting import Brief, draft
from sideman.songs.song import Song
from sideman.songs.suggesting import refit


def in_meter(song: Song, meter: Meter) -> Song:
    return _redrafted(song, Brief(meter=meter, free=song.free))


def near_tempo(song: Song, bpm: float) -> Song:
    """The beat is found anew, also in playing that seemed to follow its file's grid."""
    return _redrafted(song, Brief(meter=song.meter, bpm=bpm, free=True))


def with_pickup(song: Song, quarters: float) -> Song:
    bpm = song.bpm if song.free else None
    return _redrafted(song, Brief(meter=song.meter, bpm=bpm, pickup=quarters, free=song.free))


def in_key(song: Song, key: Key) -> Song:
    """The bars stay where they are, so the form and the locked chords do too."""
    song, bars = replace(song, keys=((0.0, key),)), range(len(song.bars))
    return song if song.locks.issuperset(bars) or not song.played.notes else refit(song, bars)


def _redrafted(song: Song, brief: Brief) -> Song:
    """New bars, and so new chords. The band's settings stay, and sections that the user named."""
    if not song.played.notes:
        raise SidemanError("this song has no melody to hear again")
    bare = Piece((song.played,), song.tempo, song.meters, ticks_per_beat=song.ticks_per_beat)
    found = find_sections(tune_of(melody_of(bare, song.played)))
    named = [Marker(start, name) for start, _, name in song.sections if found != song.sections]
    piece = replace(bare, markers=tuple(sorted([*named, *song.markers])))
    brief = replace(brief, taste=Taste(song.colour, song.pace), seed=song.seed)
    fresh = draft(piece, song.title, brief).song
    return replace(
        fresh,
        groove=song.groove,
        style=song.style,
        intensity=song.intensity,
        drums=song.drums,
        free=song.free or fresh.free,
        sources=song.sources,
    )
