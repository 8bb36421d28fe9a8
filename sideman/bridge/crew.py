"""The daemon's child processes: the models always, and the synth while it is wanted."""

from collections.abc import Callable

from sideman.bridge import midi
from sideman.bridge.events import Answer, Question, Send
from sideman.bridge.processes import Child

PATIENCE_S = 3.0
# The band has channels 2 and 3 to itself in the synth, whichever channel the player is on.
_BAND_CHANNELS = (1, 2)


class Crew:
    """`on_answer` is called on another thread."""

    def __init__(self, on_answer: Callable[[Answer], None]) -> None:
        self.models = Child("sideman.bridge.advisor", PATIENCE_S)
        self._on_answer = on_answer
        self.synth: Child | None = None
        self.sound_trouble: str | None = None
        self._sound = "off"
        self._programs: tuple[bytes, ...] = ()
        self._synth_programs: tuple[bytes, ...] = ()

    def ask(self, question: Question) -> None:
        self.models.ask(question, lambda answer: answer and self._on_answer(answer))

    def choose_sound(self, sound: str) -> None:
        """`off`, `band` or `all`."""
        if sound == self._sound:
            return
        self._sound, self.sound_trouble = sound, None
        if self.synth and sound == "off":
            self.synth.close()
            self.synth = None
        elif self.synth:
            for message in midi.PANIC:
                self.synth.ask(message)
        else:
            self.synth = Child("sideman.bridge.sound", PATIENCE_S)
            self._synth_programs = ()

    def choose_programs(self, messages: tuple[bytes, ...]) -> None:
        self._programs = messages

    def sound(self, send: Send) -> None:
        port, message = send.port, send.message
        if not (self.synth and self.synth.ready and midi.is_understood(message)):
            return
        if message[0] >= midi.SYSEX or (port == "thru" and self._sound != "all"):
            return
        if self._synth_programs != self._programs:
            self._synth_programs = self._programs
            for program in self._programs:
                self.synth.ask(program)
        if port == "thru" and midi.channel(message) in _BAND_CHANNELS:
            message = bytes((midi.kind(message), *message[1:]))
        self.synth.ask(message)

    def check(self, now: float) -> list[str]:
        """Restarts whatever has died or hung, and says so."""
        notices = []
        if trouble := self.models.check(now):
            notices.append(f"The chord model is being restarted: {trouble}. The band plays on.")
        if self.synth and (trouble := self.synth.check(now)):
            self._synth_programs = ()
            if trouble != self.sound_trouble:
                notices.append(f"The built-in synth is silent: {trouble}.")
            self.sound_trouble = trouble
        elif self.synth and self.synth.ready:
            self.sound_trouble = None
        return notices

    def close(self) -> None:
        self.models.close()
        if self.synth:
            # Whoever has stopped us may want the sound device next.
            self.synth.close(wait_s=1)
