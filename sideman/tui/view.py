"""What the three views have in common."""

from typing import ClassVar

from textual.binding import Binding
from textual.widget import Widget

from sideman.tui.lane import Said

# The columns and rows from which the style sheet lays out a large window.
WIDE, TALL = 120, 36


def key(keys: str, action: str, meaning: str, footer: str = "", shown_as: str = "") -> Binding:
    """One entry serves the keyboard, the help and the palette; with `footer`, the footer too."""
    return Binding(keys, action, footer, bool(footer), shown_as or None, tooltip=meaning)


class View(Widget, can_focus=True):
    """It holds the focus itself, so its keys work wherever the mouse has been."""

    TITLE: ClassVar[str]
    KEYS: ClassVar[list[Binding]]
    # Keys that only move about: the palette has no use for them.
    MOVES: ClassVar[list[Binding]] = []
    # What its signs mean, for the help.
    SIGNS: ClassVar[dict[str, str]]

    def say(self, text: str, *, trouble: bool = False) -> None:
        self.post_message(Said(text, trouble))

    def enter(self) -> None:
        """The view has come to the front."""

    def leave(self) -> None:
        """Another has, or the studio is closing."""
