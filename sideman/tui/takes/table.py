"""The list of takes. It draws only the rows in sight, so ten thousand cost no more than ten."""

from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Region

from sideman.takes.take import Take
from sideman.tui.canvas import Canvas, Spot
from sideman.tui.drawing import Drawing, draw_hint, scrolled
from sideman.tui.takes.shelf import COLUMNS
from sideman.tui.text import clipped

_INKS = {"star": "accent", "date": "dim", "length": "dim", "style": "cool", "mark": "text bold"}
_GRADE_INKS = {"good": "good", "fair": "text", "poor": "bad"}


def _ink(column: str, take: Take) -> str:
    if column == "grade":
        return _GRADE_INKS.get(take.grade or "", "text")
    return "dim" if column == "name" and not take.name else _INKS.get(column, "text")


def _abridged(text: str, width: int) -> str:
    """Takes of one piece are told apart by the ends of their names, so the middle goes."""
    if cell_len(text) <= width:
        return text
    head = clipped(text, width // 3 + 1)
    return head + clipped(text[::-1], width - cell_len(head) + 1)[-2::-1]


class Rows(NamedTuple):
    """`rival` is the id of the take that the chosen one is compared with."""

    takes: list[Take]
    row: int
    order: str
    reverse: bool
    rival: str | None


class TakeTable(Drawing[Rows]):
    WHEEL = ("step(-1)", "step(1)")
    _top = 0

    def draw(self, canvas: Canvas, shown: Rows) -> None:
        self._top = scrolled(self._top, shown.row, canvas.height - 1, len(shown.takes))
        takes = shown.takes[self._top : self._top + canvas.height - 1]
        for y, take in enumerate(takes, 1):
            line, row = Region(0, y, canvas.width, 1), self._top + y - 1
            if row == shown.row:
                canvas.shade(line, "shade")
                canvas.put(0, y, "▸", "accent bold")
            elif take.id == shown.rival:
                canvas.put(0, y, "x", "accent bold")
            canvas.spots.append(Spot(line, f"go({row})", "play"))
        x, spare = 1, canvas.width - sum(column.width + 1 for column in COLUMNS.values())
        for name, column in COLUMNS.items():
            width = column.width + max(0, spare) * (name == "name")
            arrow = "↓" if column.downwards != shown.reverse else "↑"
            heading = column.heading + arrow * (name == shown.order)
            ink = "accent bold" if name == shown.order else "dim bold"
            canvas.write(x, 0, heading, ink, click=f"sort({name!r})")
            for y, take in enumerate(takes, 1):
                cell = _abridged(column.cell(take), width)
                canvas.write(x, y, cell, _ink(name, take), width=width)
            x += width + 1
        if not takes:
            draw_hint(canvas, ["No take matches", "Esc shows them all again."])
