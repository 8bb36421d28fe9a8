"""A take from a microphone: choosing the input, and a level meter while it records."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.message_pump import MessagePump

from sideman.audio.device import input_names
from sideman.takes.library import Library
from sideman.takes.take import Take
from sideman.text import clock
from sideman.tui.canvas import Canvas
from sideman.tui.dialogs import Choice, Dialog, Pick
from sideman.tui.drawing import Drawing
from sideman.tui.lane import Lane, Progress, Said
from sideman.tui.text import gauge

if TYPE_CHECKING:
    from sideman.audio.microphone import Microphone

_FRAME_S = 1 / 15


@dataclass
class Recorded(Message):
    take: Take
    harmonise: bool


class Tape:
    """One recording. It runs in a lane until `stop` is set, and is then made into a take."""

    def __init__(self, input_name: str, harmonise: bool) -> None:
        self.stop, self.keep = threading.Event(), True
        self.microphone: Microphone | None = None
        self._input_name, self._harmonise = input_name, harmonise

    def record(self, progress: Progress) -> Message:
        try:
            from sideman.audio.microphone import Microphone
            from sideman.takes import exchange

            path = exchange.new_recording(library := Library())
            with Microphone(path, self._input_name) as self.microphone:
                while not (self.stop.is_set() or self.microphone.wait(_FRAME_S)):
                    pass
        finally:
            self.stop.set()
        if not self.keep:
            path.unlink()
            return Said("The recording was thrown away.")
        take = exchange.import_recording(library, path, progress=progress)
        return Recorded(take, self._harmonise)


class Level(NamedTuple):
    time: str
    share: float
    too_loud: bool


class Meter(Drawing[Level]):
    def draw(self, canvas: Canvas, shown: Level) -> None:
        canvas.write(1, 0, f"● {shown.time}", "bad bold")
        ink = "bad" if shown.too_loud else "good"
        x = canvas.write(10, 0, gauge(shown.share, max(0, canvas.width - 20)), ink)
        canvas.write(x + 1, 0, "too loud" * shown.too_loud, "bad bold")


class Recording(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,space", "keep")]
    KEYS_HINT = "Enter stops · Esc throws it away"

    def __init__(self, tape: Tape) -> None:
        super().__init__("Recording", "Hum, sing or whistle a tune, or play the piano.")
        self._tape, self._meter = tape, Meter()

    def body(self) -> ComposeResult:
        yield self._meter

    def on_mount(self) -> None:
        self._meter.show(Level("wait…", 0, False))
        self.set_interval(_FRAME_S, self._look)

    def _look(self) -> None:
        if self._tape.stop.is_set():
            super().action_close()
        elif heard := self._tape.microphone:
            self._meter.show(Level(clock(heard.length_s), heard.level, heard.too_loud))

    def action_keep(self) -> None:
        self._tape.stop.set()

    def action_close(self) -> None:
        if not self._tape.stop.is_set():
            self._tape.keep = False
            self._tape.stop.set()


class Booth:
    """It tells `app` of each take with a `Recorded`."""

    def __init__(self, app: MessagePump) -> None:
        self._lane = Lane(app, "microphone")
        self._tape: Tape | None = None

    def question(self, usual: str, remember: Callable[[str], None], harmonise: bool) -> Dialog:
        """Its answer starts the recording. The empty name is the system's own choice."""

        def start(name: str) -> Dialog:
            remember(name)
            self._tape = Tape(name, harmonise)
            self._lane.run_long("Listening to the recording", self._tape.record)
            return Recording(self._tape)

        choices = [
            Choice(name or "The computer's usual one", "", partial(start, name), name == usual)
            for name in ("", *input_names())
        ]
        # PortAudio looks for devices only once.
        about = "Recording starts when you choose. To see one just plugged in, reopen the studio."
        return Pick("Record from a microphone", choices, about)

    def finish(self) -> None:
        """A recording that is under way is kept."""
        if self._tape:
            self._tape.stop.set()
        self._lane.finish()
