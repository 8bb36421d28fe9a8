"""Changing a song's chords. A change reaches a section's repeats, and never a locked bar."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from sideman.errors import SidemanError
from sideman.models.chords import Taste, harmonize, rank_chords
from sideman.music.chords import Chord, ChordSpan, merged, overlaid
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.tempo import TempoMap
from sideman.songs.repeats import echoed, twins
from sideman.songs.song import Song
from sideman.songs.spans import within

# A model that is sure of a bar may answer a few times with the chords it is asked to avoid.
_DRAWS = 4


def regenerate(song: Song, bars: Iterable[int], seed: int) -> Song:
    """Other chords for `bars`, written to fit those on both sides. Each seed is another try."""
    asked = set(bars) - song.locks
    if not asked:
        raise SidemanError("those bars are locked; unlock them first")
    echoes = {twin: bar for twin, bar in twins(song, asked).items() if twin not in song.locks}
    changing = asked | set(echoes)
    fixed = merged(_of(song, song.chords, set(range(len(song.bars))) - changing))
    avoid = merged(_of(song, song.chords, changing))
    # A repeat that already went its own way in a bar, as for an ending, is written afresh there.
    copies = {twin: bar for twin, bar in echoes.items() if _agree(song, bar, twin)}
    for draw in range(_DRAWS):
        fresh = harmonize(
            _melody(song),
            fixed=fixed,
            avoid=avoid,
            key=_only_key(song),
            taste=Taste(song.colour, song.pace),
            seed=seed * _DRAWS + draw,
        ).chords
        patches = _of(song, fresh, changing.difference(copies))
        for twin, bar in copies.items():
            patches += echoed(song, _of(song, fresh, [bar]), bar, twin)
        chords = merged(overlaid(song.chords, patches))
        if _of(song, chords, asked) != _of(song, song.chords, asked):
            break
    return replace(song, chords=chords)


def other_chords(song: Song, start: float, end: float, count: int = 8) -> list[tuple[Chord, float]]:
    """What else would fit from `start` to `end`, best first, with probabilities."""
    sounding = {span.chord for span in within(song.chords, start, end)}
    ranked = rank_chords(_melody(song), song.chords, start, end, key=_only_key(song))
    return [(chord, chance) for chord, chance in ranked if {chord} != sounding][:count]


def set_chords(song: Song, start: float, end: float, chords: Sequence[Chord | None]) -> Song:
    """`chords` share the stretch equally. None is N.C."""
    if not chords or not 0 <= start < end <= song.end:
        raise SidemanError("name at least one chord, and a place within the song")
    bars = song.bars_between(start, end)
    if locked := song.locks.intersection(bars):
        raise SidemanError(f"bar {min(locked) + 1} is locked; unlock it first")
    edges = [round(start + (end - start) * n / len(chords), 9) for n in range(len(chords) + 1)]
    typed = [ChordSpan(*edge, chord) for edge, chord in zip(pairwise(edges), chords, strict=True)]
    patches = list(typed)
    for twin, bar in twins(song, bars).items():
        if twin not in song.locks:
            patches += echoed(song, _of(song, typed, [bar]), bar, twin)
    return replace(song, chords=merged(overlaid(song.chords, patches)))


def lock(song: Song, bars: Iterable[int]) -> Song:
    return replace(song, locks=song.locks | _with_twins(song, bars))


def unlock(song: Song, bars: Iterable[int]) -> Song:
    return replace(song, locks=song.locks - _with_twins(song, bars))


def transpose(song: Song, semitones: int) -> Song:
    """The melody, the key and every chord, locked or not."""
    notes = tuple(note._replace(pitch=note.pitch + semitones) for note in song.played.notes)
    if not all(0 <= note.pitch <= 127 for note in notes):
        raise SidemanError(f"{semitones:+} semitones would take the melody out of MIDI's range")
    return replace(
        song,
        played=replace(song.played, notes=notes),
        keys=tuple((start, key.transposed(semitones)) for start, key in song.keys),
        chords=tuple(
            ChordSpan(start, end, chord and chord.transposed(semitones))
            for start, end, chord in song.chords
        ),
    )


def interval_to(song: Song, key: Key) -> int:
    """The smallest transposition that gives the song the key's tonic."""
    return (key.tonic - song.key.tonic + 6) % 12 - 6


def set_tempo(song: Song, bpm: float) -> Song:
    """Faster or slower as a whole: changes of tempo keep their proportions."""
    ratio = bpm / song.bpm
    changes = tuple((start, round(old * ratio, 6)) for start, old in song.tempo.changes)
    return replace(song, tempo=TempoMap(changes))


def changed_bars(before: Song, after: Song) -> list[int]:
    """The bars whose chords an edit has changed."""
    return [
        index
        for index, (start, end, _) in enumerate(after.bars)
        if within(before.chords, start, end) != within(after.chords, start, end)
    ]


def _with_twins(song: Song, bars: Iterable[int]) -> frozenset[int]:
    chosen = frozenset(bars)
    return chosen.union(twins(song, chosen))


def _of(song: Song, chords: Sequence[ChordSpan], bars: Iterable[int]) -> list[ChordSpan]:
    return [span for bar in sorted(bars) for span in within(chords, *song.bars[bar][:2])]


def _agree(song: Song, bar: int, twin: int) -> bool:
    return echoed(song, _of(song, song.chords, [bar]), bar, twin) == _of(song, song.chords, [twin])


def _melody(song: Song) -> Melody:
    if not song.played.notes:
        raise SidemanError("chords are written to fit a melody, and this song has none")
    return song.melody


def _only_key(song: Song) -> Key | None:
    """The model takes one key for a whole song, or finds the changes of key by itself."""
    return song.key if len(song.keys) == 1 else None
