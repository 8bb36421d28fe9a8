"""A take's roll with its faults and its figures for each bar, and the plot of a passage."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from textual.geometry import Region

from sideman.takes.progress import Passage
from sideman.tui.canvas import Canvas, Spot
from sideman.tui.drawing import Drawing, draw_hint
from sideman.tui.roll import GUTTER, Roll
from sideman.tui.text import gauge

if TYPE_CHECKING:
    from sideman.takes.comparison import PlayedNote
    from sideman.takes.study import Study, Visit

_COLUMNS_A_BAR, _GAUGE = 18, 6
_MISSED_S = 0.25
# Errors of timing that fill the gauge, and that are worth a warning.
_WORST_S, _UNEVEN_S = 0.15, 0.07
_DYNAMICS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")


class Passing(NamedTuple):
    """`visit` is the index of the bar chosen. With no `study`, `hint` says why."""

    study: "Study | None"
    visit: int = 0
    playhead_s: float | None = None
    hint: str = ""


class TakeRoll(Drawing[Passing]):
    WHEEL = ("bar(-1)", "bar(1)")

    def draw(self, canvas: Canvas, shown: Passing) -> None:
        study, chosen, playhead_s, hint = shown
        if not study:
            draw_hint(canvas, [hint], heading=False)
            return
        page = self._page(study, chosen if playhead_s is None else study.visit_at(playhead_s))
        start_s = study.visits[page[0]].start_s
        end_s = max(study.visits[page[-1]].end_s, start_s + 0.8 * self._window_s(study))
        notes = study.notes[: bisect_left(study.notes, end_s, key=lambda note: note.onset_s)]
        notes = [note for note in notes if note.end_s > start_s]
        missed = [note for note in study.missed if start_s - 0.05 <= note.due_s < end_s]
        pitches = {pitch for n in notes for pitch in (n.pitch, n.reference_pitch or n.pitch)}
        pitches |= {note.pitch for note in missed}
        roll = Roll(canvas, range(1, canvas.height - 2), start_s, end_s, pitches)
        canvas.shade(roll.region(*study.visits[chosen][1:3]), "shade")
        for note in notes:
            inks = {"correct": ("cool", "soft"), "wrong": ("bad",) * 2, "extra": ("warn",) * 2}
            roll.note(note.onset_s, note.end_s, note.pitch, *inks[note.verdict])
        for _, pitch, due_s in missed:
            roll.outline(due_s, due_s + _MISSED_S, pitch, "╌", "bad")
            roll.mark(roll.x(max(due_s, start_s)), pitch, "?", "bad bold")
        for note in notes:
            _mark_faults(roll, note)
        if playhead_s is not None:
            roll.line(playhead_s, "┃", "accent")
        for index in page:
            _draw_bar(canvas, roll, study.visits[index], index == chosen)
            room = roll.region(*study.visits[index][1:3])
            canvas.spots.append(Spot(room, f"visit({index})", "play"))
        canvas.write(0, canvas.height - 2, "time", "dim")
        canvas.write(0, canvas.height - 1, "loud", "dim")
        if not study.guided:
            hint = "For timing and wrong notes, press r and name the written music."
            canvas.write(GUTTER + 1, canvas.height - 2, hint, "dim")

    def _window_s(self, study: "Study") -> float:
        usual_s = median(visit.end_s - visit.start_s for visit in study.visits)
        return usual_s * (max(1, (self.size.width - GUTTER) // _COLUMNS_A_BAR) + 0.3)

    def _page(self, study: "Study", focus: int) -> range:
        def from_(first: int) -> range:
            last = study.visit_at(study.visits[first].start_s + window_s)
            fits = study.visits[last].end_s <= study.visits[first].start_s + window_s
            return range(first, max(first + 1, last + fits))

        window_s = self._window_s(study)
        page = from_(0)
        while focus not in page:
            page = from_(page.stop)
        return page


def _mark_faults(roll: Roll, note: "PlayedNote") -> None:
    x = roll.x(note.onset_s)
    if note.verdict == "wrong" and note.reference_pitch is not None:
        roll.outline(note.onset_s, note.end_s, note.reference_pitch, "╌", "good")
        # Neighbouring pitches may share a row, so the right note's sign stands one column on.
        roll.mark(x + 1, note.reference_pitch, "○", "good bold")
        roll.mark(x, note.pitch, "✕", "back bold", "bad")
    elif note.verdict == "extra":
        roll.mark(x, note.pitch, "+", "back bold", "warn")
    elif note.held:
        sign = "<" if note.held == "short" else ">"
        roll.mark(max(x + 1, roll.x(note.end_s) - (sign == ">")), note.pitch, sign, "warn bold")


def _draw_bar(canvas: Canvas, roll: Roll, visit: "Visit", chosen: bool) -> None:
    room, y = roll.region(visit.start_s, visit.end_s), canvas.height - 2
    roll.line(visit.start_s, "▏", "faint")
    label, ink = (f"[{visit.label}]", "accent bold") if chosen else (visit.label, "text bold")
    canvas.write(room.x, 0, label, ink)
    if visit.bpm and room.width >= 14:
        canvas.write(room.x + 6, 0, f"{visit.bpm:.0f} bpm", "dim")
    width = _GAUGE if room.width >= _GAUGE + 8 else 0
    if (error_s := visit.onset_error_s) is not None:
        text = f"{gauge(min(1, error_s / _WORST_S), width)} ±{1000 * error_s:.0f} ms".strip()
        canvas.write(room.x, y, text, "bad" if error_s > _UNEVEN_S else "text", width=room.width)
    if visit.velocity is not None:
        dynamic = _DYNAMICS[min(7, max(0, round(visit.velocity / 16) - 1))]
        text = f"{gauge(visit.velocity / 127, width)} {dynamic}".strip()
        canvas.write(room.x, y + 1, text, "cool", width=room.width)


class Progress(Drawing[tuple[Passage, str]]):
    """The marks of a passage's takes, oldest at the left. The string is the chosen take's id."""

    def draw(self, canvas: Canvas, shown: tuple[Passage, str]) -> None:
        passage, chosen = shown
        marked = [(take, take.overall) for take in passage.takes if take.overall is not None]
        if len(marked) < 2:
            draw_hint(canvas, ["Play this passage again, and its marks are plotted here."], False)
            return
        count, rows, best = max(2, (canvas.width - 8) // 2), canvas.height - 1, passage.best
        here = next((n for n, (take, _) in enumerate(marked) if take.id == chosen), len(marked))
        first = max(0, min(here - count // 2, len(marked) - count))
        marked = marked[first : first + count]
        low, high = int(min(m for _, m in marked)), int(max(m for _, m in marked) + 0.999)
        low, high = (min(low, 4), min(low, 4) + 1) if low == high else (low, high)

        def height(mark: float) -> float:
            return (high - mark) / (high - low) * (rows - 1)

        for level in range(low, high + 1):
            canvas.write(1, round(height(level)), f"{level} ┤", "dim")
        step = (canvas.width - 8) / (len(marked) - 1)
        points = [(5 + round(n * step), height(mark)) for n, (_, mark) in enumerate(marked)]
        for (left, before), (right, after) in pairwise(points):
            for x in range(left + 1, right):
                y = before + (after - before) * (x - left) / (right - left)
                canvas.put(x, round(y), "⠉⠒⠤⣀"[min(3, int((y - round(y) + 0.5) * 4))], "soft")
        for (x, y), (take, _) in zip(points, marked, strict=True):
            canvas.put(
                x, round(y), "★" if take is best else "●", "good" if take is best else "cool"
            )
            if take.id == chosen:
                canvas.put(x - 1, round(y), "[", "accent bold")
                canvas.put(x + 1, round(y), "]", "accent bold")
            canvas.spots.append(Spot(Region(x - 1, 0, 3, rows), f"choose({take.id!r})"))
        canvas.write(4, rows, f"{marked[0][0].when:%d %b}", "dim")
        canvas.write(canvas.width - 7, rows, f"{marked[-1][0].when:%d %b}", "dim")
