"""The built-in synth as a MIDI instrument, so that a player with no DAW hears the band."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np

from sideman.audio.device import open_output, start
from sideman.audio.instruments import DRUM_KIT, Instruments
from sideman.audio.mixer import Mixer
from sideman.errors import SidemanError
from sideman.music.midi_codes import BEND, CONTROL, NOTE_OFF, NOTE_ON, PROGRAM
from sideman.music.notes import DRUM_CHANNEL, PITCH_BEND

# Each voice is rendered as it sounds, and may be several samples deep.
_POLYPHONY = 40
_BLOCK = 256
# Python's callback must wait its turn for the GIL, so the least latency would crackle.
_LATENCY_S = 0.015


class MidiInstrument:
    """MIDI messages in, sound out, with no device. One thread may `handle` as another `render`s.

    `programs` gives channels their first instruments; the rest start as pianos.
    """

    def __init__(self, instruments: Instruments, programs: Mapping[int, int] | None = None) -> None:
        self._instruments = instruments
        self._programs = {**dict.fromkeys(range(16), 0), **(programs or {}), DRUM_CHANNEL: DRUM_KIT}
        self._mixer = Mixer(instruments.rate_hz, _POLYPHONY)
        self._lock = Lock()

    def handle(self, message: Sequence[int]) -> None:
        """Obeys notes, bends, the pedal, volume, programs and all-notes-off; ignores the rest."""
        if len(message) < 2 or max(message[1:]) > 127:
            return
        kind, channel, number = message[0] & 0xF0, message[0] & 0x0F, message[1]
        if kind == PROGRAM and channel != DRUM_CHANNEL:
            self._programs[channel] = number
        if len(message) != 3:
            return
        mixer, value = self._mixer, message[2]
        if kind == NOTE_ON and value:
            tone = self._instruments.live_tone(self._programs[channel], number)
            with self._lock:
                # One note-off must silence a key however often it was struck.
                mixer.lift(mixer.now, channel, number)
                mixer.strike(mixer.now, channel, number, value, tone)
        elif kind in (NOTE_ON, NOTE_OFF):
            with self._lock:
                mixer.lift(mixer.now, channel, number)
        elif kind == CONTROL:
            with self._lock:
                mixer.control(mixer.now, channel, number, value)
        elif kind == BEND:
            with self._lock:
                mixer.control(mixer.now, channel, PITCH_BEND, number | value << 7)

    def render(self, count: int) -> np.ndarray:
        with self._lock:
            return self._mixer.render(count)


class LiveSynth:
    """A MidiInstrument on the sound device. Raises SidemanError if there is none."""

    def __init__(
        self, programs: Mapping[int, int] | None = None, soundfont: Path | None = None
    ) -> None:
        with ExitStack() as undo:
            self._stream = open_output(callback=self._fill, blocksize=_BLOCK, latency=_LATENCY_S)
            undo.callback(self._stream.close)
            instruments = Instruments(round(self._stream.samplerate), soundfont)
            self._instrument = MidiInstrument(instruments, programs)
            start(self._stream)
            undo.pop_all()
        self._messages: SimpleQueue[bytes | None] = SimpleQueue()
        self._listener = Thread(target=self._listen, name="live synth", daemon=True)
        self._listener.start()

    @property
    def sounding(self) -> bool:
        """False once the sound device has gone."""
        return self._stream.active

    def send(self, message: Sequence[int]) -> None:
        """Takes one message's bytes from any thread, and never waits."""
        self._messages.put(bytes(message))

    def close(self) -> None:
        self._messages.put(None)
        self._listener.join()
        self._stream.close()

    def _listen(self) -> None:
        # A note's samples are found here, where it holds up neither sender nor sound.
        for message in iter(self._messages.get, None):
            # One damaged sample in the user's SoundFont must not leave other notes stuck.
            with suppress(SidemanError):
                self._instrument.handle(message)

    def _fill(self, out: np.ndarray, count: int, _time: Any, _status: Any) -> None:
        out[:] = self._instrument.render(count)
