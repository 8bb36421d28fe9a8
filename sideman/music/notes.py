"""Notes and the tracks that hold them."""

from dataclasses import dataclass
from typing import NamedTuple

DRUM_CHANNEL = 9
SUSTAIN_PEDAL = 64
# Past the controller numbers. A bend runs from 0 to 16,383, and rests at 8,192.
PITCH_BEND, PRESSURE = 128, 129


class Note(NamedTuple):
    start: float
    end: float
    pitch: int
    velocity: int = 80


class Control(NamedTuple):
    """A control change, such as a move of the sustain pedal."""

    start: float
    number: int
    value: int


class Ornament(NamedTuple):
    """A written note with a trill, turn or the like. `sign` is its name in MusicXML."""

    start: float
    end: float
    pitch: int
    sign: str


@dataclass(frozen=True)
class Track:
    """One instrument's part, with its notes in order of start."""

    name: str
    notes: tuple[Note, ...]
    channel: int = 0
    program: int | None = None
    controls: tuple[Control, ...] = ()

    @property
    def is_drums(self) -> bool:
        return self.channel == DRUM_CHANNEL
