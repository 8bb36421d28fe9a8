"""A grid of characters to draw on, which also knows what a click on each of them does."""

from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip

from sideman.text import printable
from sideman.tui.inks import style
from sideman.tui.text import clipped

_UPPER, _LOWER, _FULL = "▀", "▄", "█"


class Spot(NamedTuple):
    """Textual actions for a click, a double click, and a drag or a click with Shift."""

    region: Region
    click: str
    double: str | None = None
    drag: str | None = None


class Canvas:
    """Whatever falls outside is left out. Inks and papers are names from `inks`."""

    def __init__(self, width: int, height: int, paper: str = "back") -> None:
        self.width, self.height = width, height
        self.spots: list[Spot] = []
        self._chars = [[" "] * width for _ in range(height)]
        self._inks = [["text"] * width for _ in range(height)]
        self._papers = [[paper] * width for _ in range(height)]

    def write(
        self,
        x: int,
        y: int,
        text: str,
        ink: str = "text",
        paper: str | None = None,
        *,
        width: int | None = None,
        click: str | None = None,
    ) -> int:
        """Returns the column after the text. What is wider than `width` ends in an ellipsis."""
        start = x
        for char in clipped(printable(text), self.width - x if width is None else width):
            cells = cell_len(char)
            if 0 <= y < self.height and start >= 0 and x + cells <= self.width:
                if cells:
                    # The second cell of a wide character is empty.
                    for offset, part in enumerate([char, ""][:cells]):
                        self.put(x + offset, y, part, ink, paper)
                elif x > start:
                    self._chars[y][x - 1] += char
            x += cells
        if click:
            self.spots.append(Spot(Region(start, y, x - start, 1), click))
        return x

    def centre(self, y: int, text: str, ink: str = "text") -> None:
        self.write(max(0, (self.width - cell_len(text)) // 2), y, text, ink)

    def put(self, x: int, y: int, char: str, ink: str, paper: str | None = None) -> None:
        if 0 <= x < self.width and 0 <= y < self.height:
            chars = self._chars[y]
            if char and not chars[x]:
                chars[x - 1] = " "
            if x + 1 < self.width and not chars[x + 1]:
                chars[x + 1] = " "
            chars[x], self._inks[y][x] = char, ink
            if paper:
                self._papers[y][x] = paper

    def is_blank(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height and self._chars[y][x] == " "

    def dot(self, x: int, half_row: int, ink: str) -> None:
        """A square pixel: half of a cell."""
        y, lower = divmod(half_row, 2)
        if not (0 <= x < self.width and 0 <= y < self.height):
            return
        this, other = (_LOWER, _UPPER) if lower else (_UPPER, _LOWER)
        was, was_ink = self._chars[y][x], self._inks[y][x]
        if was not in (other, _FULL):
            self.put(x, y, this, ink)
        elif was_ink == ink:
            self.put(x, y, _FULL, ink)
        else:
            self.put(x, y, this, ink, was_ink)

    def shade(self, region: Region, paper: str) -> None:
        x, y, width, height = region.intersection(Region(0, 0, self.width, self.height))
        for row in self._papers[y : y + height]:
            row[x : x + width] = [paper] * width

    def spot_at(self, x: int, y: int) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.region.contains(x, y)), None)

    def strips(self, theme: str) -> list[Strip]:
        strips = []
        for chars, inks, papers in zip(self._chars, self._inks, self._papers, strict=True):
            segments, x = [], 0
            for (ink, paper), run in groupby(zip(inks, papers, strict=True)):
                end = x + len(list(run))
                segments.append(Segment("".join(chars[x:end]), style(theme, ink, paper)))
                x = end
            strips.append(Strip(segments, self.width))
        return strips
