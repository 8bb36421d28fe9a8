"""Pedals, pads and knobs: which messages work a control, and learning new ones."""

from dataclasses import replace
from typing import NamedTuple

from sideman.bridge import midi
from sideman.bridge.settings import MODES, PARTS, Settings
from sideman.presets.controllers import KNOBS, Trigger
from sideman.presets.grooves import AUTO

_KINDS = {midi.CONTROL: "cc", midi.NOTE_ON: "note", midi.NOTE_OFF: "note", midi.PROGRAM: "program"}
_BANK_SELECT = (0, 32)
_HALFWAY = 64


class Gesture(NamedTuple):
    """`value` runs from 0 to 127. None is a move that does nothing, such as a pedal coming up."""

    control: str
    value: int | None


def _trigger(message: bytes) -> Trigger | None:
    kind = _KINDS.get(midi.kind(message))
    return Trigger(kind, message[1], midi.channel(message) + 1) if kind else None


def turned(settings: Settings, control: str, value: int, grooves: tuple[str, ...]) -> Settings:
    """The settings after a control is worked. One that is not a setting leaves them alone."""
    grooves = (AUTO, *grooves)
    match control:
        case "intensity":
            return replace(settings, intensity=round(value / 127, 2))
        case "more" | "less":
            intensity = settings.intensity + (0.1 if control == "more" else -0.1)
            return replace(settings, intensity=round(min(1, max(0, intensity)), 2))
        case "tempo":
            return replace(settings, tempo=53.0 + value)
        case "groove":
            return replace(settings, groove=grooves[value * len(grooves) // 128])
        case "next-groove" | "previous-groove":
            order = grooves if control == "next-groove" else grooves[::-1]
            return replace(settings, groove=_after(settings.groove, order))
        case "next-mode":
            return replace(settings, mode=_after(settings.mode, MODES))
        case "mute-chords" | "mute-bass" | "mute-drums":
            muted = set(settings.mute) ^ {control.removeprefix("mute-")}
            return replace(settings, mute=tuple(part for part in PARTS if part in muted))
    return settings


def _after(name: str, names: tuple[str, ...]) -> str:
    return names[(names.index(name) + 1) % len(names)]


class Remote:
    def __init__(self) -> None:
        self.learning: str | None = None
        self._down: set[Trigger] = set()

    def learn(self, message: bytes) -> Trigger | None:
        """What to put the awaited control on, if this message is a deliberate move."""
        trigger = _trigger(message)
        if trigger is None or midi.is_note_off(message):
            return None
        if trigger.kind == "cc":
            # A DAW's resets, and the bank that comes before a program, are nobody's choice.
            bank = message[1] in _BANK_SELECT and self.learning not in KNOBS
            if bank or message[1] >= midi.ALL_SOUND_OFF or message[2] == 0:
                return None
            self._down.add(trigger)
        elif self.learning in KNOBS:
            return None
        return trigger

    def hear(self, message: bytes, settings: Settings) -> Gesture | None:
        """None if the message is not bound. What was learnt comes before the preset."""
        if not (settings.bindings or settings.controller) or not (trigger := _trigger(message)):
            return None
        tables = (settings.bindings, settings.controller.bindings if settings.controller else {})
        names = (trigger, trigger._replace(channel=None))
        control = next((table[name] for table in tables for name in names if name in table), None)
        if control is None:
            return None
        if midi.is_note_off(message):
            return Gesture(control, None)
        if trigger.kind != "cc" or control in KNOBS:
            return Gesture(control, message[-1])
        # A continuous pedal sends many values on its way down, and must count once.
        pressed = message[2] >= _HALFWAY and trigger not in self._down
        (self._down.add if message[2] >= _HALFWAY else self._down.discard)(trigger)
        return Gesture(control, message[2] if pressed else None)
