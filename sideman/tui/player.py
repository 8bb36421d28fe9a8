"""Sound for a view: one thing at a time through the built-in synth, with a playhead."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from sideman.errors import SidemanError, complaint
from sideman.music.piece import Piece
from sideman.tui.lane import Lane

_FRAME_S = 1 / 15


class Playing(Protocol):
    @property
    def playing(self) -> bool: ...
    @property
    def position_s(self) -> float: ...
    def stop(self) -> None: ...
    def wait(self) -> None: ...


Speaker = Callable[[Piece, float], Playing]


def sound_device(piece: Piece, start_s: float) -> Playing:
    from sideman.audio.playback import Playback

    return Playback(piece, start_s)


class Sound(NamedTuple):
    """`place` turns seconds into the view's own positions, and gives None after the end."""

    piece: Piece
    start_s: float
    place: Callable[[float], float | None]


@dataclass
class Moved(Message):
    place: float


@dataclass
class Ended(Message):
    """By itself, and not because it was stopped. With `trouble`, there was no sound."""

    trouble: str | None = None


class Player:
    """Opening and closing the device is slow, so both are done in a lane."""

    def __init__(self, view: Widget, speaker: Speaker) -> None:
        self._view, self._speaker = view, speaker
        self._lane = Lane(view, "player")
        self._timer: Timer | None = None
        # Each play or stop begins a turn, and whatever belongs to an earlier one is ignored.
        self._turn = 0
        self._sounding: tuple[int, Sound, Playing] | None = None
        self._failure: tuple[int, str] | None = None

    @property
    def busy(self) -> bool:
        return self._timer is not None

    def play(self, prepare: Callable[[], Sound]) -> None:
        """What is sounding goes on until the new sound is ready."""
        self._turn += 1
        self._lane.run_latest(partial(self._start, self._turn, prepare))
        self._timer = self._timer or self._view.set_interval(_FRAME_S, self._look)

    def stop(self) -> None:
        self._turn += 1
        self._lane.run_latest(self._silence)
        self._rest()

    def _rest(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = None

    def _look(self) -> None:
        failure, sounding = self._failure, self._sounding
        if failure and failure[0] == self._turn:
            self._view.post_message(Ended(failure[1]))
            self.stop()
        elif sounding and sounding[0] == self._turn:
            _, sound, playback = sounding
            place = sound.place(playback.position_s)
            if playback.playing and place is not None:
                self._view.post_message(Moved(place))
                return
            trouble = None
            try:
                if not playback.playing:
                    playback.wait()
            except SidemanError as error:
                trouble = str(error)
            self._view.post_message(Ended(trouble))
            self._rest()

    def _start(self, turn: int, prepare: Callable[[], Sound]) -> None:
        try:
            sound = prepare()
            if turn == self._turn:
                self._silence()
                self._sounding = turn, sound, self._speaker(sound.piece, sound.start_s)
        except (SidemanError, OSError) as error:
            self._failure = turn, complaint(error)

    def _silence(self) -> None:
        if self._sounding:
            self._sounding[2].stop()
        self._sounding = None
