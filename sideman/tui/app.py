"""The studio: three views, and the keys and news that belong to none of them."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from string import ascii_letters
from typing import Any, ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Input

from sideman.errors import SidemanError, complaint
from sideman.songs.document import SUFFIX
from sideman.tui import inks
from sideman.tui.chrome import VIEWS, KeyBar, Masthead, News, Standing, chips, key_name
from sideman.tui.compose.bench import SongKept
from sideman.tui.compose.questions import earlier_work
from sideman.tui.compose.view import ComposeView
from sideman.tui.dialogs import Choice, Pick
from sideman.tui.help import Help
from sideman.tui.lane import Crashed, Lane, Said
from sideman.tui.link import Changed, Link, TakeFiled
from sideman.tui.live.view import LiveView
from sideman.tui.memory import Memory
from sideman.tui.piano import TypingPiano
from sideman.tui.player import Speaker, sound_device
from sideman.tui.recording import Booth, Recorded
from sideman.tui.takes.keeper import Added
from sideman.tui.takes.view import Harmonise, TakesView
from sideman.tui.view import TALL, WIDE, View, key
from sideman.tui.welcome import Welcome

KEYS = [
    *(key(f"{n}", f"view({name!r})", f"Go to {name.title()}") for n, name in enumerate(VIEWS, 1)),
    key("k", "piano", "Play notes on the computer's keys, until Esc", "Piano"),
    key("exclamation_mark", "panic", "Panic: release every note and pedal", shown_as="!"),
    key("comma", "welcome", "Set up the keyboard and the sound", shown_as=","),
    key("ctrl+t", "change_theme", "Change between the dark and light themes"),
    key("ctrl+r", "restart", "Start the band afresh, and look for MIDI again"),
    key("ctrl+p", "command_palette", "Search every command"),
    key("question_mark", "help", "Help: every key and sign", shown_as="?"),
    key("ctrl+q,ctrl+c", "quit", "Quit; the top line says whether the band stays on"),
    key("Q", "quit(True)", "Quit, and stop the band and its recording"),
]
_ALWAYS = ("ctrl+t", "ctrl+r", "ctrl+p", "ctrl+q")


class Studio(App[None]):
    """After `run`, `finish` lets go of the daemon."""

    CSS_PATH = "studio.tcss"
    TITLE = "sideman"
    AUTO_FOCUS = "View, Dialog Input, Menu, Help VerticalScroll, CommandInput"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (WIDE, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (TALL, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(letter, f"note({letter.lower()!r})", priority=True) for letter in ascii_letters),
        *(
            Binding(name, binding.action, show=False, priority=name in _ALWAYS)
            for binding in KEYS
            for name in binding.key.split(",")
        ),
        Binding("escape", "leave_piano", priority=True),
    ]

    def __init__(self, file: Path | None = None, speaker: Speaker = sound_device) -> None:
        super().__init__()
        self.memory = Memory.load()
        for name in (inks.DARK, inks.LIGHT):
            self.register_theme(inks.theme(name))
        self.theme = inks.DARK if self.memory.dark else inks.LIGHT
        self.link = Link(self)
        self.piano = TypingPiano(self, self.link)
        self.composing = ComposeView(self.link, speaker)
        self.live, self.takes = LiveView(self.link), TakesView(speaker)
        self.view: View = self.composing
        self._file, self._stop_band = file, False
        self._errands, self._booth = Lane(self, "errands"), Booth(self)
        self._masthead, self._key_bar, self.news = Masthead(), KeyBar(), News()
        self._views = ContentSwitcher(self.composing, self.live, self.takes, initial="compose")

    def compose(self) -> ComposeResult:
        yield from (self._masthead, self._views, self._key_bar, self.news)

    def on_mount(self) -> None:
        remembered = self.memory.view if self.memory.view in VIEWS else "compose"
        self.action_view("compose" if self._file else remembered)
        if not self.memory.welcomed:
            self.action_welcome()
        # On a slow computer, the first screen would have to wait for all of this.
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        self.link.open()
        if self._file:
            if question := earlier_work(self.composing, self._file):
                self.composing.open(self._file.with_suffix(SUFFIX))
                self.push_screen(question)
        # Path.is_file raises for a folder that we may no longer read.
        elif os.path.isfile(self.memory.song):  # noqa: PTH113
            self.composing.open(Path(self.memory.song))
        else:
            self.composing.action_example()

    def finish(self) -> list[str]:
        """Waits for what is being saved, and returns what the user should know on leaving."""
        self._booth.finish()
        self.composing.desk.finish()
        self.takes.keeper.finish()
        self._errands.finish()
        if self.link.close(stop=self._stop_band):
            return [
                "The band is still on, and keeps everything you play as takes.",
                "`sideman` comes back to it, and `sideman stop` ends it.",
            ]
        return ["The band is off, and nothing is being recorded."]

    async def run_action(
        self,
        action: Any,
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Any action may refuse, by raising the line that the user should read."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except (SidemanError, OSError) as error:
            self.on_said(Said(complaint(error), trouble=True))
            return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        in_front = len(self.screen_stack) == 1
        if action == "note":
            typing = isinstance(self.focused, Input)
            return self.piano.on and not typing and (in_front or isinstance(self.screen, Welcome))
        return {"leave_piano": self.piano.on and in_front, "command_palette": in_front}.get(
            action, True
        )

    def get_system_commands(self, screen: Screen) -> Iterable[SystemCommand]:
        for owner, bindings in ((self.view, self.view.KEYS), (self, KEYS)):
            for binding in bindings:
                run = partial(self.run_action, binding.action, owner)
                yield SystemCommand(binding.tooltip, f"key: {key_name(binding)}", run)

    def _redraw(self) -> None:
        self._masthead.show((str(self.view.id), Standing.of(self.link)))
        useful = [each for each in self.view.KEYS if self.view.check_action(each.action, ())]
        self._key_bar.show(self.piano.chips if self.piano.on else chips([*useful, *KEYS]))

    def on_resize(self) -> None:
        self.call_later(self._redraw)

    def _remember(self, **facts: Any) -> None:
        if any(getattr(self.memory, name) != fact for name, fact in facts.items()):
            vars(self.memory).update(facts)
            self._errands.run_latest(self.memory.save)

    def on_changed(self, _: Changed) -> None:
        if not self.screen_stack:
            return
        self._redraw()
        if self.view is self.live:
            self.live.redraw()
        if isinstance(self.screen, Welcome) and self.screen.is_mounted:
            self.screen.redraw()

    def on_take_filed(self, filed: TakeFiled) -> None:
        self.takes.take_filed(filed.take)
        self.composing.take_filed(filed.take)

    def on_harmonise(self, wish: Harmonise) -> None:
        self.action_view("compose")
        self.composing.open_take(wish.take)

    def on_recorded(self, recorded: Recorded) -> None:
        self.takes.on_added(Added([recorded.take], recorded.take))
        if recorded.harmonise:
            self.composing.open_take(recorded.take)

    def on_song_kept(self, kept: SongKept) -> None:
        self._remember(song=str(kept.path))

    def on_said(self, said: Said) -> None:
        self.news.tell(said)

    def on_crashed(self, crashed: Crashed) -> None:
        raise crashed.error

    def action_view(self, name: str) -> None:
        self.view.leave()
        self.view = {"compose": self.composing, "live": self.live, "takes": self.takes}[name]
        self._views.current = name
        self.screen_stack[0].set_focus(self.view)
        self.view.enter()
        self._remember(view=name)
        self._redraw()

    def action_piano(self) -> None:
        settings = self.link.running()["settings"]
        if settings["sound"] != "all" and not settings["thru_to"]:
            self.on_said(
                Said("To hear these notes with no DAW, press the comma and choose a sound.")
            )
        self.piano.on = True
        self._redraw()

    def action_leave_piano(self) -> None:
        self.piano.on = False
        self._redraw()

    def action_note(self, letter: str) -> None:
        self.piano.press(letter)
        self._redraw()

    def action_panic(self) -> None:
        self.composing.leave()
        self.takes.leave()
        self.link.panic()

    def action_record(self) -> None:
        def remember(name: str) -> None:
            self._remember(microphone=name)

        self.view.leave()
        self.news.display = False
        harmonise = self.view is self.composing
        self.push_screen(self._booth.question(self.memory.microphone, remember, harmonise))

    def action_welcome(self) -> None:
        def closed(_: None) -> None:
            self._remember(welcomed=True)
            self._redraw()

        self.push_screen(Welcome(self.link, self.piano, self.action_view), closed)

    def action_change_theme(self) -> None:
        self._remember(dark=not self.memory.dark)
        self.theme = inks.DARK if self.memory.dark else inks.LIGHT

    def action_restart(self) -> None:
        if self.link.state and self.link.state["backend"] != "none":
            choices = [
                Choice("Leave it", "", lambda: None),
                Choice("Restart it", "", self.link.restart),
            ]
            self.push_screen(Pick("The band is on", choices, "Restarting it cuts off any music."))
        else:
            self.link.restart()

    def action_help(self) -> None:
        self.push_screen(Help(self.view, KEYS))

    async def action_quit(self, stop_band: bool = False) -> None:
        if self.composing.warn_if_unsaved():
            return
        self._stop_band = stop_band
        self.view.leave()
        self.exit()
