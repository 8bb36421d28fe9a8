"""Questions for the user. An answer that is refused leaves its question open, with the reason."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.events import Click
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, OptionList, Static

from sideman.errors import SidemanError, complaint
from sideman.text import printable
from sideman.tui.text import plain, sentence

# What an answer does. It may give a further question.
Outcome = Screen | None


class Choice(NamedTuple):
    name: str
    about: str
    choose: Callable[[], Outcome]
    current: bool = False


def prompts(choices: Sequence[Choice]) -> list[Content]:
    width = max((cell_len(choice.name) for choice in choices if choice.about), default=0)
    return [
        Content.assemble(
            plain("● " if choice.current else "  ", "$accent"),
            plain(choice.name + " " * (width - cell_len(choice.name) + 2)),
            plain(choice.about, "$dim"),
        )
        for choice in choices
    ]


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]
    KEYS_HINT = "Enter chooses · Esc cancels"
    # Not where something is typed: the click may only be meant to bring the terminal forward.
    CLICK_CLOSES = False

    def __init__(self, title: str, about: str = "") -> None:
        super().__init__()
        self._title, self._about = title, about

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title, box.border_subtitle = plain(self._title), plain(self.KEYS_HINT)
            if self._about:
                yield Static(plain(self._about), id="about")
            yield from self.body()
            yield Static(id="refusal")

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: Click) -> None:
        box = self.query_one("#dialog").region
        if self.CLICK_CLOSES and not box.contains(event.screen_x, event.screen_y):
            self.action_close()

    def answer(self, outcome: Callable[[], Outcome]) -> None:
        if not self.is_active:
            return
        try:
            further = outcome()
        except (SidemanError, OSError) as error:
            refusal = self.query_one("#refusal", Static)
            refusal.update(plain(f"✕ {sentence(complaint(error))}"))
            refusal.display = True
            return
        self.dismiss()
        if further:
            self.app.push_screen(further)


class Menu(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j", "cursor_down"), Binding("k", "cursor_up")]


class Pick(Dialog):
    CLICK_CLOSES = True

    def __init__(self, title: str, choices: Sequence[Choice], about: str = "") -> None:
        super().__init__(title, about)
        self._choices = choices

    def body(self) -> ComposeResult:
        yield Menu(*prompts(self._choices))

    def on_mount(self) -> None:
        current = [index for index, choice in enumerate(self._choices) if choice.current]
        self.query_one(Menu).highlighted = current[0] if current else 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._choices[event.option_index].choose)


class Ask(Dialog):
    KEYS_HINT = "Enter accepts · Esc cancels"

    def __init__(
        self, title: str, about: str, accept: Callable[[str], Outcome], value: str = ""
    ) -> None:
        super().__init__(title, about)
        self._accept, self._value = accept, printable(value)

    def body(self) -> ComposeResult:
        yield Input(self._value, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.answer(partial(self._accept, event.value.strip()))


def typed_number(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise SidemanError("type a number")
    return float(text)
