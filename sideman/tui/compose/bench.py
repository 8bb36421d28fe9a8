"""The song in hand and its file: opening it, saving each edit, and sending it to the band."""

from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from sideman.errors import SidemanError
from sideman.songs.autosave import SongFile
from sideman.songs.history import History
from sideman.songs.replacing import in_place_of
from sideman.songs.song import Song
from sideman.takes.take import Take
from sideman.tui.compose.desk import Desk, Opened, Saved, Unopened
from sideman.tui.link import Link
from sideman.tui.text import sentence, short_path
from sideman.tui.view import View

_RETRY_S = 0.1


@dataclass
class SongKept(Message):
    """The file to open at the next start."""

    path: Path


class Bench(View):
    """The part of the Compose view that deals in files. It shows nothing by itself.

    `status` is a few words on whether the song is saved, or on why there is no song.
    """

    def __init__(self, link: Link) -> None:
        super().__init__(id="compose")
        self.desk = Desk(self)
        self.source: Path | None = None
        self.status = "Opening…"
        self.unsaved: str | None = None
        self._link = link
        self._held: tuple[History, SongFile] | None = None
        self._saved_at: Path | None = None
        self._arrived: Opened | None = None
        self._awaiting_take = self._warned = False

    def redraw(self) -> None:
        raise NotImplementedError

    def begin_song(self) -> None:
        raise NotImplementedError

    @property
    def has_song(self) -> bool:
        return self._held is not None

    @property
    def history(self) -> History:
        return self._in_hand()[0]

    @property
    def file(self) -> SongFile:
        return self._in_hand()[1]

    @property
    def song(self) -> Song:
        return self.history.song

    def _in_hand(self) -> tuple[History, SongFile]:
        if not self._held:
            raise SidemanError("no song is open; o opens one, and E the example")
        return self._held

    def keep(self, history: History) -> None:
        self._held, self._warned = (history, self.file), False
        self.desk.save(self.file, history)

    def open(self, path: Path) -> None:
        self._opening()
        self.desk.open(path)

    def open_take(self, take: Take | None = None) -> None:
        self._opening()
        self.desk.open_take(take)

    def open_chart(self, text: str) -> None:
        self._opening()
        self.desk.open_chart(text)

    def action_example(self) -> None:
        self._opening()
        self.desk.open_example()

    def _opening(self) -> None:
        self._awaiting_take, self.status = False, "Opening…"
        self.redraw()

    def action_idea(self) -> None:
        if not (state := self._link.state) or not state["recording"]:
            self.open_take()
            return
        # Stopping the band ends the take now. A DAW's transport is not ours to stop.
        if state["transport"] != "stopped" and not state["daw_leads"]:
            self._link.ask(lambda band: band.act("stop"))
        self._awaiting_take, self.status = True, "Waiting for the take to end…"
        self.redraw()

    def stop_waiting(self) -> None:
        self.desk.give_up()
        self._awaiting_take = False
        self._settle()

    def take_filed(self, take: Take) -> None:
        if self._awaiting_take and not (self._link.state or {}).get("recording"):
            self.open_take(take)

    def warn_if_unsaved(self) -> bool:
        """Only once, so that doing the same again goes through."""
        if not self.unsaved or self._warned:
            return False
        self._warned = True
        self.say(
            f"not saved: {self.unsaved}. S saves elsewhere; do it again to lose it", trouble=True
        )
        return True

    def save_as(self, path: Path) -> None:
        history, undoable = in_place_of(path, self.history)
        if undoable:
            self.say(f"u brings back the song that {path.name} held.")
        self._held, self._saved_at = (history, SongFile(path, ours=True)), None
        self.keep(history)

    def action_send(self) -> None:
        stopped = self._link.running()["transport"] == "stopped"
        done = f"The band has {self.song.title}." + " In Live (2), space starts it." * stopped
        self.desk.save(self.file, self.history, lambda path: self._link.load(path, done))

    def on_opened(self, opened: Opened) -> None:
        self._arrived = opened
        self._take_up_arrival()

    def _take_up_arrival(self) -> None:
        # The answer to a question about the song in hand must not land in another.
        if self.has_song and not self.screen.is_active:
            self.set_timer(_RETRY_S, self._take_up_arrival)
            return
        opened, self._arrived = self._arrived, None
        if opened:
            self._take_up(opened)

    def _take_up(self, opened: Opened) -> None:
        if self.warn_if_unsaved():
            self._settle()
            self.redraw()
            return
        self._held, self.source, self.unsaved = (opened.history, opened.file), opened.source, None
        self._saved_at = opened.file.path if opened.file.path == opened.source else None
        self._settle()
        if opened.source:
            self.post_message(SongKept(opened.source))
        if opened.save_now:
            self.keep(opened.history)
        if self.song.free and not self._saved_at:
            self.say("It was played with no click. If its beat or key is misheard, press M.")
        self.begin_song()

    def on_unopened(self, unopened: Unopened) -> None:
        self.status = sentence(unopened.cause)
        if self.has_song:
            self.say(unopened.cause, trouble=True)
            self._settle()
        self.redraw()

    def on_saved(self, saved: Saved) -> None:
        path = saved.file.path
        if saved.cause and saved.cause != self.unsaved:
            self.say(f"{saved.cause}; S saves the song somewhere else", trouble=True)
        if saved.file is self.file:
            self.unsaved = saved.cause
            if not saved.cause and path != self._saved_at:
                if self._saved_at:
                    self.say(
                        f"{self._saved_at.name} was changed from outside, so it is left as it "
                        f"is. Your work now goes to {short_path(path)}."
                    )
                self._saved_at = path
                self.post_message(SongKept(path))
            self._settle()
            self.redraw()
        if saved.then:
            try:
                saved.then(path)
            except SidemanError as error:
                self.say(str(error), trouble=True)

    def _settle(self) -> None:
        saved = f"saved in {self._saved_at.name}" if self._saved_at else "each edit will be saved"
        held = "NOT SAVED: press S" if self.unsaved else saved
        self.status = held if self.has_song else "No song is open"
