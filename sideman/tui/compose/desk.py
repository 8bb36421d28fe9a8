"""Where the song in hand comes from and goes to. All of it is done in a lane, in order."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.errors import SidemanError, describe
from sideman.music.charts.reader import MAX_CHART_MB, read_chart
from sideman.songs import document
from sideman.songs.autosave import SongFile, songs_folder
from sideman.songs.example import example_song
from sideman.songs.export import Rendering, export_bytes, format_of
from sideman.songs.history import History
from sideman.songs.opening import kind_of, open_history, song_of_chart
from sideman.songs.replacing import in_place_of
from sideman.storage import MEGABYTE, write_atomically
from sideman.takes.library import Library
from sideman.takes.take import Take
from sideman.tui.lane import Lane, Progress, Said
from sideman.tui.text import short_path


@dataclass
class Opened(Message):
    """`source` is the user's file. A take or a paste has none, and is worth saving at once."""

    history: History
    file: SongFile
    source: Path | None = None
    save_now: bool = False


@dataclass
class Unopened(Message):
    cause: str


@dataclass
class Saved(Message):
    """Or not, if there is a `cause`."""

    file: SongFile
    then: Callable[[Path], None] | None = None
    cause: str | None = None


class Desk:
    def __init__(self, view: MessagePump) -> None:
        self._lane = Lane(view, "desk")
        self._newest: tuple[object, ...] = ()

    def open(self, path: Path) -> None:
        def opened(progress: Progress) -> Opened:
            is_song = kind_of(path) == "song"
            file = SongFile(path if is_song else path.with_suffix(document.SUFFIX), ours=is_song)
            return Opened(open_history(path, progress), file, path.absolute())

        self._open(path.name, opened)

    def open_example(self) -> None:
        self._open("the example", lambda _: Opened(History(example_song()), _new("example")))

    def open_take(self, take: Take | None = None) -> None:
        """By default, the last one."""

        def opened(_: Progress) -> Opened:
            from sideman.songs.drafting import Brief, song_of_melody
            from sideman.takes.practice import title_and_meter

            library = Library()
            idea = take or library.find("last")[0]
            title, meter = title_and_meter(library, idea)
            song = song_of_melody(library.piece(idea), title, Brief(meter=meter))
            stem = idea.file_stem if idea.name else f"idea-{idea.short_id}"
            return Opened(History(song), _new(stem), save_now=True)

        self._open("the take", opened)

    def open_chart(self, text: str) -> None:
        def opened(_: Progress) -> Opened:
            if len(text) > MAX_CHART_MB * MEGABYTE:
                raise SidemanError(f"it is over the limit of {MAX_CHART_MB} MB for a chart")
            song = song_of_chart(read_chart(text), "Pasted chart")
            return Opened(History(song), _new("pasted"), save_now=True)

        self._open("what was pasted", opened)

    def _open(self, name: str, opened: Callable[[Progress], Opened]) -> None:
        def job(progress: Progress) -> Message:
            try:
                return opened(progress)
            except (SidemanError, OSError) as error:
                return Unopened(f"can't open {name}: {describe(error)}")

        self.give_up()
        self._lane.run_long(f"Listening to {name}", job)

    def give_up(self) -> None:
        """Stops listening to a recording."""
        self._lane.give_up()

    def save(
        self, file: SongFile, history: History, then: Callable[[Path], None] | None = None
    ) -> None:
        self._newest = newest = file, history

        def job() -> Saved | None:
            # A key that is held down makes edits faster than a long song can be written.
            if not then and self._newest is not newest and file in self._newest:
                return None
            try:
                file.save(history)
            except (SidemanError, OSError) as error:
                return Saved(file, cause=describe(error))
            return Saved(file, then)

        self._lane.run(job)

    def export(self, history: History, path: Path) -> None:
        def job() -> Said:
            kind = format_of(path)
            kept, undoable = in_place_of(path, history) if kind == "song" else (history, False)
            write_atomically(path, export_bytes(kept, kind, Rendering()))
            way_back = "; there, u brings back the song that it held" * undoable
            return Said(f"Wrote {short_path(path)}{way_back}")

        self._lane.run(job)

    def finish(self) -> None:
        self.give_up()
        self._lane.finish()


def _new(stem: str) -> SongFile:
    return SongFile(songs_folder() / f"{stem}{document.SUFFIX}")
