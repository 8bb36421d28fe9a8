"""Walks the band through the bars: at each pulse, settles the chord and has it played."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sideman.bridge.accompanist import Accompanist
from sideman.bridge.chart import VoicedChart, bar_at
from sideman.bridge.events import BarBegan, ChordChanged, Emit
from sideman.bridge.follower import Follower
from sideman.bridge.manner import Manner
from sideman.bridge.metronome import Metronome
from sideman.bridge.midi import TICKS_PER_BEAT
from sideman.bridge.settings import Settings
from sideman.bridge.transport import TURN_S, Transport
from sideman.music.chords import Chord
from sideman.music.meter import Bar, MeterMap
from sideman.presets.cues import SLIVER
from sideman.presets.groove import Groove

# Quarter notes before a pulse. The last question comes late enough to hear the sixteenth before
# it; the earlier ones let clients show what is coming.
LAST_ASK = 0.125
_ASKS = (0.875, 0.375, LAST_ASK)
# A pulse's notes are worked out this far ahead of it, so that sending them is all that is left.
_SETTLE = 1 / 32
# A left-hand chord that comes this little before a pulse was meant for it.
_ANTICIPATION_S = 0.04
_SIXTEENTH = 0.25


class Loop(NamedTuple):
    start: float
    end: float

    def holds(self, position: float) -> bool:
        return self.start <= position + SLIVER < self.end


class Conductor:
    def __init__(self, settings: Settings, grooves: Mapping[str, Groove], emit: Emit) -> None:
        self.transport = Transport(settings.tempo)
        self.band = Accompanist(settings, grooves, emit)
        self.follower = Follower(emit)
        self.manner = Manner(emit)
        self.metronome = Metronome(emit)
        self.meters = MeterMap.constant(settings.meter)
        self.asks: tuple[float, ...] = _ASKS
        self.chart: VoicedChart | None = None
        self.loop: Loop | None = None
        self.hand_chord: Chord | None = None
        self._emit = emit
        # It outlasts a stop, and so do its chords.
        self._last_loop = Loop(0, 0)
        self._rolling = False
        self._announced: Chord | None = None
        self._bar: Bar | None = None
        self._settled = self._pulse = self._reached = self._entered_at = self._left_at = 0.0
        self._asks: list[float] = []
        self._halted_s, self._release_s = -math.inf, math.inf

    @property
    def settings(self) -> Settings:
        return self.band.settings

    @property
    def intensity(self) -> float:
        chosen = self.settings.intensity
        return self.manner.intensity(chosen) if self.settings.dynamics else chosen

    @property
    def style(self) -> str | None:
        """What the `auto` groove goes by: the chart's style if it has one, else the player's."""
        written = self.chart.style if self.chart and self.settings.mode == "chart" else None
        return written or self.manner.style

    @property
    def chart_in_hand(self) -> VoicedChart | None:
        known = self.known(self._settled)
        return known[0] if known else None

    def bar_at(self, position: float) -> Bar:
        if self.chart and self.settings.mode == "chart":
            return self.chart.bar_at(position)
        return bar_at(self.meters, position)

    def known(self, position: float) -> tuple[VoicedChart, float] | None:
        """The chart that holds at `position`, and where its top lies."""
        loop, mode = self.loop, self.settings.mode
        # The pulse at a loop's end is settled before the DAW turns, so we turn first.
        turning = loop and position > loop.end - SLIVER and self._is_whole_bars(loop)
        turn = loop.end - loop.start if loop and turning else 0
        if mode == "chart" and self.chart:
            return self.chart, turn
        in_loop = loop or (self._rolling and self._last_loop.holds(position))
        if mode == "melody" and in_loop and self.follower.loop_chart:
            return self.follower.loop_chart, self.bar_at(self._last_loop.start).start + turn
        return None

    def press(self, pitch: int, velocity: int, now: float) -> None:
        position, last = self.transport.position(now), self._last_loop
        self.follower.press(pitch, velocity, position)
        if not self.loop and last.holds(position):
            self.follower.compare_with_loop(pitch, position - self.bar_at(last.start).start)

    def enter(self, now: float) -> bool:
        """The transport has begun to move. True if it has only turned a loop."""
        position = self.transport.position(now)
        span = Loop(position, self._left_at)
        turned = self.transport.is_daws and now - self._halted_s < TURN_S
        turned = turned and span.end - span.start >= 1 and span.end in self.bar_at(span.end).pulses
        seamless = turned and span == self.loop and self._release_s < math.inf
        self._release_s = math.inf
        self.metronome.stop()
        self._change_loop(span if turned else None, self.bar_at(position))
        self._entered_at = position
        if not turned:
            self.band.forget_call()
        if not turned and abs(position - self._left_at) > _SIXTEENTH:
            self.follower.forecast = None
        if self.settings.clock == "lead":
            self.metronome.lead(position)
        if seamless:
            self._turn(span)
        else:
            self.band.release()
            self.band.chord = None
            self._resume(position)
        return turned

    def _turn(self, loop: Loop) -> None:
        """The band, which knew of the loop, may be some way into its top already."""
        chord, length = self.band.chord, loop.end - loop.start
        played = self._reached - length + 2 * SLIVER
        self.band.schedule.rewind(length)
        self._resume(loop.start)
        self.metronome.skip(played)
        if self.band.chord == chord:
            self.band.schedule.skip(played)
        else:
            self.band.schedule.damp(loop.start)

    def rejoin(self, now: float) -> None:
        """The bars or the source of chords have changed while the music moves."""
        position = self._position(now)
        self.follower.lift_all(position)
        self.follower.jump_to(self.bar_at(position))
        self._resume(position)

    def _resume(self, position: float) -> None:
        """Take up the music at `position`, which need not be on a pulse."""
        self._rolling, self._bar, self._pulse = True, None, position
        self.band.rest()
        self._announced = None
        for note in self.manner.keys.values():
            self.follower.press(note.pitch, note.velocity, position)
        self._settle()

    def halt(self, now: float) -> None:
        position = self.transport.position(now)
        self._rolling, self._halted_s = False, now
        self._left_at = _nearby_beat(self.transport.next_tick(now), self.bar_at(position))
        self.follower.lift_all(position)
        if self.loop and self._left_at == self.loop.end and self._is_whole_bars(self.loop):
            # What is sounding belongs to the top of the loop, if the DAW goes there.
            self._release_s = now + TURN_S
        else:
            self.fall_silent()

    def fall_silent(self) -> None:
        self._release_s = math.inf
        self.band.schedule.release()
        self.metronome.stop()

    def rethink(self, now: float) -> None:
        """The chord's source has news, which is to be played at once."""
        position = max(self._position(now), self._settled)
        if self._rolling and self.transport.time_of(self._pulse) - now > _ANTICIPATION_S:
            self._play(min(position, self._pulse))

    def take_loop_chart(self, now: float) -> None:
        """A chord that has been struck keeps its pulse: cut short, it would be a wrong note."""
        if self.band.chord is None or self._position(now) < self._settled:
            self.rethink(now)

    def next_deadline(self) -> float:
        if not self._is_moving:
            return self._release_s
        steps = (self._pulse - _SETTLE, *self._asks[:1], self.band.schedule.due, self.metronome.due)
        return min(self._release_s, self.transport.time_of(min(steps)) - self._lead_s)

    def advance(self, now: float) -> None:
        if now >= self._release_s:
            self.fall_silent()
        if not self._is_moving:
            return
        position = self._reached = self._position(now) + SLIVER
        while position >= self._pulse - _SETTLE:
            self.band.schedule.play(min(position, self._pulse - _SETTLE))
            self._settle()
        if self._asks and position >= self._asks[0]:
            self._asks = [ask for ask in self._asks if ask > position]
            self._ask()
        self.metronome.play(position)
        self.band.schedule.play(position)

    @property
    def _is_moving(self) -> bool:
        """Also from a DAW's return to the top of the loop until its next tick."""
        at_top = self.loop is not None and self.transport.cued_at == self.loop.start
        return self._rolling or (at_top and self._release_s < math.inf)

    @property
    def _lead_s(self) -> float:
        return self.settings.latency_ms / 1000 if self.transport.daw_leads else 0

    def _position(self, now: float) -> float:
        return self.transport.coasting(now + self._lead_s)

    def _is_whole_bars(self, loop: Loop) -> bool:
        return all(self.bar_at(position).start == position for position in loop)

    def _change_loop(self, loop: Loop | None, bar: Bar) -> None:
        if loop and loop != self._last_loop:
            self._last_loop = loop
            self.follower.forget_loop()
        self.loop = loop
        if loop and self.settings.mode == "melody":
            self._ask_about(loop)
        if loop and self._is_whole_bars(loop):
            self.follower.rewind(loop.end - loop.start)
        else:
            self.follower.jump_to(bar)

    def _settle(self) -> None:
        position = self._settled = self._pulse
        if self.loop and position > self.loop.end + SLIVER:
            self.loop = None
        bar = self.bar_at(position)
        if bar != self._bar:
            self._bar = bar
            if position > -SLIVER:
                self.band.open_bar(bar, self.transport.bpm, self.style)
            self._emit(BarBegan(self.transport.time_of(bar.start), self.transport.bpm, bar.meter))
        pulses = [*bar.pulses, bar.end]
        on_pulse = any(abs(pulse - position) < SLIVER for pulse in pulses)
        if on_pulse and (self.settings.click or position < -SLIVER):
            self.metronome.click(position, downbeat=position < bar.start + SLIVER)
        self.follower.close_pulse()
        self._play(position)
        self._pulse = next(pulse for pulse in pulses if pulse > position + SLIVER)
        asks = self.asks if self.settings.mode == "melody" else ()
        self._asks = [self._pulse - ahead for ahead in asks]
        if not asks and position > -SLIVER and (known := self.known(position)):
            chart, origin = known
            self._pulse = min(self._pulse, origin + chart.next_change(position - origin))

    def _play(self, position: float) -> None:
        loop, mode = self.loop, self.settings.mode
        if position < -SLIVER:
            return
        if known := self.known(position):
            turns = loop is not None and self.bar_at(position).end == loop.end
            self.band.read(position, *known, self.intensity, look_ahead=not turns)
            self.follower.forecast = self.band.chord
        elif mode in ("melody", "left-hand"):
            chord = self.follower.forecast if mode == "melody" else self.hand_chord
            if loop and position == loop.start and self.follower.awaits_loop_chart:
                # It takes some milliseconds, so the drums begin and the others wait for it.
                chord = None
            self.band.follow(position, chord, self.intensity, self.follower.ceiling)
        if self.band.chord != self._announced:
            self._announced = self.band.chord
            self._emit(ChordChanged(position, self.transport.time_of(position), self.band.chord))

    def _ask_about(self, loop: Loop) -> None:
        if self.follower.loop_chart and self._entered_at > loop.start + _SIXTEENTH:
            # Part of a pass says less than the whole one that we know.
            return
        first = self.bar_at(loop.start)
        self.follower.ask_about_loop(first, loop.end, self.transport.bpm, self.settings.key)

    def _ask(self) -> None:
        if self.loop and self._pulse == self.loop.end and not self._asks:
            # Asked before the turn, the next pass's chords are there for its downbeat.
            self._ask_about(self.loop)
        self.follower.ask(
            self.bar_at(self._pulse),
            self._pulse,
            self.transport.time_of(self._pulse - _SETTLE) - self._lead_s,
            self.transport.bpm,
            self.band.chord,
            self.band.section,
            self.settings.key,
        )


def _nearby_beat(position: float, bar: Bar) -> float:
    """A loop ends on a beat, give or take a tick. A locate by hand falls anywhere."""
    beat = min([*bar.pulses, bar.end], key=lambda pulse: abs(pulse - position))
    return beat if abs(beat - position) < 1.5 / TICKS_PER_BEAT else position
