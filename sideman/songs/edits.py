"""Changing a song's chords. A change reaches a section's repeats, and never a locked bar."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from sideman.errors import SidemanError
from sideman.music.charts.chart import FASTEST_BPM, SLOWEST_BPM
from sideman.music.chords import Chord, ChordSpan, merged, overlaid
from sideman.music.keys import Key, in_ascii
from sideman.music.symbols import parse_symbol
from sideman.music.tempo import TempoMap
from sideman.songs.repeats import echoed, twins
from sideman.songs.song import Song
from sideman.songs.spans import within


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
            patches += echoed(song, typed, bar, twin)
    return replace(song, chords=merged(overlaid(song.chords, patches)))


def type_chords(song: Song, start: float, end: float, text: str) -> Song:
    """Symbols as they are typed, such as `am F/A`."""
    symbols = [word[0].upper() + word[1:] for word in text.split()]
    return set_chords(song, start, end, [*map(parse_symbol, symbols)])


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


def transpose_to(song: Song, text: str) -> Song:
    """By semitones, such as `+2` or `-3`, or to a key, such as `Eb`."""
    if re.fullmatch("[-+]?[0-9]{1,3}", text):
        return transpose(song, int(text))
    key = Key.parse(text)
    only_a_tonic = re.fullmatch(".[#♯b♭]?", text.strip())
    if key.minor != song.key.minor and not only_a_tonic:
        tonic = in_ascii(key.spell(key.tonic))
        raise SidemanError(
            f"transposing keeps the mode: {tonic} gives {key._replace(minor=song.key.minor)}. "
            f"To hear the same notes in {key}, use M in the studio or "
            f"`sideman harmonize MELODY --key {tonic}{'m' * key.minor}`"
        )
    return transpose(song, interval_to(song, key))


def interval_to(song: Song, key: Key) -> int:
    """The smallest transposition that gives the song the key's tonic."""
    return (key.tonic - song.key.tonic + 6) % 12 - 6


def set_tempo(song: Song, bpm: float) -> Song:
    """Faster or slower as a whole: changes of tempo keep their proportions."""
    if not SLOWEST_BPM <= bpm <= FASTEST_BPM:
        raise SidemanError(f"the tempo must be from {SLOWEST_BPM} to {FASTEST_BPM}, not {bpm:g}")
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
