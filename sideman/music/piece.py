"""What a music file holds, whatever its format."""

from dataclasses import dataclass, field

from sideman.music.chords import ChordSpan
from sideman.music.keys import Key
from sideman.music.meter import MeterMap
from sideman.music.notes import Note, Ornament, Track
from sideman.music.sections import Marker
from sideman.music.tempo import TempoMap


@dataclass(frozen=True)
class Piece:
    """`chords` are the symbols written in a lead sheet. `key` is only ever written, never read:
    DAWs save C major whatever the song."""

    tracks: tuple[Track, ...]
    tempo: TempoMap = field(default_factory=TempoMap)
    meters: MeterMap = field(default_factory=MeterMap)
    markers: tuple[Marker, ...] = ()
    chords: tuple[ChordSpan, ...] = ()
    key: Key | None = None
    ticks_per_beat: int = 960
    # From a score: each bar's printed number, which starts again where a repeat goes back.
    bar_numbers: tuple[int, ...] = ()
    ornaments: tuple[Ornament, ...] = ()
    # The notes were heard in a recording, so the bars and the tempo mean nothing.
    recorded: bool = False

    @property
    def pitched_notes(self) -> list[Note]:
        """Every note but the drums', in order of start."""
        return sorted(note for track in self.tracks if not track.is_drums for note in track.notes)

    @property
    def end(self) -> float:
        return max((note.end for track in self.tracks for note in track.notes), default=0.0)
