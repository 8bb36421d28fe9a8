"""The piano roll of a song: a page of bars, with sections above and chords below."""

from bisect import bisect_left, bisect_right

from sideman.music.notes import Note
from sideman.songs.display import describe_chord
from sideman.songs.song import Song
from sideman.songs.spans import within
from sideman.tui.canvas import Canvas, Spot
from sideman.tui.compose.cursor import Scene
from sideman.tui.drawing import Drawing
from sideman.tui.roll import GUTTER, Roll

_COLUMNS_A_BAR = 16


def _notes(song: Song, start: float, end: float) -> tuple[Note, ...]:
    line = song.melody.notes
    first = bisect_right(line, start, key=lambda note: note.end)
    return line[first : bisect_left(line, end, key=lambda note: note.start)]


class MelodyRoll(Drawing[Scene]):
    WHEEL = ("step(-1)", "step(1)")
    _first = 0

    def draw(self, canvas: Canvas, shown: Scene) -> None:
        song, cursor, playhead, _ = shown
        count = max(1, (canvas.width - GUTTER) // (4 * _COLUMNS_A_BAR)) * 4
        page = self._page(song, shown.focus, count)
        start, end = song.bars[page[0]].start, song.bars[page[-1]].end
        notes, rows = _notes(song, start, end), range(1, canvas.height - 1)
        pitches = {note.pitch for note in song.melody.notes}
        if pitches and max(pitches) - min(pitches) >= len(rows):
            pitches = {note.pitch for note in notes} or pitches
        roll = Roll(canvas, rows, start, end + (count - len(page)) * song.meter.length, pitches)
        canvas.shade(roll.region(*cursor.stretch(song)), "shade")
        for note in notes:
            roll.note(note.start, note.end, note.pitch, "cool", "soft")
        self._draw_chords(canvas, roll, song, start, end)
        if playhead is not None:
            roll.line(playhead, "┃", "accent")
        self._draw_bars(canvas, roll, shown, page)
        if not song.melody.notes:
            canvas.write(0, 1, "A chart with no melody".center(canvas.width), "dim")

    def _page(self, song: Song, bar: int, count: int) -> range:
        """It turns only when it must, and then to a phrase of the section."""
        if not self._first <= bar < self._first + count:
            opening = song.bars_of(song.section_at(song.bars[bar].start)).start
            self._first = bar - (bar - opening) % count
        return range(self._first, min(self._first + count, len(song.bars)))

    def _draw_chords(
        self, canvas: Canvas, roll: Roll, song: Song, start: float, end: float
    ) -> None:
        for span in within(song.chords, start, end):
            chord, room = describe_chord(song, span), roll.region(span.start, span.end)
            y = canvas.height - 1
            x = canvas.write(room.x, y, chord.symbol, "text bold", width=max(1, room.width - 1))
            if chord.clashes:
                x = canvas.write(x, y, "!", "bad bold")
            if x + len(chord.numeral) + 1 < room.right:
                canvas.write(x + 1, y, chord.numeral, "dim")
            for note in chord.clashes:
                heard = max(note.start, span.start)
                roll.note(heard, min(note.end, span.end), note.pitch, "bad", "bad")
                roll.mark(roll.x(heard), note.pitch, "!", "back bold", "bad")

    def _draw_bars(self, canvas: Canvas, roll: Roll, shown: Scene, page: range) -> None:
        song, labels = shown.song, shown.song.section_labels
        for index in page:
            start, end, _ = song.bars[index]
            section, room = song.section_at(start), roll.region(start, end)
            opens = song.sections[section].start == start
            roll.line(start, "▏", "dim" if opens else "faint")
            chosen = index in shown.cursor.bars
            number = f"[{index + 1}]" if chosen else f"{index + 1}"
            x = canvas.write(room.x, 0, number, "accent bold" if chosen else "dim")
            x = canvas.write(x, 0, " ▪" * (index in song.locks), "warn")
            if opens or index == page[0]:
                ink = "cool bold" if opens else "dim"
                canvas.write(x + 1, 0, labels[section], ink, width=room.right - x - 1)
            canvas.spots.append(Spot(room, f"go({index})", "hear", f"go({index}, True)"))
        roll.line(song.bars[page[-1]].end, "▏", "faint")
