"""The band's coming notes and its sounding ones. Every note-on passes through here."""

import math
from bisect import insort
from collections.abc import Container, Iterable
from typing import NamedTuple

from sideman.bridge import midi
from sideman.bridge.events import Emit, Send
from sideman.music.notes import DRUM_CHANNEL
from sideman.presets.cues import SLIVER

# After a stall, a note this many beats overdue is left out unless it should still be sounding.
_OVERDUE = 0.25


class Stroke(NamedTuple):
    start: float
    end: float
    channel: int
    pitch: int
    velocity: int


class Schedule:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._coming: list[Stroke] = []
        self._ends: dict[tuple[int, int], float] = {}

    @property
    def due(self) -> float:
        """The next position at which something starts or ends."""
        return min([self._coming[0].start if self._coming else math.inf, *self._ends.values()])

    def add(self, stroke: Stroke) -> None:
        insort(self._coming, stroke)

    def replace(self, position: float, strokes: Iterable[Stroke]) -> None:
        """From `position` on, play these and not what was planned."""
        kept = [stroke for stroke in self._coming if stroke.start < position - SLIVER]
        self._coming = sorted([*kept, *strokes])

    def damp(self, position: float) -> None:
        """End at `position` the pitched notes that start before it."""
        for key, end in self._ends.items():
            if key[0] != DRUM_CHANNEL:
                self._ends[key] = min(end, position)
        self._coming = [
            stroke._replace(end=min(stroke.end, position))
            if stroke.channel != DRUM_CHANNEL and stroke.start < position - SLIVER
            else stroke
            for stroke in self._coming
        ]

    def rewind(self, length: float) -> None:
        """Let the sounding notes ring on through a loop's jump back by `length`."""
        self._coming.clear()
        self._ends = {key: end - length for key, end in self._ends.items()}

    def skip(self, position: float) -> None:
        """The notes before `position` have been played already."""
        self._coming = [stroke for stroke in self._coming if stroke.start >= position]

    def play(self, position: float) -> None:
        for key in [key for key, end in self._ends.items() if end <= position]:
            self._lift(key)
        while self._coming and self._coming[0].start <= position:
            start, end, channel, pitch, velocity = self._coming.pop(0)
            if end > position or position - start < _OVERDUE:
                if (channel, pitch) in self._ends:
                    self._lift((channel, pitch))
                self._ends[channel, pitch] = end
                self._emit(Send("band", midi.note_on(channel, pitch, velocity)))

    def release(self, channels: Container[int] = range(16)) -> None:
        self._coming = [stroke for stroke in self._coming if stroke.channel not in channels]
        for key in [key for key in self._ends if key[0] in channels]:
            self._lift(key)

    def _lift(self, key: tuple[int, int]) -> None:
        del self._ends[key]
        self._emit(Send("band", midi.note_off(*key)))
