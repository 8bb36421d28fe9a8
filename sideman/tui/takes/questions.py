"""What the Takes view asks."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sideman.errors import SidemanError
from sideman.storage import unused
from sideman.suffixes import MIDI_SUFFIXES, SCORE_SUFFIXES
from sideman.tui.browser import (
    PLAYED_FILES,
    Browser,
    typed_path,
    unless_it_exists,
)
from sideman.tui.dialogs import Ask, Choice, Dialog, Outcome, Pick
from sideman.tui.takes.shelf import COLUMNS
from sideman.tui.text import here, short_path

if TYPE_CHECKING:
    from sideman.tui.takes.view import TakesView


def _sort(view: "TakesView") -> Dialog:
    choices = [
        Choice(name, "", partial(view.action_sort, name), name == view.shelf.order)
        for name in COLUMNS
    ]
    return Pick("Sort by", choices, "Choose the same again to turn the order round.")


def _name(view: "TakesView") -> Dialog:
    take = view.take
    return Ask("The take's name", "", lambda text: view.change(take, name=text), take.name)


def _style(view: "TakesView") -> Dialog:
    from sideman.models.style import style_names

    take = view.take

    def choice(name: str, style: str | None, about: str = "") -> Choice:
        choose = partial(view.change, take, own_style=style)
        return Choice(name, about, choose, style == take.own_style)

    heard = choice("auto", None, f"as it was heard: {take.style or 'not yet'}")
    return Pick("Style", [heard, *(choice(name, name) for name in style_names())])


def _reference(view: "TakesView") -> Dialog:
    take, other = view.take, view.rival
    refer = partial(view.keeper.set_reference, take)
    browse = partial(Browser, "The written music", "MIDI or MusicXML.", SCORE_SUFFIXES, refer)
    choices = [Choice("A file", "a score, or someone's playing of it", browse)]
    if other:
        choices.append(Choice("The other take", other.title, partial(refer, other)))
    if take.reference:
        choices.append(Choice("None", f"in place of {take.reference}", partial(refer, None)))
    return Pick("Reference", choices, "Every take of this passage is compared with it.")


def _export(view: "TakesView") -> Dialog:
    take = view.take

    def accept(text: str) -> Outcome:
        if (path := typed_path(text)).suffix.lower() not in MIDI_SUFFIXES:
            raise SidemanError("end the name with .mid")
        return unless_it_exists(path, partial(view.keeper.export, take, path))

    (suggestion,) = unused(here() / f"take-{take.short_id}.mid")
    return Ask(f"Export {take.title}", "Write it to:", accept, short_path(suggestion))


def _import(view: "TakesView") -> Dialog:
    return Browser(
        "Import a take", "A MIDI file or a recording.", PLAYED_FILES, view.keeper.bring_in
    )


QUESTIONS: dict[str, Callable[["TakesView"], Dialog]] = {
    "sort": _sort,
    "name": _name,
    "style": _style,
    "reference": _reference,
    "export": _export,
    "import": _import,
}
