"""The band as a pure state machine: `handle(event, now)` gives effects, `next_deadline()` a time.

It has no clock, port, thread or file, so the daemon, offline rendering and tests all drive it.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.bridge.conductor import Conductor
from sideman.bridge.feedback import Feedback
from sideman.bridge.left_hand import LeftHand
from sideman.bridge.remote import Remote, turned
from sideman.bridge.settings import Settings
from sideman.bridge.transport import TURN_S
from sideman.music.meter import MeterMap
from sideman.music.notes import DRUM_CHANNEL
from sideman.presets.groove import Groove

# After a stop, the hands must rest this long before a note starts the band again.
_REARM_S = 2.0
# The notes that are down may be the DAW's or a player's, so they are left alone.
_CLOCK_GONE = (
    "The MIDI clock broke off with no Stop, so the band has paused. If a note hangs, press panic."
)


class Engine:
    def __init__(self, settings: Settings, grooves: Mapping[str, Groove]) -> None:
        self._effects: list[ev.Effect] = []
        self._now = self._waited_s = 0.0
        self.conductor = Conductor(settings, grooves, self._emit)
        self.feedback = Feedback(self._emit)
        self.remote = Remote()
        self._transport = self.conductor.transport
        self._left_hand = LeftHand()
        self._thru = midi.Held()
        self._run: int | None = None
        self._let_go_s = math.inf
        self._armed_s = -math.inf

    @property
    def settings(self) -> Settings:
        return self.conductor.settings

    def next_deadline(self) -> float:
        """When to send `Wake` if nothing else has happened; infinite if there is no need."""
        return min(
            self.conductor.next_deadline(),
            self._transport.next_deadline(),
            self.feedback.next_deadline(),
            self._left_hand.due_s,
            self._let_go_s + TURN_S,
        )

    def handle(self, event: ev.Event, now: float) -> list[ev.Effect]:
        self._now = now
        self._waited_s = event.waited_s if isinstance(event, ev.Heard) else 0.0
        match event:
            case ev.Heard(message, forwarded):
                self._hear(message, forwarded)
            case ev.Predicted():
                self.conductor.follower.hear(event)
            case ev.LoopHarmonized():
                if self.conductor.follower.hear(event):
                    self.conductor.take_loop_chart(now)
            case ev.Styled(style):
                self.conductor.manner.style = style
            case ev.Act(name):
                self._act(name)
            case ev.Learn(control):
                self.remote.learning = control
            case ev.Configure(settings):
                self._configure(settings)
            case ev.Load(chart):
                self.conductor.chart = chart
                if self.settings.mode == "chart":
                    self.conductor.band.forget_section()
                    self._start_over()
            case ev.Unplugged():
                self._release()
        if now >= self.next_deadline():
            self._advance()
        effects, self._effects = self._effects, []
        return effects

    def _emit(self, effect: ev.Effect) -> None:
        self._effects.append(effect)
        if isinstance(effect, ev.Send):
            self.feedback.sent(effect, self._now, self._waited_s)

    def _advance(self) -> None:
        now, was_daws = self._now, self._transport.is_daws
        self._transport.advance(now)
        if was_daws and not self._transport.is_daws:
            self._emit(ev.Notice(_CLOCK_GONE))
            self._keep_up()
        if self.feedback.advance(now):
            self._let_go(self._thru.release_all_but(self.feedback.hands()))
        if now >= self._let_go_s + TURN_S:
            self._lift_keys(self._let_go_s)
        if now >= self._left_hand.due_s:
            self._take_left_hand()
        self.conductor.advance(now)

    def _keep_up(self, announce: bool = True) -> None:
        """Bring the band into line with whatever the transport has just done."""
        run = self._transport.run
        if run == self._run:
            return
        if self._run is not None:
            self.conductor.halt(self._now)
        self._run = run
        if announce:
            self._emit(ev.Moved(rolling=run is not None))
        if run is not None and self.conductor.enter(self._now):
            # Whoever is playing along with a loop keeps their notes through its turn.
            self._let_go_s = math.inf

    def _hear(self, message: bytes, forwarded: bool) -> None:
        if not midi.is_understood(message):
            if not forwarded and message[:1] == bytes((midi.SYSEX,)) and not self.feedback.looping:
                self._emit(ev.Send("thru", message))
        elif message[0] < midi.SYSEX:
            is_echo = self.feedback.is_echo(message, self._now)
            if forwarded:
                self.feedback.sent(ev.Send("thru", message), self._now)
            if not is_echo or (forwarded and not midi.is_note_off(message)):
                self._thru.hear(message, self._now)
            if not is_echo:
                if not forwarded:
                    self._emit(ev.Send("thru", message))
                self._hear_player(message)
        elif self.settings.clock == "follow":
            was_daws = self._transport.is_daws
            self._transport.hear(message, self._now)
            if message[0] == midi.STOP or (was_daws and not self._transport.is_daws):
                # A DAW lifts its own notes just after Stop; we wait, and lift what is left.
                self._let_go_s = self._now
            self._keep_up()

    def _hear_player(self, message: bytes) -> None:
        if (control := self.remote.learning) and (trigger := self.remote.learn(message)):
            self.remote.learning = None
            others = {old: name for old, name in self.settings.bindings.items() if name != control}
            self._change(replace(self.settings, bindings={**others, trigger: control}))
            self._emit(ev.Notice(f"{control} is now on {trigger}."))
        elif gesture := self.remote.hear(message, self.settings):
            if gesture.value is not None:
                self._act(gesture.control, gesture.value)
        else:
            self._emit(ev.Played(message))
            if midi.channel(message) == DRUM_CHANNEL:
                return
            if midi.is_note_on(message):
                self._press(message[1], message[2])
            elif midi.is_note_off(message):
                self._lift(message[1])
            elif midi.silences_all(message):
                for pitch in list(self.conductor.manner.keys):
                    self._lift(pitch)

    def _press(self, pitch: int, velocity: int) -> None:
        now, mode, conductor = self._now, self.settings.mode, self.conductor
        if now < self._armed_s:
            self._armed_s = now + _REARM_S
        if mode == "melody" or (mode == "chart" and conductor.chart):
            self._start_on_note()
        conductor.manner.press(pitch, velocity, now)
        if mode == "left-hand" and pitch < self.settings.split:
            self._left_hand.press(pitch, now)
        elif self._run is not None:
            conductor.press(pitch, velocity, now)

    def _lift(self, pitch: int) -> None:
        now, hand = self._now, self._left_hand
        self.conductor.manner.lift(pitch, now)
        self.conductor.follower.lift(pitch, self._transport.position(now))
        if pitch in hand.keys:
            hand.lift(pitch, now)
            if self._run is None and not hand.keys:
                self.conductor.band.schedule.release()

    def _take_left_hand(self) -> None:
        conductor, chord = self.conductor, self._left_hand.decide()
        if chord is None:
            return
        conductor.hand_chord = chord
        if self._run is not None:
            conductor.rethink(self._now)
        elif not self._start_on_note() and self._left_hand.keys:
            conductor.band.hold(chord, conductor.follower.ceiling)

    def _start_on_note(self) -> bool:
        free = self._run is None and not self._transport.daw_leads
        starts = free and self.settings.start_on_note and self._now >= self._armed_s
        if starts:
            self._start(count_in=0, announce=False)
        return starts

    def _start(self, count_in: int, announce: bool = True) -> None:
        self.conductor.follower.forget()
        self._transport.set_tempo(self.settings.tempo, self._now)
        self._transport.start(count_in * self.conductor.bar_at(-0.01).start, self._now)
        self._keep_up(announce)

    def _stop(self) -> None:
        self._transport.sit_out(self._now)
        self._keep_up()
        self.conductor.fall_silent()
        self.conductor.band.forget_section()
        self._release()
        self._armed_s = self._now + _REARM_S

    def _start_over(self) -> None:
        """The mode, metre or chart has changed under the band."""
        conductor = self.conductor
        self._release()
        conductor.follower.forget_loop()
        conductor.band.chord = conductor.hand_chord = None
        if self._run is None:
            return
        if not self._transport.is_daws and self.settings.mode == "off":
            self._stop()
        elif not self._transport.is_daws and self.settings.mode == "chart":
            self._start(self.settings.count_in)
        else:
            conductor.rejoin(self._now)

    def _release(self) -> None:
        self._lift_keys(self._now)
        self.conductor.band.release()

    def _lift_keys(self, until_s: float) -> None:
        """Of the player's notes and pedals, those that have been down since `until_s`."""
        self._let_go_s = math.inf
        self._let_go(self._thru.release(until_s))

    def _let_go(self, lifts: list[bytes]) -> None:
        for message in lifts:
            self._emit(ev.Send("thru", message))
            self._emit(ev.Played(message))
            if midi.is_note_off(message):
                self._lift(message[1])

    def _act(self, control: str, value: int = 0) -> None:
        band, rolling = self.conductor.band, self._run is not None
        match control:
            case "start" | "start-stop" if not rolling:
                if not self._transport.rejoin():
                    self._start(self.settings.count_in)
            case "stop" | "start-stop":
                self._stop()
            case "panic":
                self._stop()
                for port in ("thru", "band"):
                    self._effects.extend(ev.Send(port, message) for message in midi.PANIC)
            case "tap":
                pulse = self.conductor.bar_at(self._transport.position(self._now)).meter.pulses
                if bpm := self.conductor.metronome.tap(self._now, (*pulse, 1.0)[1]):
                    self._change(replace(self.settings, tempo=bpm))
            case "fill":
                band.fill = rolling
            case "verse" | "chorus" | "section":
                band.call(control, at_once=not rolling)
            case _:
                self._change(turned(self.settings, control, value, tuple(band.grooves)))

    def _change(self, settings: Settings) -> None:
        if settings != self.settings:
            self._configure(settings)
            self._emit(ev.Configure(settings))

    def _configure(self, new: Settings) -> None:
        conductor, old = self.conductor, self.settings
        conductor.band.settings = new
        if new.tempo != old.tempo:
            self._transport.set_tempo(new.tempo, self._now)
        if new.clock != old.clock:
            self._stop()
            self._transport.forget_daw(self._now)
        if new.key != old.key:
            conductor.follower.forget_loop()
        if new.meter != old.meter:
            conductor.meters = MeterMap.constant(new.meter)
        if new.mode != old.mode:
            conductor.band.forget_section()
        if (new.mode, new.meter) != (old.mode, old.meter):
            self._start_over()
        elif set(new.mute) - set(old.mute):
            conductor.band.mute()
        if self._run is None:
            conductor.band.choose_groove(conductor.bar_at(-0.01), new.tempo, conductor.style)
