"""How the player is playing: how hard, and in which style."""

import math
from collections import deque

from sideman.bridge.events import Emit, TagStyle
from sideman.music.notes import Note

_STYLE_EVERY_S, _STYLE_WINDOW_S = 2.0, 20.0
_KEPT_NOTES = 600
_MEZZO_FORTE = 76
# A change of touch has mostly come through after this many notes.
_TOUCH_NOTES = 6


class Manner:
    def __init__(self, emit: Emit) -> None:
        self.style: str | None = None
        self.keys: dict[int, Note] = {}
        self._emit = emit
        self._velocity = float(_MEZZO_FORTE)
        self._lifted: deque[Note] = deque(maxlen=_KEPT_NOTES)
        self._asked_s = -math.inf

    def intensity(self, setting: float) -> float:
        """`setting` at mezzo-forte, and more or less with the player's touch, in tenths."""
        return round(min(1, max(0, setting + (self._velocity - _MEZZO_FORTE) / 90)), 1)

    def press(self, pitch: int, velocity: int, now: float) -> None:
        self.lift(pitch, now)
        self.keys[pitch] = Note(now, now, pitch, velocity)
        self._velocity += (velocity - self._velocity) / _TOUCH_NOTES
        if now - self._asked_s >= _STYLE_EVERY_S:
            self._asked_s = now
            recent = [note for note in self._lifted if note.end > now - _STYLE_WINDOW_S]
            held = [note._replace(end=now) for note in self.keys.values()]
            self._emit(TagStyle(tuple(sorted(recent + held)), now))

    def lift(self, pitch: int, now: float) -> None:
        if note := self.keys.pop(pitch, None):
            self._lifted.append(note._replace(end=now))
