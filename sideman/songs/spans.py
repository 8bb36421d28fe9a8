"""Cutting and tidying the stretches of a song: its chords and its sections."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from sideman.music.chords import ChordSpan, merged
from sideman.music.meter import Bar
from sideman.music.sections import Section


def within(chords: Sequence[ChordSpan], start: float, end: float) -> list[ChordSpan]:
    """The part of the chart from `start` to `end`."""
    first = bisect_right(chords, start, key=lambda span: span.end)
    last = bisect_left(chords, end, key=lambda span: span.start)
    return [
        ChordSpan(max(span.start, start), min(span.end, end), span.chord)
        for span in chords[first:last]
        if start < end
    ]


def in_bars(
    chords: Sequence[ChordSpan], bars: Sequence[Bar], chosen: Iterable[int]
) -> list[ChordSpan]:
    return [span for index in sorted(chosen) for span in within(chords, *bars[index][:2])]


def shifted(chords: Iterable[ChordSpan], by: float, semitones: int = 0) -> list[ChordSpan]:
    # Rounding keeps a third of a bar in one place equal to a third of a bar in another.
    return [
        ChordSpan(round(start + by, 9), round(end + by, 9), chord and chord.transposed(semitones))
        for start, end, chord in chords
    ]


def on_bar_lines(sections: Sequence[Section], bars: Sequence[Bar]) -> tuple[Section, ...]:
    """A marker that was dropped by hand lies near the bar line that it means."""
    middles = [(bar.start + bar.end) / 2 for bar in bars[:-1]]
    names = {bars[bisect_left(middles, start)].start: name for start, _, name in sections}
    ends = [*list(names)[1:], bars[-1].end]
    return tuple(Section(start, end, names[start]) for start, end in zip(names, ends, strict=False))


def with_silence(chords: Sequence[ChordSpan], end: float) -> tuple[ChordSpan, ...]:
    """The chords up to `end`, with N.C. wherever there are none."""
    filled, reached = [], 0.0
    for span in [*within(chords, 0, end), ChordSpan(end, end, None)]:
        filled += [ChordSpan(reached, span.start, None), span]
        reached = span.end
    return merged(span for span in filled if span.start < span.end)
