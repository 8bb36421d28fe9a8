"""Keeping time for others: the click, clock for other gear, and the tempo of taps."""

import math

from sideman.bridge import midi
from sideman.bridge.events import Emit, Send
from sideman.bridge.midi import TICKS_PER_BEAT
from sideman.bridge.pace import FASTEST_BPM, SLOWEST_BPM
from sideman.bridge.schedule import Schedule, Stroke
from sideman.music.notes import DRUM_CHANNEL

_HIGH_WOOD_BLOCK, _LOW_WOOD_BLOCK = 76, 77
_LONGEST_TAP_S = 2.0
_TAPS = 5


class Metronome:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._clicks = Schedule(emit)
        self._tick: int | None = None
        self._taps_s: list[float] = []

    @property
    def due(self) -> float:
        tick = math.inf if self._tick is None else self._tick / TICKS_PER_BEAT
        return min(tick, self._clicks.due)

    def click(self, position: float, downbeat: bool) -> None:
        block, velocity = (_HIGH_WOOD_BLOCK, 110) if downbeat else (_LOW_WOOD_BLOCK, 85)
        self._clicks.add(Stroke(position, position + 0.125, DRUM_CHANNEL, block, velocity))

    def skip(self, position: float) -> None:
        """The clicks before `position` have been played already."""
        self._clicks.skip(position)

    def lead(self, position: float) -> None:
        """Send clock from here. Through a count-in it gives the tempo; Start comes at 0."""
        self._tick = round(position * TICKS_PER_BEAT)

    def play(self, position: float) -> None:
        while self._tick is not None and self._tick / TICKS_PER_BEAT <= position:
            if self._tick == 0:
                self._emit(Send("band", bytes((midi.START,))))
            self._emit(Send("band", bytes((midi.CLOCK,))))
            self._tick += 1
        self._clicks.play(position)

    def stop(self) -> None:
        self._clicks.release()
        if self._tick is not None:
            self._tick = None
            self._emit(Send("band", bytes((midi.STOP,))))

    def tap(self, now: float, pulse: float) -> float | None:
        """The tempo, if this is not the first tap. A tap lasts `pulse` quarter notes."""
        if self._taps_s and not 0 < now - self._taps_s[-1] < _LONGEST_TAP_S:
            self._taps_s.clear()
        taps = self._taps_s = [*self._taps_s, now][-_TAPS:]
        if len(taps) < 2:
            return None
        bpm = 60 * pulse * (len(taps) - 1) / (taps[-1] - taps[0])
        return round(min(max(bpm, SLOWEST_BPM), FASTEST_BPM), 1)
