"""The take that is being looked at and heard. Its review is worked out in a lane."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from sideman.errors import SidemanError, describe
from sideman.takes.library import Library
from sideman.takes.take import Take
from sideman.tui.lane import Lane
from sideman.tui.player import Player, Sound
from sideman.tui.takes.panels import Passing

if TYPE_CHECKING:
    from sideman.takes.study import Study

# No review is begun for the takes that a held arrow key passes over.
_SETTLE_S = 0.08
# The same place in another take may fall just short of its bar line.
_EARLY_S = 0.05


@dataclass
class Studied(Message):
    """`at_s` is the place to go to, and `trouble` why there is no `study`."""

    turn: int
    study: "Study | None"
    at_s: float | None = None
    trouble: str = ""


def _sound(study: "Study", at_s: float, with_band: bool) -> Sound:
    from sideman.takes import replay

    piece, end_s = study.piece, study.visits[-1].end_s
    with suppress(SidemanError):
        piece = replay.with_band(piece) if with_band else piece

    def place(seconds: float) -> float | None:
        return seconds + replay.LEAD_IN_S if seconds < end_s else None

    return Sound(piece, max(0.0, at_s - replay.LEAD_IN_S), place)


class Reader:
    def __init__(self, view: Widget, library: Library, player: Player) -> None:
        self.passing = Passing(None)
        self.with_band = False
        self._view, self._library, self._player = view, library, player
        self._lane = Lane(view, "review")
        self._timer: Timer | None = None
        self._turn = 0
        self._subject: object = None
        self._play_when_ready = False

    @property
    def playing(self) -> bool:
        return self._player.busy or self._play_when_ready

    def look_at(self, take: Take, rival: Take | None, *, same_place: bool = False) -> None:
        """With `same_place` the music goes on, from where it is in the take before."""
        subject = take.id, take.reference, rival and (rival.id, rival.name)
        if subject == self._subject:
            return
        before, place = self.passing.study, None
        if before and (same_place or before.take.id == take.id):
            at_s = self.passing.playhead_s
            place = before, before.visits[self.passing.visit].start_s if at_s is None else at_s
            self._play_when_ready = self.playing and before.take.id != take.id
        else:
            self.stop()
            self.passing = Passing(None)
        self._subject, self._turn = subject, self._turn + 1
        if self._timer:
            self._timer.stop()
        job = partial(self._study, self._turn, take, rival, place)
        self._timer = self._view.set_timer(_SETTLE_S, partial(self._lane.run_latest, job))

    def _study(
        self, turn: int, take: Take, rival: Take | None, place: tuple["Study", float] | None
    ) -> Studied:
        from sideman.takes.study import study

        try:
            found = study(self._library, take, rival)
        except (SidemanError, OSError) as error:
            return Studied(turn, None, trouble=f"Can't read this take: {describe(error)}")
        return Studied(turn, found, place and place[0].same_place(place[1], found))

    def receive(self, studied: Studied) -> None:
        if studied.turn == self._turn:
            study, at_s = studied.study, studied.at_s
            visit = study.visit_at(at_s + _EARLY_S) if study and at_s is not None else 0
            self.passing = Passing(study, visit, hint=studied.trouble)
            if not study:
                self.stop()
            elif self._play_when_ready:
                self.play(at_s)

    def go_to(self, visit: int) -> None:
        if study := self.passing.study:
            self.passing = Passing(study, max(0, min(visit, len(study.visits) - 1)))
            if self.playing:
                self.play()

    def play(self, at_s: float | None = None) -> None:
        """By default from the bar chosen."""
        study = self.passing.study
        self._play_when_ready = not study and not self.passing.hint
        if study:
            at_s = study.visits[self.passing.visit].start_s if at_s is None else at_s
            self._player.play(partial(_sound, study, at_s, self.with_band))

    def move(self, playhead_s: float | None) -> None:
        self.passing = self.passing._replace(playhead_s=playhead_s if self.playing else None)

    def stop(self) -> None:
        self._play_when_ready = False
        self._player.stop()
        self.move(None)
