"""Some bars of a song made ready to hear, once or round and round, however long the song is."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap
from sideman.songs.export import perform
from sideman.songs.expression import Cutting, spliced
from sideman.songs.song import Song

# The band plays this far to each side, so that its voicings, fills and pushes are the song's.
_CONTEXT_BARS = 8
# A note may be played this early for its bar line, in quarter notes.
_EARLY = 0.1


class Audition(NamedTuple):
    """`piece` begins at the song's `start`, and goes back there at `end` if it is a loop."""

    piece: Piece
    start: float
    end: float
    turns: int

    def place(self, seconds: float) -> float | None:
        """Where in the song a moment of the piece is; None while its last notes ring out."""
        turn, within = divmod(self.piece.tempo.beats_at(seconds), self.end - self.start)
        return self.start + within if turn < self.turns else None

    def seconds_at(self, position: float) -> float:
        return self.piece.tempo.seconds_at(position - self.start)


def audition(song: Song, bars: range, at_least_s: float = 0.0) -> Audition:
    """The bars with the band, repeated with no gap until they last `at_least_s`."""
    start, end = song.bars[bars[0]].start, song.bars[bars[-1]].end
    opening = song.bars_of(song.section_at(start)).start
    # The band's patterns count from the start of the section.
    first = bars[0] - (bars[0] - opening) % _CONTEXT_BARS - _CONTEXT_BARS
    whole = perform(song, range(max(0, first), bars.stop + _CONTEXT_BARS))
    length_s = song.tempo.seconds_at(end) - song.tempo.seconds_at(start)
    turns = max(1, math.ceil(at_least_s / length_s))
    shifts = [turn * (end - start) - start for turn in range(turns)]
    changes = [(max(at, start), bpm) for at, bpm in song.tempo.changes if at < end]
    tempi = dict(changes).items()
    tempo = TempoMap.from_events((at + shift, bpm) for shift in shifts for at, bpm in tempi)
    tracks = tuple(_cut(track, start, end, shifts) for track in whole.tracks)
    return Audition(Piece(tracks, tempo), start, end, turns)


def _cut(track: Track, start: float, end: float, shifts: Sequence[float]) -> Track:
    notes = [
        note._replace(start=max(note.start, start), end=min(note.end, end))
        for note in track.notes
        if (note.end > start + _EARLY or note.start >= start - _EARLY) and note.start < end - _EARLY
    ]
    turns = [Cutting(start, end, by) for by in shifts]
    return replace(
        track,
        notes=tuple(Note(a + by, b + by, *rest) for by in shifts for a, b, *rest in notes),
        controls=spliced(track.controls, turns, until=end + shifts[-1]),
    )
