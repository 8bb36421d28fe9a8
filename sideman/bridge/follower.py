"""Melody mode: keeps the notes played, puts questions to the chord model and takes its answers.

The model wants a timeline that only goes forward, so loops and locates are unrolled here.
"""

import math
from collections import deque
from dataclasses import dataclass
from itertools import islice, takewhile

from sideman.bridge.chart import VoicedChart
from sideman.bridge.events import Emit, HarmonizeLoop, LoopHarmonized, Predict, Predicted
from sideman.music.chords import Chord
from sideman.music.keys import Key
from sideman.music.meter import Bar
from sideman.music.notes import Note
from sideman.presets.cues import SLIVER

_KEPT_NOTES, _ASKED_NOTES = 4096, 192
_ASKED_BARS = 3
_LONGEST_LOOP_BARS = 256
_SIXTEENTH = 0.25
# A tune is no longer the loop's when so many of its last notes are new.
_NEW_NOTES, _OF_NOTES = 3, 8


@dataclass(slots=True)
class _Key:
    start: float
    pitch: int
    velocity: int
    end: float = math.inf


class Follower:
    """`forecast` is the best answer so far for the coming pulse."""

    def __init__(self, emit: Emit) -> None:
        self.forecast: Chord | None = None
        self.key: Key | None = None
        self.loop_chart: VoicedChart | None = None
        self._emit = emit
        self._played: deque[_Key] = deque(maxlen=_KEPT_NOTES)
        self._held: dict[int, _Key] = {}
        self._song = self._generation = self._fresh_from = self._loop_generation = 0
        self._shift = self._horizon = self._asked = 0.0
        self._loop_tune: set[tuple[int, int]] = set()
        self._new: deque[bool] = deque(maxlen=_OF_NOTES)

    @property
    def ceiling(self) -> int:
        """The lowest pitch of the last few, under which the band's keys should stay."""
        return min((key.pitch for key in islice(reversed(self._played), 4)), default=72)

    @property
    def awaits_loop_chart(self) -> bool:
        return bool(self._loop_tune) and self.loop_chart is None

    def forget(self) -> None:
        """A new song begins."""
        self._song += 1
        self._played.clear()
        self.forecast = self.key = None
        self.forget_loop()

    def forget_loop(self) -> None:
        self.loop_chart, self._loop_tune, self._loop_generation = None, set(), 0

    def compare_with_loop(self, pitch: int, within: float) -> None:
        """The loop's bars are being played again, and its chords last while the tune does."""
        step = round(within / _SIXTEENTH)
        self._new.append(all((step + slip, pitch) not in self._loop_tune for slip in (-1, 0, 1)))
        if sum(self._new) >= _NEW_NOTES:
            self.forget_loop()

    def jump_to(self, bar: Bar) -> None:
        self._shift = self._horizon - bar.start
        self._horizon += bar.end - bar.start
        self._new.clear()
        self.close_pulse()

    def rewind(self, length: float) -> None:
        """A loop of whole bars has turned, and the timeline goes straight on."""
        self._shift += length
        self.close_pulse()

    def press(self, pitch: int, velocity: int, position: float) -> None:
        self.lift(pitch, position)
        self._held[pitch] = _Key(position + self._shift, pitch, velocity)
        self._played.append(self._held[pitch])

    def lift(self, pitch: int, position: float) -> None:
        if key := self._held.pop(pitch, None):
            key.end = max(key.start, position + self._shift)

    def lift_all(self, position: float) -> None:
        for pitch in list(self._held):
            self.lift(pitch, position)

    def ask(
        self,
        bar: Bar,
        pulse: float,
        deadline_s: float,
        bpm: float,
        playing: Chord | None,
        section: str | None,
        key: Key | None,
    ) -> None:
        start = pulse + self._shift
        if start < self._asked - SLIVER:
            return
        bar = Bar(bar.start + self._shift, bar.end + self._shift, bar.meter)
        self._asked, self._horizon = start, max(self._horizon, bar.end)
        self._generation += 1
        notes = self._notes(bar.start - _ASKED_BARS * bar.meter.length, start, _ASKED_NOTES)
        self._emit(
            Predict(
                self._generation,
                deadline_s,
                self._song,
                notes,
                bar,
                start,
                bpm,
                playing,
                section,
                key,
            )
        )

    def close_pulse(self) -> None:
        """The band has chosen, so answers still on their way are too late."""
        self._fresh_from = self._generation + 1

    def ask_about_loop(self, first: Bar, end: float, bpm: float, key: Key | None) -> None:
        """Call as a pass ends. One that is silent, or like the last, keeps the chords."""
        origin, length = first.start + self._shift, end - first.start
        notes = tuple(
            Note(max(0, note.start - origin), note.end - origin, note.pitch, note.velocity)
            for note in self._notes(origin - _SIXTEENTH / 2, origin + length, _KEPT_NOTES)
            if note.start < origin + length - _SIXTEENTH / 2 and note.end > origin + _SIXTEENTH / 2
        )
        tune = {(round(note.start / _SIXTEENTH), note.pitch) for note in notes}
        # A question is lost if the models are restarting.
        wanted = tune != self._loop_tune or self.loop_chart is None
        if tune and wanted and length <= _LONGEST_LOOP_BARS * first.meter.length:
            self._generation += 1
            self._loop_tune, self._loop_generation = tune, self._generation
            self._emit(HarmonizeLoop(self._generation, notes, length, first.meter, bpm, key))

    def hear(self, answer: Predicted | LoopHarmonized) -> bool:
        """Whether the answer was still wanted."""
        if isinstance(answer, Predicted):
            if answer.generation < self._fresh_from:
                return False
            self.forecast, self.key = answer.chord or self.forecast, answer.key or self.key
        elif answer.generation == self._loop_generation:
            self.loop_chart = answer.chart
        else:
            return False
        return True

    def _notes(self, since: float, until: float, most: int) -> tuple[Note, ...]:
        recent = takewhile(lambda key: key.end > since, islice(reversed(self._played), most))
        notes = (
            Note(key.start, min(key.end, until), key.pitch, key.velocity)
            for key in recent
            if key.start < until
        )
        return tuple(sorted(notes))
