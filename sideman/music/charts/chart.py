"""What a typed chart says."""

from dataclasses import dataclass, field

from sideman.music.chords import ChordSpan
from sideman.music.keys import Key
from sideman.music.meter import MeterMap
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap

SLOWEST_BPM, FASTEST_BPM = 10, 600
# Chords and beat slashes in one bar.
MOST_SLOTS = 192


@dataclass(frozen=True)
class Chart:
    """A chart with its repeats written out. Where it says `?`, `chords` has a gap.

    `sections` cover it from 0 to `end`, or are empty if it has no headings. The chords are as
    written, whatever the `capo`.
    """

    chords: tuple[ChordSpan, ...]
    end: float
    sections: tuple[Section, ...] = ()
    meters: MeterMap = field(default_factory=MeterMap)
    tempo: TempoMap | None = None
    key: Key | None = None
    title: str = ""
    capo: int = 0
