"""The few facts of MIDI 1.0 that the bridge needs. Messages are `bytes`."""

from sideman.music.notes import SUSTAIN_PEDAL

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
SYSEX, SONG_POSITION = 0xF0, 0xF2
CLOCK, START, CONTINUE, STOP = 0xF8, 0xFA, 0xFB, 0xFC
ALL_SOUND_OFF, ALL_NOTES_OFF = 120, 123
SOSTENUTO_PEDAL = 66
TICKS_PER_BEAT = 24

# By status byte; a channel message is listed under its first channel.
_LENGTHS = {
    **dict.fromkeys((NOTE_OFF, NOTE_ON, 0xA0, CONTROL, 0xE0, SONG_POSITION), 3),
    **dict.fromkeys((PROGRAM, 0xD0), 2),
    **dict.fromkeys((CLOCK, START, CONTINUE, STOP), 1),
}


def kind(message: bytes) -> int:
    """The status byte without its channel."""
    return message[0] if message[0] >= SYSEX else message[0] & 0xF0


def channel(message: bytes) -> int:
    return message[0] & 0x0F


def is_understood(message: bytes) -> bool:
    """A whole channel, clock or transport message. JACK delivers any bytes at all."""
    return bool(message) and _LENGTHS.get(kind(message)) == len(message) and message[1:].isascii()


def is_note_on(message: bytes) -> bool:
    return kind(message) == NOTE_ON and message[2] > 0


def is_note_off(message: bytes) -> bool:
    return kind(message) in (NOTE_ON, NOTE_OFF) and not is_note_on(message)


def silences_all(message: bytes) -> bool:
    return kind(message) == CONTROL and message[1] in (ALL_SOUND_OFF, ALL_NOTES_OFF)


def note_on(channel: int, pitch: int, velocity: int) -> bytes:
    return bytes((NOTE_ON | channel, pitch, velocity))


def note_off(channel: int, pitch: int) -> bytes:
    return bytes((NOTE_OFF | channel, pitch, 0))


def control(channel: int, number: int, value: int) -> bytes:
    return bytes((CONTROL | channel, number, value))


PANIC = tuple(
    control(channel, number, 0)
    for channel in range(16)
    for number in (SUSTAIN_PEDAL, SOSTENUTO_PEDAL, ALL_NOTES_OFF, ALL_SOUND_OFF)
)


class Held:
    """The keys and pedals that a stream of messages has left down, and when each went down."""

    def __init__(self) -> None:
        self._since_s: dict[bytes, float] = {}

    def hear(self, message: bytes, now: float) -> None:
        if is_note_on(message):
            self._since_s[note_off(channel(message), message[1])] = now
        elif is_note_off(message):
            self._since_s.pop(note_off(channel(message), message[1]), None)
        elif kind(message) == CONTROL and message[1] in (SUSTAIN_PEDAL, SOSTENUTO_PEDAL):
            # Half pedal sustains too, on instruments that have it.
            lift = control(channel(message), message[1], 0)
            if message[2]:
                self._since_s[lift] = now
            else:
                self._since_s.pop(lift, None)

    def release(self, until_s: float) -> list[bytes]:
        """The messages that lift whatever went down by `until_s`."""
        lifts = sorted(lift for lift, since_s in self._since_s.items() if since_s <= until_s)
        for lift in lifts:
            del self._since_s[lift]
        return lifts

    def release_all_but(self, kept: "Held") -> list[bytes]:
        lifts = sorted(self._since_s.keys() - kept._since_s.keys())
        for lift in lifts:
            del self._since_s[lift]
        return lifts
