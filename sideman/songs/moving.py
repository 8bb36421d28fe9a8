"""Moving a section to another place in the song, with all that is played in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypeVar

from sideman.music.chords import merged
from sideman.music.meter import MeterMap
from sideman.music.notes import Note, Track
from sideman.music.sections import Marker, Section
from sideman.music.tempo import TempoMap
from sideman.songs.expression import Cutting, spliced
from sideman.songs.repeats import first_of_each
from sideman.songs.song import Song
from sideman.songs.spans import shifted, within

Value = TypeVar("Value")

# In quarter notes: the longest pickup, the breath before one, and how early a downbeat may come.
_PICKUP, _BREATH, _EARLY = 2.0, 0.4, 0.125
_start = itemgetter(0)


def move_section(song: Song, section: int, to: int) -> Song:
    """The section becomes the one at index `to`, with its melody, pickup, chords and locks."""
    if to == section:
        return song
    order = list(range(len(song.sections)))
    order.insert(to, order.pop(section))
    moves, reached = [], 0.0
    for index in order:
        start, end, _ = song.sections[index]
        moves.append((song.sections[index], reached - start))
        reached += end - start
    shifts = dict(moves)
    bars = [
        (bar, by)
        for index, (_, by) in zip(order, moves, strict=True)
        for bar in song.bars_of(index)
    ]
    return replace(
        song,
        sections=tuple(Section(start + by, end + by, name) for (start, end, name), by in moves),
        repeats=first_of_each(song.repeats[index] for index in order),
        chords=merged(
            span for old, by in moves for span in shifted(within(song.chords, *old[:2]), by)
        ),
        keys=_moved(song.keys, moves),
        played=_moved_track(song, moves),
        tempo=TempoMap(_moved(song.tempo.changes, moves)),
        meters=MeterMap.from_events(
            (song.bars[bar].start + by, song.bars[bar].meter) for bar, by in bars
        ),
        markers=tuple(
            sorted(
                Marker(at + shifts[song.sections[song.section_at(at)]], text)
                for at, text in song.markers
            )
        ),
        locks=frozenset(index for index, (bar, _) in enumerate(bars) if bar in song.locks),
    )


def _moved(
    changes: Sequence[tuple[float, Value]], moves: Iterable[tuple[Section, float]]
) -> tuple[tuple[float, Value], ...]:
    """Settings that hold until the next one, so that each section keeps those it had."""
    events = []
    for (start, end, _), by in moves:
        first = bisect_right(changes, start, key=_start) - 1
        held = changes[first : bisect_left(changes, end, key=_start)]
        events += [(max(at, start) + by, value) for at, value in held]
    return tuple(next(same) for _, same in groupby(events, lambda event: event[1]))


def _moved_track(song: Song, moves: list[tuple[Section, float]]) -> Track:
    played = song.played
    pickups = {section.start: _pickup(song, section.start) for section in song.sections}
    # At the start of the song there may be no room for a pickup. It then stays behind.
    cuts = {
        start: pickups[start] if pickups[start] + by >= -_EARLY else start - _EARLY
        for (start, _, _), by in moves
    }
    last_event = max(map(_start, (*played.notes[-1:], *played.controls[-1:])), default=0.0)
    pickups[song.end] = cuts[song.end] = max(song.end, last_event + _EARLY)
    arriving = [cuts[start] < start - _EARLY for (start, _, _), _ in moves[1:]]
    cuttings = [
        # One that stayed behind gives way to one that arrives.
        Cutting(cuts[start], pickups[end] if crowded else cuts[end], by)
        for ((start, end, _), by), crowded in zip(moves, [*arriving, False], strict=True)
    ]
    notes = [
        Note(max(0.0, start + by), max(_EARLY, end + by), pitch, velocity)
        for first, last, by in cuttings
        for start, end, pitch, velocity in played.notes[_between(played.notes, first, last)]
    ]
    # Where a pickup now overlaps the section before, the pedal and the wheels are the pickup's.
    handed_over = [
        this._replace(end=max(this.start, min(this.end, after.start + after.by - this.by)))
        for this, after in pairwise(cuttings)
    ]
    final = cuttings[-1]
    controls = spliced(played.controls, [*handed_over, final], max(song.end, final.end + final.by))
    return replace(played, notes=_not_overlapping(sorted(notes)), controls=controls)


def _between(notes: Sequence[Note], start: float, end: float) -> slice:
    return slice(bisect_left(notes, start, key=_start), bisect_left(notes, end, key=_start))


def _pickup(song: Song, start: float) -> float:
    """Where the phrase that leads into the bar line at `start` begins."""
    line = song.melody.notes
    earliest = song.bars[song.bar_at(start) - 1].start
    if line and _EARLY < start - line[0].start < song.meter.length - _EARLY:
        return max(line[0].start - _EARLY, earliest)
    near = _between(line, start - _PICKUP, start - _EARLY)
    for before, note in pairwise(line[max(0, near.start - 1) : near.stop]):
        if note.start - before.end >= _BREATH or note.start - before.start >= _PICKUP:
            return max(note.start - _EARLY, earliest)
    return start - _EARLY


def _not_overlapping(notes: list[Note]) -> tuple[Note, ...]:
    """A note that is held over a new join ends where its key is struck again."""
    last: dict[int, int] = {}
    for index, note in enumerate(notes):
        if (held := last.get(note.pitch)) is not None and notes[held].start < note.start:
            notes[held] = notes[held]._replace(end=min(notes[held].end, note.start))
        last[note.pitch] = index
    return tuple(notes)
