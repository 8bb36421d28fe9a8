"""Choosing a file: type or drop its path, or walk to it through the folders."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from sideman.errors import SidemanError
from sideman.songs.autosave import songs_folder
from sideman.songs.document import SUFFIX
from sideman.suffixes import (
    AUDIO_SUFFIXES,
    CHART_SUFFIXES,
    MIDI_SUFFIXES,
    MUSIC_SUFFIXES,
    UNDECODED_SUFFIXES,
)
from sideman.tui.dialogs import Choice, Dialog, Outcome, Pick
from sideman.tui.text import here, plain, short_path

PLAYED_FILES = (*MIDI_SUFFIXES, *AUDIO_SUFFIXES, *UNDECODED_SUFFIXES)
SONG_FILES = (*MUSIC_SUFFIXES, *UNDECODED_SUFFIXES, *CHART_SUFFIXES, SUFFIX)
_MOST_LISTED = 200


def typed_path(text: str) -> Path:
    """A terminal puts quotes or backslashes into the path of a file that is dropped on it."""
    if not text or "\0" in text:
        raise SidemanError("type the name of a file")
    if text[0] in "'\"" and text[-1] == text[0]:
        text = text[1:-1].replace("'\\''", "'")
    elif os.sep == "/":
        text = re.sub(r"\\(\W)", r"\1", text)
    # Path.expanduser raises for a name that only happens to begin with a tilde.
    return here() / os.path.expanduser(text)  # noqa: PTH111


def unless_it_exists(path: Path, write: Callable[[], None]) -> Outcome:
    """Writes at once, or asks first."""
    if not path.exists():
        write()
        return None
    choices = [Choice("Keep it", "", lambda: None), Choice("Replace it", "", write)]
    return Pick("That file exists", choices, short_path(path))


class Browser(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("tab", "complete"),
    ]
    KEYS_HINT = "↑↓ move · Tab completes · Enter opens · Esc cancels"

    def __init__(
        self, title: str, about: str, suffixes: Collection[str], accept: Callable[[Path], Outcome]
    ) -> None:
        super().__init__(title, about)
        self._suffixes, self._accept = suffixes, accept
        self._folder, self._names = "", list[str]()

    def body(self) -> ComposeResult:
        yield Input(placeholder="Type a path, drop a file here, or pick below", compact=True)
        listing = OptionList(id="files")
        listing.can_focus = False
        yield listing

    def on_mount(self) -> None:
        self._list("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(event.value)

    def _list(self, typed: str) -> None:
        self._folder, part = os.path.split(typed)
        names = [] if part else [f"..{os.sep}"]
        with suppress(OSError, SidemanError), os.scandir(typed_path(self._folder or ".")) as found:
            names += [
                entry.name + os.sep * entry.is_dir()
                for entry in found
                if part.casefold() in entry.name.casefold()
                and (part.startswith(".") or not entry.name.startswith("."))
                and (entry.is_dir() or entry.name.lower().endswith(tuple(self._suffixes)))
            ]
        # Songs made from takes are kept where nobody would think to look.
        if not typed and SUFFIX in self._suffixes and songs_folder().is_dir():
            names.append(short_path(songs_folder()) + os.sep)
        # The shortest match first: `idea.mid` is meant, and not its export `idea-band.mid`.
        names.sort(key=lambda name: (name.endswith(os.sep), part and len(name), name.casefold()))
        self._names = names[:_MOST_LISTED]
        listing = self.query_one(OptionList)
        listing.set_options(
            plain(name, "$secondary" if name.endswith(os.sep) else "") for name in self._names
        )
        listing.highlighted = 0 if names else None

    def action_step(self, by: int) -> None:
        listing = self.query_one(OptionList)
        if listing.highlighted is not None:
            listing.highlighted = (listing.highlighted + by) % len(self._names)

    def action_complete(self) -> None:
        if (index := self.query_one(OptionList).highlighted) is not None:
            field = self.query_one(Input)
            field.value = os.path.join(self._folder, self._names[index])  # noqa: PTH118
            field.action_end()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        index = self.query_one(OptionList).highlighted
        with suppress(SidemanError, OSError):
            index = None if typed_path(event.value.strip()).is_file() else index
        self._open(index)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._open(event.option_index)

    def _open(self, index: int | None) -> None:
        if index is not None:
            self.action_complete()
            if self._names[index].endswith(os.sep):
                return
        self.answer(partial(self._chosen, self.query_one(Input).value.strip()))

    def _chosen(self, text: str) -> Outcome:
        path = typed_path(text)
        if not path.is_file():
            raise SidemanError(f"there is no file {short_path(path)}")
        return self._accept(path)
