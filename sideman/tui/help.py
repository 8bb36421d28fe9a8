"""The help: every key and sign of the view in front, and the keys that work everywhere."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sideman.tui.chrome import key_name
from sideman.tui.dialogs import Dialog
from sideman.tui.text import plain, stacked
from sideman.tui.view import View


def _rows(bindings: list[Binding]) -> dict[str, str]:
    return {key_name(binding): binding.tooltip for binding in bindings if binding.tooltip}


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close")]
    KEYS_HINT = "↑↓ scroll · Esc closes"
    CLICK_CLOSES = True

    def __init__(self, view: View, everywhere: list[Binding]) -> None:
        super().__init__("Help")
        self._tables = {
            view.TITLE: _rows([*view.MOVES, *view.KEYS]),
            "Signs": view.SIGNS,
            "Everywhere": _rows(everywhere),
        }

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for heading, rows in self._tables.items():
                yield Static(plain(heading), classes="heading")
                yield Static(
                    stacked(
                        Content.assemble(plain(f"{name:>9}  ", "bold $accent"), plain(meaning))
                        for name, meaning in rows.items()
                    )
                )
