"""Which sections share their chords, and carrying a change from one to the others."""

from collections.abc import Hashable, Iterable, Sequence

from sideman.music.chords import ChordSpan
from sideman.songs.song import Song
from sideman.songs.spans import shifted, within


def first_of_each(families: Iterable[Hashable]) -> tuple[int, ...]:
    """`repeats`, from any values that are equal for the sections that belong together."""
    firsts: dict[Hashable, int] = {}
    return tuple(firsts.setdefault(family, index) for index, family in enumerate(families))


def twins(song: Song, bars: Iterable[int]) -> dict[int, int]:
    """For each other bar that lies at the same place in a repeat, the first of `bars` it echoes."""
    bars = sorted(bars)
    sources: dict[tuple[int, int, float], int] = {}
    for bar in bars:
        sources.setdefault(_place(song, bar), bar)
    return {
        bar: sources[place]
        for bar in sorted(set(range(len(song.bars))).difference(bars))
        if (place := _place(song, bar)) in sources
    }


def echoed(song: Song, chords: Sequence[ChordSpan], source: int, twin: int) -> list[ChordSpan]:
    """Chords of the bar `source` as its twin has them: a chorus may come back in another key."""
    (here, end, _), there = song.bars[source], song.bars[twin].start
    semitones = song.key_at(there).relative_major - song.key_at(here).relative_major
    return shifted(within(chords, here, end), there - here, semitones)


def _place(song: Song, bar: int) -> tuple[int, int, float]:
    start, end, _ = song.bars[bar]
    section = song.section_at(start)
    return song.repeats[section], bar - song.bar_at(song.sections[section].start), end - start
