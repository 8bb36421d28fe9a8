"""Changing a song's form: naming, dividing, moving and splitting off its sections."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import TypeVar

from sideman.errors import SidemanError
from sideman.music.charts.headings import name_for
from sideman.music.charts.reader import read_chart
from sideman.music.chords import merged
from sideman.music.meter import MeterMap
from sideman.music.notes import Control, Note, Track
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.songs.repeats import first_of_each
from sideman.songs.song import Song
from sideman.songs.spans import shifted, within

Value = TypeVar("Value")

# In quarter notes: the longest pickup, the breath before one, and how early a downbeat may come.
_PICKUP, _BREATH, _EARLY = 2.0, 0.4, 0.125


def rename_section(song: Song, section: int, label: str) -> Song:
    sections = list(song.sections)
    sections[section] = sections[section]._replace(name=_name(label))
    return replace(song, sections=tuple(sections))


def split_section(song: Song, section: int) -> Song:
    """From now on the section's chords change without its repeats', and theirs without it."""
    if song.repeats.count(song.repeats[section]) == 1:
        raise SidemanError(f"{song.section_labels[section]} has no repeats to split from")
    families: list[Hashable] = list(song.repeats)
    families[section] = None
    return replace(song, repeats=first_of_each(families))


def link_section(song: Song, section: int, other: int) -> Song:
    """From now on a change to either section reaches the other."""
    families = list(song.repeats)
    families[section] = families[other]
    return replace(song, repeats=first_of_each(families))


def begin_section(song: Song, bar: int, label: str) -> Song:
    """A new section from `bar` to the end of the section that the bar is in."""
    start = song.bars[bar].start
    index = song.section_at(start)
    old = song.sections[index]
    if old.start == start:
        return rename_section(song, index, label)
    sections, families = list(song.sections), list(song.repeats)
    sections[index : index + 1] = old._replace(end=start), Section(start, old.end, _name(label))
    families.insert(index + 1, -1)
    return replace(song, sections=tuple(sections), repeats=first_of_each(families))


def move_section_start(song: Song, section: int, bar: int) -> Song:
    """The section begins at `bar`; the music stays where it is.

    If that leaves nothing of the section before, the two are one. Its bars no longer line up
    with its repeats', so it is split from them.
    """
    if section == 0:
        raise SidemanError("the first section begins the song; begin a new section instead")
    before, this = song.sections[section - 1 : section + 1]
    start = song.bars[bar].start
    if start == this.start:
        return song
    if not before.start <= start < this.end:
        bars = song.bars_between(before.start, this.end)
        raise SidemanError(f"that section can begin from bar {bars.start + 1} to bar {bars.stop}")
    sections, families = list(song.sections), list(song.repeats)
    sections[section - 1 : section + 1] = before._replace(end=start), this._replace(start=start)
    families[section] = -1
    if start == before.start:
        del sections[section - 1], families[section - 1]
    return replace(song, sections=tuple(sections), repeats=first_of_each(families))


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
            marker._replace(start=marker.start + by)
            for old, by in moves
            for marker in song.markers
            if old.start <= marker.start < old.end
        ),
        locks=frozenset(index for index, (bar, _) in enumerate(bars) if bar in song.locks),
    )


def _name(label: str) -> str:
    """The label as a name, provided that a printed chart would give the name back."""
    name = name_for(label)
    try:
        if [section.name for section in read_chart(f"[{name.capitalize()}]\nC").sections] == [name]:
            return name
    except SidemanError:
        pass
    raise SidemanError(f"{label!r} wouldn't read as a heading; try a name like verse or part a")


def _moved(
    changes: Sequence[tuple[float, Value]], moves: Iterable[tuple[Section, float]]
) -> tuple[tuple[float, Value], ...]:
    """Settings that hold until the next one, so that each section keeps those it had."""
    events = []
    for (start, end, _), by in moves:
        events += [(start + by, value) for at, value in changes if at <= start][-1:]
        events += [(at + by, value) for at, value in changes if start < at < end]
    return tuple(next(same) for _, same in groupby(events, lambda event: event[1]))


def _moved_track(song: Song, moves: list[tuple[Section, float]]) -> Track:
    # A section that comes to open the song has no room for its pickup, which stays behind.
    opening = moves[0][0]
    cuts = [
        section.start - _EARLY if section == opening else _pickup(song, section.start)
        for section in song.sections
    ]
    owned = dict(zip(song.sections, pairwise([*cuts, float("inf")]), strict=True))
    notes, controls = [], []
    for section, by in moves:
        first, last = owned[section]
        notes += [
            Note(max(0.0, start + by), max(_EARLY, end + by), pitch, velocity)
            for start, end, pitch, velocity in song.played.notes
            if first <= start < last
        ]
    for number in sorted({control.number for control in song.played.controls}):
        values = [(c.start, c.value) for c in song.played.controls if c.number == number]
        # The last value, such as the pedal coming up, may lie past the end of the song.
        ending = (song.end, values[-1][1])
        moved = (*_moved([(0.0, 0 if number >= 64 else values[0][1]), *values], moves), ending)
        controls += [Control(at, number, value) for at, value in moved]
    return replace(
        song.played,
        notes=_not_overlapping(sorted(notes)),
        controls=tuple(sorted(controls, key=lambda control: control.start)),
    )


def _pickup(song: Song, start: float) -> float:
    """Where the phrase that leads into the bar line at `start` begins."""
    for before, note in pairwise(song.melody.notes):
        breathes = note.start - before.end >= _BREATH or note.start - before.start >= _PICKUP
        if breathes and start - _PICKUP <= note.start < start - _EARLY:
            return max(note.start - _EARLY, song.bars[song.bar_at(start) - 1].start)
    return start - _EARLY


def _not_overlapping(notes: list[Note]) -> tuple[Note, ...]:
    """A note that is held over a new join ends where its key is struck again."""
    last: dict[int, int] = {}
    for index, note in enumerate(notes):
        if (held := last.get(note.pitch)) is not None and notes[held].start < note.start:
            notes[held] = notes[held]._replace(end=min(notes[held].end, note.start))
        last[note.pitch] = index
    return tuple(notes)
