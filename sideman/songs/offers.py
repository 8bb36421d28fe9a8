"""The alternatives for one place in a song, each as the whole song that it would give."""

from typing import NamedTuple

from sideman.music.chords import ChordSpan
from sideman.songs.display import Described, describe_chord
from sideman.songs.edits import set_chords
from sideman.songs.song import Song
from sideman.songs.spans import within

_CHORDS, _PROGRESSIONS = 8, 5


class Offer(NamedTuple):
    """`chords` are those of the place. Only a single chord has a `chance`."""

    song: Song
    chords: tuple[Described, ...]
    chance: float | None = None


def offers(song: Song, start: float, end: float, seed: int) -> list[Offer]:
    """What is there now, then other chords for a bar or less, or progressions for more."""
    from sideman.songs.suggesting import other_chords, regenerate

    bars = song.bars_between(start, end)
    found: list[tuple[Song, float | None]] = [(song, None)]
    if len(bars) == 1:
        ranked = other_chords(song, start, end, _CHORDS)
        found += [(set_chords(song, start, end, [chord]), chance) for chord, chance in ranked]
    else:
        found += [(regenerate(song, bars, seed + turn), None) for turn in range(_PROGRESSIONS)]
    distinct: dict[tuple[ChordSpan, ...], Offer] = {}
    for other, share in found:
        spans = tuple(within(other.chords, start, end))
        described = tuple(describe_chord(song, span) for span in spans)
        distinct.setdefault(spans, Offer(other, described, share))
    return list(distinct.values())
