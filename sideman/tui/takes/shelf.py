"""The takes as they are listed: searched, sorted, and with one of them chosen."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sideman.takes.progress import Passage, passages
from sideman.takes.take import Take
from sideman.text import clock

_GRADE_SIGNS = {"poor": "▼", "fair": "■", "good": "▲"}
_GRADE_RANKS: dict[str | None, int] = {grade: rank for rank, grade in enumerate(_GRADE_SIGNS)}


class Column(NamedTuple):
    """`rank` sorts, with the lowest first unless `downwards`; None always comes last."""

    heading: str
    width: int
    cell: Callable[[Take], str]
    rank: Callable[[Take], Any]
    downwards: bool = True


def _mark(heading: str, field: str) -> Column:
    def cell(take: Take) -> str:
        return "" if (mark := getattr(take, field)) is None else f"{mark:.1f}"

    return Column(heading, len(heading), cell, lambda take: getattr(take, field))


def _name(take: Take) -> str:
    return take.title + " (recovered)" * take.recovered


def _style(take: Take) -> str:
    return take.tag or ("" if take.reviewed else "…")


def _grade(take: Take) -> str:
    return f"{_GRADE_SIGNS[take.grade]} {take.grade}" if take.grade in _GRADE_SIGNS else ""


def _right(take: Take) -> str:
    return "" if take.accuracy is None else f"{take.accuracy:.0%}"


COLUMNS = {
    "star": Column("★", 1, lambda take: "★" * take.starred, lambda take: take.starred),
    # The shelf keeps its takes oldest first, so no rank is needed for their dates.
    "date": Column("Played", 12, lambda take: f"{take.when:%d %b %H:%M}", lambda _: 0),
    "name": Column("Name", 12, _name, lambda take: take.name.casefold() or None, downwards=False),
    "length": Column("Time", 5, lambda take: clock(take.length_s), lambda take: take.length_s),
    "style": Column("Style", 9, _style, lambda take: take.tag, downwards=False),
    "mark": _mark("Mark", "overall"),
    "rhythm": _mark("Rhythm", "rhythm"),
    "expression": _mark("Expr", "expressiveness"),
    "right notes": Column("Right", 5, _right, lambda take: take.accuracy),
    "grade": Column("Grade", 6, _grade, lambda take: _GRADE_RANKS.get(take.grade)),
}


class Shelf:
    """`listed` is what the search leaves of `takes`, in the order chosen."""

    def __init__(self) -> None:
        self.takes: dict[str, Take] = {}
        self.listed: list[Take] = []
        self.row = 0
        self.query, self.order, self.reverse = "", "date", False
        self._passages: dict[str, Passage] = {}

    @property
    def chosen(self) -> Take | None:
        return self.listed[self.row] if self.listed else None

    def passage(self, take: Take) -> Passage:
        return self._passages.get(take.passage or take.id) or Passage(take.id, [take])

    def fill(self, takes: Iterable[Take]) -> None:
        """`takes` are oldest first."""
        self.takes = {take.id: take for take in takes}
        self._passages = passages(self.takes.values())
        self._relist()

    def put(self, *takes: Take) -> None:
        """Takes that have changed, or new ones of any date."""
        every = list((self.takes | {take.id: take for take in takes}).values())
        if len(every) > len(self.takes):
            every.sort(key=lambda take: take.when)
        self.fill(every)

    def remove(self, take: Take) -> None:
        self.fill(other for other in self.takes.values() if other.id != take.id)

    def search(self, query: str) -> None:
        self.query, self.row, self.listed = query, 0, []
        self._relist()

    def sort(self, order: str) -> None:
        """The same order again turns it round."""
        self.order, self.reverse = order, order == self.order and not self.reverse
        self.search(self.query)

    def move(self, row: int) -> None:
        self.row = max(0, min(row, len(self.listed) - 1))

    def choose(self, take_id: str) -> None:
        """Drops the search if it hides that take."""
        if take_id in self.takes and not self.takes[take_id].matches(self.query):
            self.search("")
        self._find(take_id)

    def _find(self, take_id: str | None) -> None:
        rows = (row for row, take in enumerate(self.listed) if take.id == take_id)
        self.move(next(rows, self.row) if take_id else self.row)

    def _relist(self) -> None:
        chosen, column, query = self.chosen, COLUMNS[self.order], self.query
        found = [take for take in reversed(self.takes.values()) if take.matches(query)]
        if self.order == "date":
            self.listed = found[::-1] if self.reverse else found
        else:
            self.listed = [take for take in found if column.rank(take) is not None]
            self.listed.sort(key=column.rank, reverse=column.downwards != self.reverse)
            self.listed += [take for take in found if column.rank(take) is None]
        self._find(chosen.id if chosen else None)
