"""What the Compose view asks. Each question is named in `keys` and answers through the view.

An answer changes `view.song` as it is by then: the model may have rewritten it meanwhile.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sideman.errors import SidemanError
from sideman.presets.grooves import AUTO, load_grooves
from sideman.songs import document, edits, form, moving
from sideman.songs.display import describe_chord
from sideman.songs.export import format_of, groove_of
from sideman.songs.replacing import refuse_to_replace_source
from sideman.songs.song import Song
from sideman.songs.spans import within
from sideman.storage import unused
from sideman.tui.browser import SONG_FILES, Browser, typed_path, unless_it_exists
from sideman.tui.compose.misheard import misheard
from sideman.tui.compose.panels import COLOURS, PACES, nearest
from sideman.tui.dialogs import Ask, Choice, Dialog, Outcome, Pick, typed_number
from sideman.tui.text import gauge, here, short_path

if TYPE_CHECKING:
    from sideman.tui.compose.view import ComposeView

_EXPORTS = {
    "-band.mid": ("MIDI", "melody, chords, bass and drums, to drag into a DAW"),
    "-chart.txt": ("Chart", "the chords as text"),
    "-lead-sheet.musicxml": ("Lead sheet", "MusicXML, for a notation program"),
    ".wav": ("WAV", "sound from the built-in synth"),
}


def _chords(view: "ComposeView") -> Dialog:
    song, cursor = view.song, view.cursor
    start, end = cursor.stretch(song)
    now = " ".join(describe_chord(song, span).symbol for span in within(song.chords, start, end))

    def accept(text: str) -> None:
        view.edit(f"type {text} in {cursor.name}", edits.type_chords(view.song, start, end, text))
        view.hear_change()

    about = f"Now: {now[:120]}. Several chords share the place equally, as in Am7 G/B."
    return Ask(f"Chords for {cursor.name}", about, accept)


def _groove(view: "ComposeView") -> Dialog:
    def choose(name: str) -> None:
        view.edit(f"groove {name}", replace(view.song, groove=name))
        view.hear_change(phrase=True)

    suited = groove_of(replace(view.song, groove=AUTO)).name
    grooves = {AUTO: f"Whichever suits the song; now {suited}"}
    grooves |= {name: groove.description for name, groove in load_grooves().items()}
    return Pick(
        "Groove",
        [
            Choice(name, about, partial(choose, name), name == view.song.groove)
            for name, about in grooves.items()
        ],
    )


def _taste(setting: str, levels: dict[float, str], view: "ComposeView") -> Dialog:
    selected = len(view.cursor.bars) > 1
    bars = view.cursor.bars if selected else range(len(view.song.bars))

    def choose(level: float) -> None:
        def refitted(song: Song, _: int) -> Song:
            from sideman.songs.suggesting import refit

            taste = {"colour": song.colour, "pace": song.pace, setting: level}
            return refit(replace(song, colour=taste["colour"], pace=taste["pace"]), bars)

        view.rewrite(f"{setting} {levels[level]}", refitted, phrase=True)

    now = nearest(levels, getattr(view.song, setting))
    choices = [
        Choice(name, gauge(0.2 + 0.8 * level), partial(choose, level), name == now)
        for level, name in levels.items()
    ]
    place = view.cursor.name if selected else "the whole song"
    return Pick(setting.title(), choices, f"Rewrites {place}, except for locked bars.")


def _key(view: "ComposeView") -> Dialog:
    def accept(text: str) -> None:
        view.edit(f"transpose {text}", edits.transpose_to(view.song, text))
        view.hear_change(phrase=True)

    return Ask("Transpose", f"From {view.song.key} to a key such as Eb, or by +2 or -3.", accept)


def _tempo(view: "ComposeView") -> Dialog:
    def accept(text: str) -> None:
        view.edit(f"tempo {text}", edits.set_tempo(view.song, typed_number(text)))
        view.hear_change(phrase=True)

    about = "Quarter notes a minute. If the beat was misheard, press Esc and M."
    return Ask("Tempo", about, accept, f"{view.song.bpm:.0f}")


def _title(view: "ComposeView") -> Dialog:
    def accept(text: str) -> None:
        view.edit("name the song", replace(view.song, title=text or view.song.title))

    return Ask("The song's name", "", accept, view.song.title)


def _form(view: "ComposeView") -> Dialog:
    song, bar, labels = view.song, view.cursor.bar, view.song.section_labels
    own = song.section_at(song.bars[bar].start)
    label, following = labels[own], min(own + 1, len(labels) - 1)

    def named(what: str, change: Callable[[str], Song]) -> Dialog:
        about = "Such as verse, chorus, bridge or intro. The band plays a chorus bigger."
        return Ask(what, about, lambda text: view.edit(f"{what}: {text}".lower(), change(text)))

    def other(what: str, change: Callable[[Song, int, int], Song]) -> Dialog:
        def choose(index: int) -> None:
            view.edit(f"{what} {labels[index]}".lower(), change(view.song, own, index))

        choices = [Choice(name, "", partial(choose, n), n == own) for n, name in enumerate(labels)]
        return Pick(what, choices)

    def start(section: int) -> None:
        moved = form.move_section_start(view.song, section, bar)
        view.edit(f"start a section at bar {bar + 1}", moved)

    def split() -> None:
        view.edit(f"split {label.lower()}", form.split_section(view.song, own))

    def rename(name: str) -> Song:
        return form.rename_section(view.song, own, name)

    def begin(name: str) -> Song:
        return form.begin_section(view.song, bar, name)

    answers: dict[str, Callable[[], Outcome]] = {
        f"Rename {label}": partial(named, f"Rename {label}", rename),
        f"Begin a new section at bar {bar + 1}": partial(named, "New section", begin),
        f"Have {label} start at bar {bar + 1}": partial(start, own),
        f"Have {labels[following]} start at bar {bar + 1}": partial(start, following),
        f"Move {label}": partial(other, f"Move {label} to", moving.move_section),
        f"Let {label} differ from its repeats": split,
        f"Link {label} to another section": partial(other, f"Link {label} to", form.link_section),
    }
    return Pick("Form", [Choice(name, "", answer) for name, answer in answers.items()])


def earlier_work(view: "ComposeView", path: Path) -> Outcome:
    """Opens the file, unless a song was already made from it; then asks which is meant."""
    song = path.with_suffix(document.SUFFIX)
    if song == path or not os.path.isfile(song):  # noqa: PTH113
        view.open(path)
        return None
    choices = [
        Choice("Go on with it", song.name, partial(view.open, song)),
        Choice("Start afresh", "as a new song beside it", partial(view.open, path)),
    ]
    return Pick(path.name, choices, "There is already a song for this file.")


def open_pasted(view: "ComposeView", text: str) -> Outcome:
    """A chart, or the path of a file: a terminal pastes that when the file is dropped on it."""
    with suppress(SidemanError, OSError):
        path = typed_path(text.strip())
        if (path.suffix.lower() in SONG_FILES and text.strip().isprintable()) or path.is_file():
            return earlier_work(view, path)
    view.open_chart(text)
    return None


def _file(view: "ComposeView") -> Dialog:
    about = "A melody (MIDI, MusicXML or a recording), a typed chart or a song."
    return Browser("Open", about, SONG_FILES, partial(earlier_work, view))


def _writable(view: "ComposeView", path: Path) -> Path:
    if path.resolve() in {kept.resolve() for kept in (view.source, view.file.path) if kept}:
        raise SidemanError("that is the file being worked on; choose another name")
    if not path.parent.is_dir() or path.is_dir():
        raise SidemanError("name a file in a folder that exists")
    return path


def _suggestion(view: "ComposeView", ending: str) -> str:
    folder = view.source.parent if view.source and view.source.parent.is_dir() else here()
    return short_path(*unused(folder / f"{view.file.path.stem}{ending}"))


def _export(view: "ComposeView") -> Dialog:
    def accept(text: str) -> Outcome:
        format_of(path := _writable(view, typed_path(text)))
        refuse_to_replace_source(path, view.history, view.file.path)
        return unless_it_exists(path, partial(view.desk.export, view.history, path))

    def choice(ending: str, name: str, use: str) -> Choice:
        ask = partial(Ask, f"Export: {name}", "Write it to:", accept, _suggestion(view, ending))
        return Choice(name, use, ask)

    choices = [choice(ending, *about) for ending, about in _EXPORTS.items()]
    return Pick("Export", choices)


def _home(view: "ComposeView") -> Dialog:
    def accept(text: str) -> Outcome:
        path = typed_path(text.removesuffix(document.SUFFIX) + document.SUFFIX * bool(text))
        return unless_it_exists(_writable(view, path), partial(view.save_as, path))

    about = f"It now goes to {short_path(view.file.path)}."
    return Ask("Save the song as", about, accept, _suggestion(view, document.SUFFIX))


QUESTIONS: dict[str, Callable[["ComposeView"], Dialog]] = {
    "chords": _chords,
    "groove": _groove,
    "colour": partial(_taste, "colour", COLOURS),
    "pace": partial(_taste, "pace", PACES),
    "key": _key,
    "tempo": _tempo,
    "misheard": misheard,
    "title": _title,
    "form": _form,
    "file": _file,
    "export": _export,
    "home": _home,
}
