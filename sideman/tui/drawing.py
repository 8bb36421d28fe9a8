"""The widget that shows one value by drawing it on a canvas."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from sideman.tui.canvas import Canvas, Spot
from sideman.tui.text import plain
from sideman.tui.view import View

Shown = TypeVar("Shown")


class Drawing(Widget, Generic[Shown]):
    """Its actions run on the view that holds it, or else on the app."""

    ALLOW_SELECT = False
    PAPER: ClassVar[str] = "back"
    # Actions for the mouse wheel, up and down.
    WHEEL: ClassVar[tuple[str, str] | None] = None

    def __init__(self, title: str = "", id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.shown: Shown | None = None
        self._canvas = Canvas(0, 0)
        self._strips: list[Strip] = []
        self._drawn_for: object = None
        self._captions = ("", "")
        self.caption(title)

    def draw(self, canvas: Canvas, shown: Shown) -> None:
        raise NotImplementedError

    def show(self, shown: Shown | None) -> None:
        if shown != self.shown:
            self.shown, self._drawn_for = shown, None
            self.refresh()

    def caption(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._captions:
            self._captions = title, subtitle
            self.border_title, self.border_subtitle = plain(title), plain(subtitle)

    def render_line(self, y: int) -> Strip:
        if self._drawn_for != (self.size, self.app.theme):
            self._drawn_for = self.size, self.app.theme
            self._canvas = Canvas(*self.size, self.PAPER)
            if self.shown is not None:
                self.draw(self._canvas, self.shown)
            self._strips = self._canvas.strips(self.app.theme)
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def _spot(self, event: events.MouseEvent) -> Spot | None:
        offset = event.get_content_offset(self)
        return None if offset is None else self._canvas.spot_at(*offset)

    async def _act(self, action: str | None) -> None:
        if action:
            view = next((node for node in self.ancestors if isinstance(node, View)), self.app)
            await self.app.run_action(action, view)

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        if spot := self._spot(event):
            await self._act(spot.drag if event.shift and spot.drag else spot.click)

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button and (spot := self._spot(event)):
            await self._act(spot.drag)

    async def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and (spot := self._spot(event)):
            await self._act(spot.double)

    async def on_mouse_scroll_up(self) -> None:
        await self._act(self.WHEEL and self.WHEEL[0])

    async def on_mouse_scroll_down(self) -> None:
        await self._act(self.WHEEL and self.WHEEL[1])


class Chip(NamedTuple):
    """A key, and the thing that it changes. A click presses the key."""

    key: str
    name: str
    value: str = ""
    shown_as: str = ""

    @property
    def width(self) -> int:
        return cell_len(" ".join(filter(None, (self.shown_as or self.key, self.name, self.value))))

    def draw(self, canvas: Canvas, x: int, y: int) -> int:
        press = f"app.simulate_key({self.key!r})"
        x = canvas.write(x, y, self.shown_as or self.key, "accent bold", click=press)
        for text, ink in ((self.name, "dim" if self.value else "text"), (self.value, "text bold")):
            x = canvas.write(x, y, f" {text}" if text else "", ink, click=press)
        return x


def draw_row(canvas: Canvas, chips: Iterable[Chip], right: int, gap: int = 2) -> None:
    """As many chips as there is room for, on the first line."""
    x = 1
    for chip in chips:
        if x + chip.width <= right:
            x = chip.draw(canvas, x, 0) + gap


def draw_hint(canvas: Canvas, paragraphs: Sequence[str], heading: bool = True) -> None:
    """What an empty panel says, in its middle."""
    width = max(1, min(canvas.width - 2, 72))
    lines = [
        (line, "text bold" if heading and not index else "dim")
        for index, paragraph in enumerate(paragraphs)
        for line in textwrap.wrap(paragraph, width)
    ]
    for y, (line, ink) in enumerate(lines, max(0, (canvas.height - len(lines)) // 2)):
        canvas.centre(y, line, ink)


class Hint(Drawing[tuple[str, ...]]):
    """Stands in for panels that have nothing to show: a heading, then what to do next."""

    def draw(self, canvas: Canvas, shown: tuple[str, ...]) -> None:
        draw_hint(canvas, shown)


def scrolled(top: int, row: int, height: int, rows: int, margin: int = 1) -> int:
    """The top row nearest to `top` that keeps `row` in sight, with some rows around it."""
    margin = min(margin, max(0, height - 1) // 2)
    return max(0, min(max(top, row + margin + 1 - height), row - margin, rows - height))
