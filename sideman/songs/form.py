"""Changing a song's form: naming, dividing, linking and splitting off its sections."""

from collections.abc import Hashable
from dataclasses import replace

from sideman.errors import SidemanError
from sideman.music.charts.headings import name_for
from sideman.music.charts.reader import read_chart
from sideman.music.sections import Section
from sideman.songs.repeats import first_of_each
from sideman.songs.song import Song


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


def _name(label: str) -> str:
    """The label as a name, provided that a printed chart would give the name back."""
    name = name_for(label)
    try:
        if [section.name for section in read_chart(f"[{name.capitalize()}]\nC").sections] == [name]:
            return name
    except SidemanError:
        pass
    raise SidemanError(f"{label!r} wouldn't read as a heading; try a name like verse or part a")
