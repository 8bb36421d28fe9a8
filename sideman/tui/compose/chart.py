"""The chord chart of a song: each section on lines of its own, with locks and clashes marked."""

from itertools import product

from textual.geometry import Region

from sideman.songs.display import describe_chord
from sideman.songs.song import Song
from sideman.songs.spans import within
from sideman.tui.canvas import Canvas, Spot
from sideman.tui.compose.cursor import Scene
from sideman.tui.drawing import Drawing, scrolled

_ROOMY_BAR = 14


class ChordChart(Drawing[Scene]):
    WHEEL = ("line(-1)", "line(1)")
    _top = 0

    def lines(self, song: Song) -> list[range]:
        """The bars on each line."""
        count = 8 if self.size.width >= 9 * _ROOMY_BAR else 4
        return [
            bars[first : first + count]
            for bars in map(song.bars_of, range(len(song.sections)))
            for first in range(0, len(bars), count)
        ]

    def draw(self, canvas: Canvas, shown: Scene) -> None:
        song, lines, focus = shown.song, self.lines(shown.song), shown.focus
        labels = song.section_labels
        margin = min(max(map(len, labels)) + 2, canvas.width // 4)
        width = (canvas.width - margin - 1) // max(4, *map(len, lines))
        # Where there is room, numerals go under the chords.
        height = 1 if canvas.height < 12 else 3 if 3 * len(lines) <= canvas.height + 1 else 2
        seen = (canvas.height + (height == 3)) // height
        here = next(index for index, bars in enumerate(lines) if focus in bars)
        self._top = scrolled(self._top, here, seen, len(lines))
        for row, bars in enumerate(lines[self._top : self._top + seen]):
            y, section = row * height, song.section_at(song.bars[bars[0]].start)
            if bars[0] == song.bars_of(section)[0]:
                canvas.write(1, y, labels[section], "cool bold", width=margin - 2)
                if height > 1 and song.repeats[section] != section:
                    canvas.write(1, y + 1, "linked", "dim", width=margin - 2)
            else:
                canvas.write(1, y, f"{bars[0] + 1}", "dim")
            for column, bar in enumerate(bars):
                self._draw_bar(
                    canvas, Region(margin + column * width, y, width, min(2, height)), shown, bar
                )
        for y, sign, more in (
            (0, "▲", self._top),
            (canvas.height - 1, "▼", self._top + seen < len(lines)),
        ):
            if more:
                canvas.put(0, y, sign, "dim")

    def _draw_bar(self, canvas: Canvas, box: Region, shown: Scene, bar: int) -> None:
        song, cursor, playhead, loop = shown
        start, end, _ = song.bars[bar]
        for x, y in product((box.x, box.right), box.line_range):
            if canvas.is_blank(x, y):
                canvas.put(x, y, "│", "faint")
        if loop and bar in (loop[0], loop[-1]):
            for x in [box.x] * (bar == loop[0]) + [box.right] * (bar == loop[-1]):
                canvas.put(x, box.y, "║", "cool bold")
        if bar in cursor.bars:
            canvas.shade(box._replace(width=box.width + 1), "shade")
            if bar == cursor.bars[0]:
                canvas.put(box.x, box.y, "[", "accent bold")
            if bar == cursor.bars[-1]:
                canvas.put(box.right, box.y, "]", "accent bold")
        if playhead is not None and start <= playhead < end:
            canvas.put(box.x + 1, box.y, "►", "accent bold")
        elif bar in song.locks:
            canvas.put(box.x + 1, box.y, "▪", "warn")
        chords = [describe_chord(song, span) for span in within(song.chords, start, end)]
        x, left = box.x + 2, sum(len(chord.symbol) + bool(chord.clashes) + 1 for chord in chords)
        for chord in chords:
            # Each stands where it falls in the bar, as far as the later ones leave room.
            due = box.x + 2 + int((chord.start - start) / (end - start) * (box.width - 1))
            x = max(x, min(due, box.right + 1 - left))
            text = chord.symbol + "!" * bool(chord.clashes)
            if box.height > 1:
                canvas.write(x, box.y + 1, f"{chord.numeral} ", "dim", width=box.right - x + 1)
            ink = "bad bold" if chord.clashes else "text bold"
            x = canvas.write(x, box.y, text, ink, width=box.right - x) + 1
            left -= len(text) + 1
        canvas.spots.append(Spot(box, f"go({bar})", "hear", f"go({bar}, True)"))
