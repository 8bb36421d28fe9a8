"""Notes and the tracks that hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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


class PackedControls(Sequence[Control]):
    """Reads and compares as a tuple of controls, in a tenth of the memory."""

    def __init__(self, starts: Sequence[float], numbers: bytes, values: Sequence[int]) -> None:
        self._fields = starts, numbers, values

    def __len__(self) -> int:
        return len(self._fields[0])

    def __iter__(self) -> Iterator[Control]:
        return map(Control, *self._fields)

    def __getitem__(self, index: Any) -> Any:
        picked = [field[index] for field in self._fields]
        return tuple(map(Control, *picked)) if isinstance(index, slice) else Control(*picked)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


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
    controls: Sequence[Control] = ()

    @property
    def is_drums(self) -> bool:
        return self.channel == DRUM_CHANNEL
