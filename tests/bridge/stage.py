"""The engine on a pretend clock, with the real models answering at once."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from scripts.bridge import rig
from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.bridge.advisor import Advisor
from sideman.bridge.chart import VoicedChart
from sideman.bridge.engine import Engine
from sideman.bridge.settings import Settings, parse_changes
from sideman.bridge.state import describe_engine
from sideman.music.chords import parse_label
from sideman.music.voicing import Voicing, bass_pitch, choose_keys
from sideman.presets.grooves import load_grooves

START, CONTINUE, STOP, CLOCK = b"\xfa", b"\xfb", b"\xfc", b"\xf8"
KEYS, BASS, DRUMS = 1, 2, 9
TUNE = rig.TUNE
grooves = cache(load_grooves)


def locate(beats):
    sixteenths = round(4 * beats)
    return bytes((0xF2, sixteenths & 127, sixteenths >> 7))


def chart_of(*labels, beats=4, **fields):
    chords = [(index * beats, parse_label(label)) for index, label in enumerate(labels)]
    voicings = tuple(
        Voicing(at, at + beats, chord, bass_pitch(chord), choose_keys(chord))
        for at, chord in chords
        if chord
    )
    return VoicedChart(voicings, beats * len(labels), **fields)


class Onset(NamedTuple):
    at_s: float
    channel: int
    pitch: int
    velocity: int


class Stage:
    """`sent` has all that went out of each port, with its time. It starts at 120 bpm."""

    def __init__(self, models=True, **settings):
        self.engine = Engine(Settings(**parse_changes({"tempo": 120, **settings})), grooves())
        self.advisor = Advisor() if models else None
        self.now = 0.0
        self.sent = {"thru": [], "band": []}
        self.effects = []
        self.gate_open = True
        self.on_send = lambda send: None

    @property
    def state(self):
        return describe_engine(self.engine, self.now)

    def handle(self, event):
        effects = self.engine.handle(event, self.now)
        for effect in effects:
            self.effects.append(effect)
            if isinstance(effect, ev.Send):
                self._send(effect)
            elif isinstance(effect, ev.Gate):
                self.gate_open = effect.open
        for effect in effects if self.advisor else ():
            if isinstance(effect, ev.Predict | ev.HarmonizeLoop):
                self.handle(self.advisor.answer(effect))

    def wait(self, seconds):
        end = self.now + seconds
        for _ in range(100_000):
            if (deadline := self.engine.next_deadline()) > end:
                self.now = end
                return
            self.now = max(self.now, deadline)
            self.handle(ev.Wake())
        raise AssertionError("the engine's deadline never moves on")

    def hear(self, *messages):
        for message in map(bytes, messages):
            if forwarded := self.gate_open and message[0] <= 0xF0:
                self._send(ev.Send("thru", message))
            self.handle(ev.Heard(message, forwarded))

    def press(self, *pitches, velocity=80):
        self.hear(*(midi.note_on(0, pitch, velocity) for pitch in pitches))

    def lift(self, *pitches):
        self.hear(*(midi.note_off(0, pitch) for pitch in pitches))

    def play(self, pitches, velocity=80):
        """A note a beat, with no clock."""
        for pitch in pitches:
            self.press(pitch, velocity=velocity)
            self.wait(0.45)
            self.lift(pitch)
            self.wait(0.05)

    def roll(self, beats, tune=(), bpm=120):
        """A DAW's clock, with a note of `tune` on each beat."""
        for tick in range(round(24 * beats)):
            self.hear(CLOCK)
            if tick // 24 < len(tune) and tick % 24 in (0, 22):
                (self.lift if tick % 24 else self.press)(tune[tick // 24])
            self.wait(2.5 / bpm)

    def act(self, name):
        self.handle(ev.Act(name))

    def set(self, **changes):
        self.handle(ev.Configure(replace(self.engine.settings, **parse_changes(changes))))

    def onsets(self, *channels, since=0.0, until=float("inf")):
        return [
            Onset(at_s, message[0] & 15, *message[1:])
            for at_s, message in self.sent["band"]
            if midi.is_note_on(message) and since - 1e-4 <= at_s < until - 1e-4
            if not channels or message[0] & 15 in channels
        ]

    def left_on(self, port):
        return rig.left_on([message for _, message in self.sent[port]])

    def of(self, kind):
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def _send(self, send):
        self.sent[send.port].append((self.now, send.message))
        self.on_send(send)
