"""Stepping through the alternatives for one place. However many are tried, it is one edit."""

from dataclasses import dataclass
from functools import partial

from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from sideman.errors import SidemanError
from sideman.songs.history import History
from sideman.songs.offers import offers
from sideman.tui.compose.cursor import Cursor
from sideman.tui.compose.panels import Offered
from sideman.tui.lane import Lane
from sideman.tui.text import sentence

# The model is not asked about the bars that a held arrow key passes over.
_SETTLE_S = 0.1
# Beyond this, alternatives are worked out only when they are asked for.
_MOST_BARS_UNASKED = 16


@dataclass
class Ranked(Message):
    base: History
    cursor: Cursor
    offered: Offered


def _rank(base: History, cursor: Cursor) -> Ranked:
    try:
        found = offers(base.song, *cursor.stretch(base.song), base.next_seed)
    except SidemanError as error:
        return Ranked(base, cursor, Offered(hint=f"{sentence(str(error))}."))
    return Ranked(base, cursor, Offered(tuple(found)))


class Trial:
    def __init__(self, view: Widget, lane: Lane) -> None:
        self.offered = Offered()
        self._view, self._lane = view, lane
        self._place: tuple[History, Cursor] | None = None
        self._answered = False
        self._awaited: int | None = None
        self._timer: Timer | None = None

    def begin(self, base: History, cursor: Cursor) -> None:
        self._place, self._answered, self._awaited = (base, cursor), False, None
        if self._timer:
            self._timer.stop()
        if len(cursor.bars) <= _MOST_BARS_UNASKED:
            self.offered, self._timer = Offered(), self._view.set_timer(_SETTLE_S, self._ask)
        else:
            self.offered = Offered(hint="Press a for other chords for all these bars.")

    def _ask(self) -> None:
        if self._place and not self._answered:
            self._lane.run_latest(partial(_rank, *self._place))

    def receive(self, ranked: Ranked) -> int | None:
        """Returns the alternative that was chosen before there were any, if one was."""
        if self._answered or (ranked.base, ranked.cursor) != self._place:
            return None
        self.offered, self._answered = ranked.offered, True
        return self._awaited if ranked.offered.offers else None

    def choose(self, index: int) -> History | None:
        """The history with that alternative in it; None if they are still to come."""
        if not self._place or not self._answered:
            self._awaited = index + (self._awaited or 0)
            self._ask()
            return None
        (base, cursor), found = self._place, self.offered.offers
        if not found:
            raise SidemanError(self.offered.hint)
        self.offered = Offered(found, index % len(found))
        song, chords, _ = found[self.offered.chosen]
        return base.after(f"{' '.join(c.symbol for c in chords[:4])} in {cursor.name}", song)
