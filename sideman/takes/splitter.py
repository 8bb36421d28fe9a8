"""Where one take ends and the next begins. Pure: no clock, thread or file.

Times are seconds on the caller's clock, which only goes forward.
"""

from collections import deque
from typing import NamedTuple

SILENCE_S = 5.0
# While a key is down or the DAW rolls, a long quiet is more likely a pause or a rest.
PATIENT_SILENCE_S = 30.0
# A note this little ahead of a loop's turn was meant for the new pass.
ANTICIPATION_S = 0.06
# An endless stream is cut into takes that stay far inside the limits of a MIDI file.
MOST_MESSAGES = 150_000
LONGEST_S = 3600.0

_NOTE_OFF, _NOTE_ON, _CONTROL, _PROGRAM, _PRESSURE, _BEND = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0
# Controllers from 120 up are channel modes, which DAWs send on every Play and Stop.
_FIRST_MODE = 120


class Begin(NamedTuple):
    at_s: float


class Played(NamedTuple):
    at_s: float
    message: bytes


class Echo(NamedTuple):
    """Takes back the `Played` that has the same fields: it was our own output, fed back."""

    at_s: float
    message: bytes


class BarLine(NamedTuple):
    at_s: float
    bpm: float
    numerator: int
    denominator: int


class BandChord(NamedTuple):
    at_s: float
    label: str


class End(NamedTuple):
    """What was played later than this belongs to the next take."""

    at_s: float


class Transport(NamedTuple):
    """A start, stop, locate or turn of a loop; `rolling` is the state after it."""

    at_s: float
    rolling: bool


Entry = Begin | Played | Echo | BarLine | BandChord | End
Event = Played | Echo | BarLine | BandChord | Transport


def is_channel_message(message: bytes) -> bool:
    if not message or not _NOTE_OFF <= message[0] < 0xF0:
        return False
    size = 2 if message[0] & 0xF0 in (_PROGRAM, _PRESSURE) else 3
    return len(message) == size and max(message[1:]) < 0x80


def strikes(message: bytes) -> bool:
    return message[0] & 0xF0 == _NOTE_ON and message[2] > 0


def releases(message: bytes) -> bool:
    return message[0] <= _NOTE_ON | 0x0F and not strikes(message)


def key_of(message: bytes) -> tuple[int, int]:
    """The channel and pitch of a note message."""
    return message[0] & 0x0F, message[1]


class Splitter:
    """Turns events into entries. Every take is a Begin, at least one note, and an End."""

    def __init__(self, silence_s: float = SILENCE_S) -> None:
        self._silence_s = silence_s
        self._began_s: float | None = None
        self._last_note_s = 0.0
        self._count = 0
        self._rolling = False
        self._held: dict[tuple[int, int], float] = {}
        self._recent: deque[Played] = deque()
        # What a take that began now would inherit: a pedal already down, the bar under way.
        self._controls: dict[bytes, bytes] = {}
        self._bar: BarLine | None = None
        self._chord: BandChord | None = None

    def next_deadline(self) -> float | None:
        """When silence will end the open take; None if none is open."""
        if self._began_s is None:
            return None
        patient = self._held or self._rolling
        return self._last_note_s + max(self._silence_s, PATIENT_SILENCE_S if patient else 0)

    def tick(self, now_s: float) -> list[Entry]:
        deadline = self.next_deadline()
        return self.end(deadline) if deadline is not None and now_s >= deadline else []

    def end(self, now_s: float) -> list[Entry]:
        if self._began_s is None:
            return []
        self._began_s = None
        self._held.clear()
        self._recent.clear()
        return [End(now_s)]

    def handle(self, event: Event) -> list[Entry]:
        entries = self.tick(event.at_s)
        if isinstance(event, Played):
            return entries + self._play(event)
        if isinstance(event, Transport):
            return entries + self._cut(event)
        if isinstance(event, BarLine):
            self._bar = event
        elif isinstance(event, BandChord):
            self._chord = event
        return entries if self._began_s is None else [*entries, event]

    def _play(self, played: Played) -> list[Entry]:
        at_s, message = played
        if not is_channel_message(message):
            return []
        if message[0] & 0xF0 == _CONTROL and message[1] >= _FIRST_MODE:
            return []
        entries: list[Entry] = []
        if strikes(message):
            if self._is_overlong(at_s):
                entries += self.end(at_s)
            if self._began_s is None:
                entries += self._begin(at_s)
            self._held[key_of(message)] = self._last_note_s = at_s
        elif releases(message):
            if self._held.pop(key_of(message), None) is not None:
                self._last_note_s = at_s
        else:
            self._remember(message)
        if self._began_s is None:
            return entries
        self._count += 1
        self._recent.append(played)
        while self._recent[0].at_s < at_s - ANTICIPATION_S:
            self._recent.popleft()
        return [*entries, played]

    def _is_overlong(self, now_s: float) -> bool:
        if self._began_s is None:
            return False
        return self._count >= MOST_MESSAGES or now_s - self._began_s >= LONGEST_S

    def _remember(self, message: bytes) -> None:
        kind = message[0] & 0xF0
        if kind in (_CONTROL, _PROGRAM, _BEND):
            control = message[: 2 if kind == _CONTROL else 1]
            self._controls.pop(control, None)
            if kind != _CONTROL or message[2]:
                self._controls[control] = message

    def _begin(self, at_s: float) -> list[Entry]:
        self._began_s, self._count = at_s, 0
        entries: list[Entry] = [Begin(at_s)]
        # With no bar line for two bars, the band has stopped.
        if (bar := self._bar) and at_s - bar.at_s < 480 * bar.numerator / bar.denominator / bar.bpm:
            entries += [bar, self._chord] if self._chord else [bar]
        return entries + [Played(at_s, message) for message in self._controls.values()]

    def _cut(self, transport: Transport) -> list[Entry]:
        now_s, self._rolling = transport
        self._bar = self._chord = None
        if self._began_s is None:
            return []
        early = [at_s for at_s in self._held.values() if at_s >= now_s - ANTICIPATION_S]
        if not (early and self._rolling):
            return self.end(now_s)
        first_s = min(early)
        if first_s - self._began_s <= ANTICIPATION_S:
            return []
        handed_on = [played for played in self._recent if played.at_s >= first_s]
        # Just before, by more than the journal's rounding.
        entries = self.end(first_s - 1e-5)
        return entries + [entry for played in handed_on for entry in self._play(played)]
