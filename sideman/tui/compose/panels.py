"""Around the roll and the chart: the song's settings, the alternatives, and the edits so far."""

from typing import NamedTuple

from textual.geometry import Region

from sideman.songs.history import History
from sideman.songs.offers import Offer
from sideman.songs.song import Song
from sideman.tui.canvas import Canvas, Spot
from sideman.tui.drawing import Chip, Drawing, draw_hint, draw_row, scrolled
from sideman.tui.text import gauge

COLOURS = {0.0: "triads", 0.25: "plain", 0.5: "medium", 0.75: "warm", 1.0: "rich"}
PACES = {0.0: "slowest", 0.25: "slow", 0.5: "medium", 0.75: "moving", 1.0: "busy"}


def nearest(levels: dict[float, str], value: float) -> str:
    return levels[min(levels, key=lambda level: abs(level - value))]


class Settings(Drawing[Song]):
    def draw(self, canvas: Canvas, shown: Song) -> None:
        chips = (
            Chip("g", "groove", shown.groove),
            Chip("c", "colour", nearest(COLOURS, shown.colour)),
            Chip("p", "pace", nearest(PACES, shown.pace)),
            Chip("K", "", str(shown.key)),
            Chip("T", "", f"{shown.bpm:.0f} bpm"),
            Chip("plus", "intensity", gauge(shown.intensity, 10), "+-"),
            Chip("d", "drums", "on" if shown.drums else "off"),
        )
        draw_row(canvas, chips, canvas.width)


class Offered(NamedTuple):
    """`chosen` is the one that is in the song. With no `offers`, `hint` says why."""

    offers: tuple[Offer, ...] = ()
    chosen: int = 0
    hint: str = ""


class Alternatives(Drawing[Offered]):
    _top = 0

    def draw(self, canvas: Canvas, shown: Offered) -> None:
        draw_hint(canvas, [shown.hint], heading=False)
        self._top = scrolled(self._top, shown.chosen, canvas.height, len(shown.offers))
        for y, index in enumerate(range(self._top, len(shown.offers))):
            (_, chords, chance), row = shown.offers[index], Region(0, y, canvas.width, 1)
            if index == shown.chosen:
                canvas.shade(row, "shade")
                canvas.put(0, y, "▸", "accent bold")
            aside = "" if index else "was" if shown.chosen else "now"
            if chance is not None:
                aside = f"{chance:.0%}" if chance >= 0.005 else "<1%"
            right = canvas.width - len(aside) - 1
            canvas.write(right, y, aside, "dim")
            x = 2
            for chord in chords:
                text, ink = (f"{chord.symbol}!", "bad") if chord.clashes else (chord.symbol, "text")
                x = canvas.write(x, y, text, f"{ink} bold", width=right - x - 1) + 1
            if len(chords) == 1:
                canvas.write(max(x, 11), y, chords[0].numeral, "dim", width=right - max(x, 11) - 1)
            canvas.spots.append(Spot(row, f"choose({index})"))


class Edits(Drawing[History]):
    """The newest at the top, under any that were undone."""

    def draw(self, canvas: Canvas, shown: History) -> None:
        undone = [("↷", step.label, "dim") for step in shown.future[-2:]]
        rows = undone + [(" ", step.label, "text") for step in reversed(shown.past)]
        if not rows:
            draw_hint(canvas, ["Each edit is saved at once, and u undoes it."], heading=False)
        for y, (sign, label, ink) in enumerate(rows[: canvas.height]):
            canvas.write(0, y, f"{sign} {label}", ink)
