"""What the engine is told, and what it asks to have done.

Positions count quarter notes. Times are seconds on any clock that only goes forward.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sideman.bridge.chart import VoicedChart
from sideman.bridge.settings import Settings
from sideman.music.chords import Chord
from sideman.music.keys import Key
from sideman.music.meter import Bar, Meter
from sideman.music.notes import Note

Port = Literal["thru", "band"]


@dataclass(frozen=True, slots=True)
class Heard:
    """A message from the player or the DAW; `forwarded` if it has gone out of thru already.

    It is handled as of its arrival, so whatever it sets off leaves `waited_s` later than that.
    """

    message: bytes
    forwarded: bool = True
    waited_s: float = 0.0


@dataclass(frozen=True)
class Wake:
    """Nothing has happened but that the engine's deadline has come."""


@dataclass(frozen=True)
class Unplugged:
    """A device or client has gone, and its note-offs will never come."""


@dataclass(frozen=True)
class Act:
    """One of `presets.controllers.BUTTONS`."""

    name: str


@dataclass(frozen=True)
class Learn:
    """Put this control on the next pedal, pad or knob that moves. None gives up waiting."""

    control: str | None


@dataclass(frozen=True)
class Configure:
    """As an event, new settings to follow; as an effect, settings that the player has changed."""

    settings: Settings


@dataclass(frozen=True)
class Load:
    chart: VoicedChart


@dataclass(frozen=True)
class Predict:
    """Which chord should sound at `start`? Positions lie on a timeline that only goes forward.

    `song` changes when what the model remembers no longer applies.
    """

    generation: int
    deadline_s: float
    song: int
    notes: tuple[Note, ...]
    bar: Bar
    start: float
    bpm: float
    playing: Chord | None
    section: str | None
    key: Key | None


@dataclass(frozen=True)
class Predicted:
    generation: int
    chord: Chord | None
    key: Key | None


@dataclass(frozen=True)
class HarmonizeLoop:
    """Chords for one pass of a loop, whose first bar starts at 0."""

    generation: int
    notes: tuple[Note, ...]
    length: float
    meter: Meter
    bpm: float
    key: Key | None


@dataclass(frozen=True)
class LoopHarmonized:
    generation: int
    chart: VoicedChart


@dataclass(frozen=True)
class TagStyle:
    """The player's latest notes, with `start` and `end` in seconds."""

    notes: tuple[Note, ...]
    now_s: float


@dataclass(frozen=True)
class Styled:
    style: str | None


@dataclass(frozen=True, slots=True)
class Send:
    port: Port
    message: bytes


@dataclass(frozen=True)
class Programs:
    """The groove's program changes. They would retune a plug-in, so they are no `Send`."""

    messages: tuple[bytes, ...]


@dataclass(frozen=True)
class Gate:
    """Whether the port callback may forward to thru by itself."""

    open: bool


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True, slots=True)
class Played:
    """A channel message that is the player's music: no echo, and not meant for a control."""

    message: bytes


@dataclass(frozen=True, slots=True)
class Echoed:
    """A message that was taken for the player's at `at_s`, and has proved to be our own."""

    at_s: float
    message: bytes


@dataclass(frozen=True)
class Moved:
    """The music has started, stopped or jumped: not by the player's first note."""

    rolling: bool


@dataclass(frozen=True)
class BarBegan:
    at_s: float
    bpm: float
    meter: Meter


@dataclass(frozen=True)
class ChordChanged:
    position: float
    at_s: float
    chord: Chord | None


Question = Predict | HarmonizeLoop | TagStyle
Answer = Predicted | LoopHarmonized | Styled
Event = Heard | Wake | Unplugged | Act | Learn | Configure | Load | Answer
Report = Played | Echoed | Moved | BarBegan | ChordChanged
Effect = Send | Programs | Gate | Notice | Configure | Question | Report
Emit = Callable[[Effect], None]
