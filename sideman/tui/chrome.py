"""The lines at the top and the bottom of the screen."""

from typing import NamedTuple

from textual.binding import Binding
from textual.timer import Timer
from textual.widgets import Static

from sideman.tui.canvas import Canvas
from sideman.tui.drawing import Chip, Drawing, draw_row
from sideman.tui.lane import Said
from sideman.tui.link import Link
from sideman.tui.text import plain, sentence

VIEWS = ("compose", "live", "takes")
_NEWS_S, _TROUBLE_S = 4, 10


class Standing(NamedTuple):
    """How the band stands: a few words, and more for a wide window."""

    sign: str
    ink: str
    brief: str
    more: str = ""

    @classmethod
    def of(cls, link: Link) -> "Standing":
        if not (state := link.state):
            if link.starting:
                return cls("◌", "dim", "Starting the band…")
            return cls("✕", "bad bold", "Band off, not recording", " · ^r starts it")
        after = "stays on after quit" if link.outlives_us else "ends on quit"
        if state["recording"]:
            return cls("●", "bad bold", f"Recording · {after}")
        if state["backend"] == "none":
            return cls("○", "warn", f"No MIDI · {after}", " · the computer's keys are recorded")
        return cls("○", "good", f"Band on · {after}", " · every take is kept")


class Masthead(Drawing[tuple[str, Standing]]):
    PAPER = "panel"

    def draw(self, canvas: Canvas, shown: tuple[str, Standing]) -> None:
        current, (sign, ink, brief, more) = shown
        x = canvas.write(1, 0, "sideman", "accent bold") + 2
        for number, name in enumerate(VIEWS, 1):
            click = f"view({name!r})"
            if name == current:
                tab = f"▸{number} {name.title()} "
                x = canvas.write(x, 0, tab, "back bold", "accent", click=click)
            else:
                x = canvas.write(x, 0, f" {number}", "accent bold", click=click)
                x = canvas.write(x, 0, f" {name.title()} ", click=click)
        words = f"{sign} {brief}"
        words += more * (x + len(words + more) + 2 <= canvas.width)
        canvas.write(max(x + 1, canvas.width - len(words) - 1), 0, words, ink)


class News(Static):
    """The latest line for the user, over the bottom of the view. Toasts would cover the music."""

    _timer: Timer | None = None

    def tell(self, said: Said) -> None:
        self.update(plain(f"✕ {sentence(said.text)}" if said.trouble else said.text))
        self.set_class(said.trouble, "trouble")
        self.display = bool(said.text)
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_TROUBLE_S if said.trouble else _NEWS_S, self.on_click)

    def on_click(self) -> None:
        self.display = False


def key_name(binding: Binding) -> str:
    return binding.key_display or binding.key.partition(",")[0].replace("ctrl+", "^")


def chips(bindings: list[Binding]) -> tuple[Chip, ...]:
    return tuple(
        Chip(binding.key.partition(",")[0], binding.description, shown_as=key_name(binding))
        for binding in bindings
        if binding.show
    )


class KeyBar(Drawing[tuple[Chip, ...]]):
    """Unlike Textual's footer it shows only what fits, and always the way to help and out."""

    PAPER = "panel"

    def draw(self, canvas: Canvas, shown: tuple[Chip, ...]) -> None:
        pinned = [Chip("question_mark", "Help", shown_as="?"), Chip("ctrl+q", "Quit", "", "^q")]
        if canvas.width >= 100:
            pinned.insert(0, Chip("ctrl+p", "Commands", shown_as="^p"))
        x = canvas.width - sum(chip.width + 2 for chip in pinned) + 1
        draw_row(canvas, shown, x - 2)
        for chip in pinned:
            x = chip.draw(canvas, x, 0) + 2
