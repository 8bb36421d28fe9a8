"""A piano roll on part of a canvas, for songs in beats and for takes in seconds."""

from collections.abc import Collection

from textual.geometry import Region

from sideman.tui.canvas import Canvas
from sideman.tui.piano import BLACK_KEYS, pitch_name

# The columns at the left that name the pitches.
GUTTER = 5


class Roll:
    """A semitone gets a row if there is room, else half a row, else a share of one."""

    def __init__(
        self, canvas: Canvas, rows: range, start: float, end: float, pitches: Collection[int]
    ) -> None:
        self._canvas, self._rows, self._start = canvas, rows, start
        self._columns = (canvas.width - GUTTER) / max(end - start, 1e-6)
        low, high = min(pitches, default=60), max(pitches, default=72)
        halves, span = 2 * max(1, len(rows)), high - low + 1
        self._thickness = 2 if 2 * span <= halves else min(1, halves / span)
        self._highest = high + int(halves / self._thickness - span + 1e-6) // 2
        self._name_pitches(int(halves / self._thickness + 1e-6))

    def x(self, time: float) -> int:
        return GUTTER + round((time - self._start) * self._columns)

    def region(self, start: float, end: float) -> Region:
        """Those columns, from the top of the canvas to the bottom."""
        left = max(GUTTER, self.x(start))
        return Region(left, 0, max(0, self.x(end) - left), self._canvas.height)

    def note(self, start: float, end: float, pitch: int, head: str, tail: str) -> None:
        """The first column has an ink of its own, which keeps repeated notes apart."""
        first, top = self.x(start), self._half_row(pitch)
        for x in self._columns_of(start, end):
            for half_row in range(top, top + max(1, int(self._thickness))):
                self._canvas.dot(x, half_row, head if x == first else tail)

    def outline(self, start: float, end: float, pitch: int, sign: str, ink: str) -> None:
        """A note that did not sound. It hides no note that did."""
        for x in self._columns_of(start, end):
            if self._canvas.is_blank(x, y := self._half_row(pitch) // 2):
                self._canvas.put(x, y, sign, ink)

    def mark(self, x: int, pitch: int, sign: str, ink: str, paper: str | None = None) -> None:
        if x >= GUTTER:
            self._canvas.put(x, self._half_row(pitch) // 2, sign, ink, paper)

    def line(self, time: float, sign: str, ink: str) -> None:
        """From top to bottom, behind the notes."""
        x = self.x(time)
        for y in self._rows:
            if x >= GUTTER and self._canvas.is_blank(x, y):
                self._canvas.put(x, y, sign, ink)

    def _columns_of(self, start: float, end: float) -> range:
        first = self.x(start)
        return range(max(first, GUTTER), min(max(self.x(end), first + 1), self._canvas.width))

    def _half_row(self, pitch: int) -> int:
        return 2 * self._rows.start + int((self._highest - pitch) * self._thickness)

    def _name_pitches(self, count: int) -> None:
        named = (0, 4, 7) if self._thickness >= 1 else (0,)
        for pitch in range(self._highest, self._highest - count, -1):
            y, is_black = self._half_row(pitch) // 2, pitch % 12 in BLACK_KEYS
            if self._thickness == 2 and is_black:
                self._canvas.shade(Region(GUTTER, y, self._canvas.width, 1), "stripe")
            elif pitch % 12 in named or self._thickness == 2:
                ink = "dim" if pitch % 12 else "text"
                self._canvas.write(1, y, pitch_name(pitch), ink, width=GUTTER - 1)
