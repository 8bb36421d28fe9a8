"""Asking the chord model again: other chords for some bars, or a ranking for one spot."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.models.chords.harmony import Taste, harmonize, rank_chords
from sideman.music.chords import Chord, merged, overlaid
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.meter import MeterMap
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.songs.edits import set_chords
from sideman.songs.repeats import echoed, twins
from sideman.songs.song import Song
from sideman.songs.spans import in_bars, shifted, within

# The model hears this many bars on each side, so that an edit is as quick in a long song.
_CONTEXT_BARS = 16
_CADENCE_BARS = 2
_RUNNERS_UP = 3


class _Excerpt(NamedTuple):
    """Some bars of a song as a melody of their own, which begins at the song's `start`."""

    bars: range
    start: float
    melody: Melody
    key: Key | None


def regenerate(song: Song, bars: Iterable[int], seed: int) -> Song:
    """Other chords for `bars` and their repeats, fitted to both sides. Each seed is another try."""
    return _rewritten(song, bars, seed, differently=True)


def refit(song: Song, bars: Iterable[int]) -> Song:
    """The chords that the song's colour and pace now give for `bars`, changed or not."""
    return _rewritten(song, bars, song.seed, differently=False)


def _rewritten(song: Song, bars: Iterable[int], seed: int, *, differently: bool) -> Song:
    asked = set(bars) - song.locks
    if not asked:
        raise SidemanError("those bars are locked; unlock them first")
    echoes = {
        twin: bar
        for twin, bar in twins(song, asked).items()
        if twin not in song.locks and not _is_the_ending(song, bar, twin)
    }
    near, start, melody, key = _excerpt(song, min(asked), max(asked))
    changing = asked.union(echoes).intersection(near)
    fixed, avoid = (
        merged(shifted(in_bars(song.chords, song.bars, chosen), -start))
        for chosen in (set(near) - changing, changing if differently else ())
    )
    taste = Taste(song.colour, song.pace)
    harmony = harmonize(melody, fixed=fixed, avoid=avoid, key=key, taste=taste, seed=seed)
    fresh = shifted(harmony.chords, start)
    patches = in_bars(fresh, song.bars, asked)
    if differently and patches == in_bars(song.chords, song.bars, asked):
        # The model is sure of these bars, but the songwriter has asked for something else.
        spot = song.bars[sorted(asked)[seed % len(asked)]][:2]
        roots = {span.chord and span.chord.root for span in within(song.chords, *spot)}
        ranked = other_chords(song, *spot, colours_a_root=1)
        others = [chord for chord, _ in ranked if {chord.root} != roots]
        return set_chords(song, *spot, [others[(seed - 1) % _RUNNERS_UP]])
    for twin, bar in echoes.items():
        patches += echoed(song, fresh, bar, twin)
    return replace(song, chords=merged(overlaid(song.chords, patches)))


def other_chords(
    song: Song, start: float, end: float, count: int = 8, colours_a_root: int = 3
) -> list[tuple[Chord, float]]:
    """What else would fit from `start` to `end`, best first, with probabilities.

    Where the model is sure of the root, its colours would otherwise crowd out every other.
    """
    bars = song.bars_between(start, end)
    near, offset, melody, key = _excerpt(song, bars[0], bars[-1])
    chart = merged(shifted(in_bars(song.chords, song.bars, near), -offset))
    ranked = rank_chords(melody, chart, start - offset, end - offset, key=key, colour=song.colour)
    sounding = {span.chord for span in within(song.chords, start, end)}
    offered, on_root = [], Counter[int]()
    for chord, chance in ranked:
        if {chord} != sounding and on_root[chord.root] < colours_a_root:
            offered.append((chord, chance))
            on_root[chord.root] += 1
    return offered[:count]


def _excerpt(song: Song, first: int, last: int) -> _Excerpt:
    if not any(note.start < song.end for note in song.melody.notes):
        raise SidemanError("chords are written to fit a melody, and this song has none")
    # In a long intro or solo, the excerpt reaches as far as the nearest bar with a note.
    sung = (song.bar_at(note.start) for note in song.melody.notes)
    nearest = min(sung, key=lambda bar: abs(bar - first))
    first, last = min(first, nearest), max(last, nearest)
    near = range(max(0, first - _CONTEXT_BARS), min(len(song.bars), last + 1 + _CONTEXT_BARS))
    start, end = song.bars[near[0]].start, song.bars[near[-1]].end
    notes = tuple(
        note._replace(start=max(note.start, start) - start, end=min(note.end, end) - start)
        for note in song.melody.notes
        if (note.end > start or note.start >= start) and note.start < end
    )
    melody = Melody(
        notes,
        TempoMap.constant(song.tempo.mean_bpm(start, end)),
        MeterMap.from_events((song.bars[bar].start - start, song.bars[bar].meter) for bar in near),
        tuple(
            Section(max(begins, start) - start, min(ends, end) - start, name)
            for begins, ends, name in song.sections[song.section_at(start) :]
            if begins < end
        ),
    )
    # The model takes one key, or finds the changes of key by itself.
    key, *others = {song.key_at(song.bars[bar].start) for bar in near}
    return _Excerpt(near, start, melody, None if others else key)


def _is_the_ending(song: Song, bar: int, twin: int) -> bool:
    """Whether the twin closes the song with a cadence that the earlier bar doesn't have."""
    if twin < len(song.bars) - _CADENCE_BARS:
        return False
    theirs, ours = echoed(song, song.chords, bar, twin), in_bars(song.chords, song.bars, [twin])
    return [span.chord and span.chord.root for span in theirs] != [
        span.chord and span.chord.root for span in ours
    ]
