"""The computer's keys as a piano, laid out as in most DAWs, and a picture of the keys held."""

import time
from collections.abc import Sequence
from functools import partial

from textual.message_pump import MessagePump
from textual.timer import Timer

from sideman.bridge import midi
from sideman.music.keys import Key
from sideman.tui.canvas import Canvas
from sideman.tui.drawing import Chip, Drawing
from sideman.tui.link import Link

BLACK_KEYS = (1, 3, 6, 8, 10)
_LAYOUT = "awsedftgyhujkolp"
_VELOCITY = 88
# A terminal says nothing when a key comes up, so each note lasts this long after its last press.
_RING_S = 0.45
# No finger repeats a note as fast as a held key repeats.
_REPEAT_S = 0.07


def pitch_name(pitch: int) -> str:
    return Key(0).note_name(pitch)


class TypingPiano:
    """While it is `on`, it takes every letter, so that a slip of the finger changes nothing."""

    def __init__(self, app: MessagePump, link: Link) -> None:
        self.on = False
        self._app, self._link = app, link
        self._lowest = 60
        self._ringing: dict[int, tuple[float, Timer]] = {}

    @property
    def chips(self) -> tuple[Chip, ...]:
        return (
            Chip("a", f"play from {pitch_name(self._lowest)}", shown_as="a s d f…"),
            Chip("w", "sharps", shown_as="w e t…"),
            Chip("z", "octave", shown_as="z x"),
            Chip("escape", "Leave", shown_as="esc"),
        )

    def press(self, letter: str) -> None:
        if letter in "zx":
            self._lowest = min(max(self._lowest + (12 if letter == "x" else -12), 24), 96)
        elif letter in _LAYOUT:
            pitch, now_s = self._lowest + _LAYOUT.index(letter), time.monotonic()
            if pitch in self._ringing and now_s - self._ringing[pitch][0] < _REPEAT_S:
                self._ringing[pitch][1].stop()
            else:
                self._lift(pitch)
                self._link.ask(lambda band: band.send_midi(midi.note_on(0, pitch, _VELOCITY)))
            self._ringing[pitch] = now_s, self._app.set_timer(_RING_S, partial(self._lift, pitch))

    def _lift(self, pitch: int) -> None:
        if ringing := self._ringing.pop(pitch, None):
            if self._link.state:
                self._link.ask(lambda band: band.send_midi(midi.note_off(0, pitch)))
            ringing[1].stop()


class Keyboard(Drawing[Sequence[int]]):
    """As many of the 88 keys as fit, moved along if need be to show those that are held."""

    def draw(self, canvas: Canvas, shown: Sequence[int]) -> None:
        whites = [pitch for pitch in range(21, 109) if pitch % 12 not in BLACK_KEYS]
        size = max(2, canvas.width // len(whites))
        count = min(len(whites), canvas.width // size)
        first = (len(whites) - count) // 2
        if shown:
            low, high = (sum(white < pitch for white in whites) for pitch in (shown[0], shown[-1]))
            first = max(0, min(max(first, high + 1 - count), low - 1, len(whites) - count))
        front = canvas.height - 1
        for index, pitch in enumerate(whites[first : first + count]):
            x = (canvas.width - count * size) // 2 + index * size
            paper = "accent" if pitch in shown else "ivory"
            for y in range(canvas.height):
                canvas.write(x, y, "▏".ljust(size), "dim", paper)
            if pitch in shown:
                canvas.put(x + 1, front, "●", "back", paper)
            elif pitch % 12 == 0:
                canvas.write(x + 1, front, pitch_name(pitch)[: size - 1], "ebony", paper)
            if (pitch - 1) % 12 in BLACK_KEYS and index:
                held = pitch - 1 in shown
                for y in range(front):
                    canvas.put(x, y, "█", "accent" if held else "ebony")
                if held:
                    canvas.put(x, front - 1, "●", "back", "accent")
