"""A song as people read it: each chord with its symbol, numeral and clashes, and the chart."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from sideman.music.analysis import clashes, numeral
from sideman.music.charts.chart import Chart
from sideman.music.charts.writer import chart_text
from sideman.music.chords import ChordSpan, label
from sideman.music.meter import Bar
from sideman.music.notes import Note
from sideman.music.symbols import symbol
from sideman.songs.song import Song


class Described(NamedTuple):
    start: float
    end: float
    label: str
    symbol: str
    numeral: str
    clashes: tuple[Note, ...]


def describe_chord(song: Song, span: ChordSpan) -> Described:
    """`span` need not be in the song: it may be a chord that is on offer."""
    key, chord = song.key_at(span.start), span.chord
    names = label(chord, key), symbol(chord, key), numeral(chord, key)
    return Described(span.start, span.end, *names, clashes(span, song.melody.notes))


def note_name(song: Song, note: Note) -> str:
    return song.key_at(note.start).spell(note.pitch % 12)


def bar_numbers(bars: Iterable[int]) -> str:
    """`1-4, 7` for the indexes 0, 1, 2, 3 and 6."""
    runs = [
        [bar + 1 for _, bar in run]
        for _, run in groupby(enumerate(sorted(bars)), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs)


def plain_chart(song: Song, *, numerals: bool = False) -> str:
    return chart_text(_chart(song), key_at=song.key_at, numerals=numerals)


def working_chart(song: Song, *, numerals: bool = True) -> str:
    """The chart with bar numbers, locks, repeats and clashes in comments. It too reads back."""
    rubs: dict[int, list[str]] = {}
    for span in song.chords:
        for note in clashes(span, song.melody.notes):
            bar = song.bar_at(max(note.start, span.start))
            chord = symbol(span.chord, song.key_at(span.start))
            rubs.setdefault(bar, []).append(f"{note_name(song, note)} on {chord} in {bar + 1}")
    labels = song.section_labels

    def remark(row: Sequence[Bar]) -> str:
        bars, section = song.bars_between(row[0].start, row[-1].end), song.section_at(row[0].start)
        said = [bar_numbers(bars)]
        if row[0].start == song.sections[section].start and song.repeats[section] != section:
            said.append(f"follows {labels[song.repeats[section]]}")
        if locked := song.locks.intersection(bars):
            said.append(f"locked: {bar_numbers(locked)}")
        if rubbing := dict.fromkeys(text for bar in bars for text in rubs.get(bar, ())):
            said.append(f"clash: {', '.join(rubbing)}")
        return "; ".join(said)

    return chart_text(_chart(song), key_at=song.key_at, numerals=numerals, remark=remark)


def _chart(song: Song) -> Chart:
    return Chart(
        song.chords, song.end, song.sections, song.meters, song.tempo, song.key, song.title
    )
