"""A song: the melody as played, its form, its chart, and how the band plays it."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from sideman.music.analysis import without_old_chords
from sideman.music.chords import ChordSpan
from sideman.music.keys import Key
from sideman.music.melody import Melody, top_line
from sideman.music.meter import Bar, Meter, MeterMap
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker, Section
from sideman.music.tempo import TempoMap

NO_MELODY = Track("Melody", ())


@dataclass(frozen=True)
class Song:
    """`sections` and `chords` each cover the song from 0 with no gap; sections begin on bar lines.

    `repeats` has, for each section, the index of the first section that shares its chords.
    `keys` are (start, key) pairs, the first at 0. `locks` are indexes into `bars`.
    `markers` are the user's own, other than those that name sections.
    `free` is whether it was played with no click, so that its beat had to be found.
    `sources` are the SHA-256 digests of the files that it was made from.
    """

    title: str
    sections: tuple[Section, ...]
    repeats: tuple[int, ...]
    chords: tuple[ChordSpan, ...]
    keys: tuple[tuple[float, Key], ...]
    played: Track = NO_MELODY
    tempo: TempoMap = field(default_factory=TempoMap)
    meters: MeterMap = field(default_factory=MeterMap)
    markers: tuple[Marker, ...] = ()
    ticks_per_beat: int = Piece.ticks_per_beat
    locks: frozenset[int] = frozenset()
    colour: float = 0.5
    pace: float = 0.5
    groove: str = "auto"
    style: str | None = None
    intensity: float = 0.5
    drums: bool = True
    seed: int = 0
    free: bool = False
    sources: tuple[str, ...] = ()

    @cached_property
    def melody(self) -> Melody:
        return Melody(top_line(self.played.notes), self.tempo, self.meters, self.sections)

    @cached_property
    def sounding(self) -> tuple[Note, ...]:
        """The played notes that are heard with the band: a left hand gives way to the chart."""
        return without_old_chords(self.played.notes, self.melody.notes, self.chords)

    @cached_property
    def bars(self) -> list[Bar]:
        return self.meters.bars(self.end)

    @property
    def end(self) -> float:
        return self.sections[-1].end

    @property
    def meter(self) -> Meter:
        return self.meters.main(self.end)

    @property
    def bpm(self) -> float:
        return self.tempo.mean_bpm(0, self.end)

    @property
    def key(self) -> Key:
        """The key that holds for longest."""
        held: dict[Key, float] = {}
        ends = [start for start, _ in self.keys[1:]] + [self.end]
        for (start, key), end in zip(self.keys, ends, strict=True):
            held[key] = held.get(key, 0) + end - start
        return max(held, key=held.__getitem__)

    @property
    def section_labels(self) -> list[str]:
        """`Verse 1`, `Chorus 1`, `Bridge`: numbered where a name is used more than once."""
        totals, seen = Counter(section.name for section in self.sections), Counter[str]()
        labels = []
        for _, _, name in self.sections:
            seen[name] += 1
            labels.append(name.capitalize() + f" {seen[name]}" * (totals[name] > 1))
        return labels

    def key_at(self, position: float) -> Key:
        return self.keys[bisect_right(self.keys, position, lo=1, key=lambda pair: pair[0]) - 1][1]

    def bar_at(self, position: float) -> int:
        return bisect_right(self.bars, position, lo=1, key=lambda bar: bar.start) - 1

    def section_at(self, position: float) -> int:
        return bisect_right(self.sections, position, lo=1, key=lambda section: section.start) - 1

    def bars_between(self, start: float, end: float) -> range:
        """The bars that the stretch touches."""
        return range(self.bar_at(start), self.bar_at(end - 1e-6) + 1)

    def bars_of(self, section: int) -> range:
        return self.bars_between(*self.sections[section][:2])
