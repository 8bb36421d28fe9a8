"""The first start: choose the keyboard, choose the sound, and see that notes arrive."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from sideman.errors import SidemanError
from sideman.tui.dialogs import Choice, Dialog, Menu, prompts
from sideman.tui.lane import Said
from sideman.tui.link import Link, State
from sideman.tui.piano import Keyboard, TypingPiano, pitch_name
from sideman.tui.text import plain, sentence, stacked

_STEPS = ("Keyboard", "Sound", "Try it")
_NOTES_SHOWN = 8


class Welcome(Dialog):
    """`go` is given the view that the user chooses at the end."""

    KEYS_HINT = "Enter chooses · Esc skips; a comma brings this back"

    def __init__(self, link: Link, piano: TypingPiano, go: Callable[[str], None]) -> None:
        super().__init__("Welcome to sideman")
        self._link, self._piano, self._go = link, piano, go
        self._step, self._typing = 0, False
        self._choices: list[Choice] = []
        self._shown: object = None
        self._held: list[int] = []
        self._heard: list[int] = []
        self._words, self._keyboard, self._menu = Static(id="about"), Keyboard(), Menu()

    def body(self) -> ComposeResult:
        yield from (self._words, self._keyboard, self._menu)

    def on_mount(self) -> None:
        self.set_interval(1, self._link.look_for_ports)
        self.redraw()

    def redraw(self) -> None:
        if state := self._link.state:
            self._heard += [pitch for pitch in state["keys"] if pitch not in self._held]
            self._held = state["keys"]
            self._keyboard.show(self._held)
            words, self._choices = (self._keys, self._sound, self._trial)[self._step](state)
        else:
            absent = "Starting the band…" if self._link.starting else sentence(self._link.trouble)
            words, self._choices = [absent], [self._example]
        self._keyboard.display = bool(state) and self._step == 2
        names = [choice[:2] for choice in self._choices]
        if (words, names) != self._shown:
            highlighted, self._shown = self._menu.highlighted or 0, (words, names)
            heading = plain(f"{self._step + 1} of 3: {_STEPS[self._step]}", "bold $accent")
            self._words.update(stacked([heading, *map(plain, words)]))
            self._menu.set_options(prompts(self._choices))
            self._menu.highlighted = min(highlighted, len(names) - 1)

    @property
    def _example(self) -> Choice:
        return Choice("Write a song", "start with the example, in Compose", self._to("compose"))

    def _to(self, view: str) -> Callable[[], None]:
        def leave() -> None:
            self._piano.on = self._typing and view != "compose"
            self.action_close()
            self._go(view)

        return leave

    def _choice(self, name: str, about: str, typing: bool = False, **settings: Any) -> Choice:
        def choose() -> None:
            if settings:
                self._link.set(**settings)
            self._typing = typing if self._step == 0 else self._typing
            self._turn_to(self._step + 1)

        return Choice(name, about, choose)

    def _turn_to(self, step: int) -> None:
        self._step, self._heard, self._menu.highlighted = step, [], 0
        self._piano.on = self._typing and step == 2

    def _keys(self, state: State) -> tuple[list[str], list[Choice]]:
        typing = self._choice("The computer's keys", "a s d f… are the white notes", typing=True)
        if state["backend"] == "none":
            why = sentence(self._link.no_midi or "the band was started with no MIDI")
            return [f"{why}. Then press Ctrl+R. All else works without it."], [typing]
        ports = [self._choice(port, "", inputs=[port]) for port in self._link.choices["sources"]]
        daw = self._choice("My DAW", "send a track and its clock to “sideman in”", inputs=[])
        words = "What will you play on? A keyboard that you plug in now will appear."
        return [words], [*ports, daw, typing]

    def _sound(self, state: State) -> tuple[list[str], list[Choice]]:
        def route(name: str, about: str, sound: str, port: str | None = None) -> Choice:
            return self._choice(name, about, sound=sound, thru_to=port, band_to=port)

        choices = [
            route("This computer", "plays my notes and the band", "all"),
            route("Only the band", "my keyboard has speakers of its own", "band"),
        ]
        if state["backend"] != "none":
            choices.append(
                route("My DAW", "it listens to “sideman thru” and “sideman band”", "off")
            )
            choices += [route(port, "", "off", port) for port in self._link.choices["destinations"]]
        return ["What should make the sound?"], choices

    def _trial(self, state: State) -> tuple[list[str], list[Choice]]:
        words = ["Type a s d f to play a few notes." if self._typing else "Play a few notes."]
        if self._heard:
            words = [f"✓ Notes arrive: {' '.join(map(pitch_name, self._heard[-_NOTES_SHOWN:]))}"]
        if state["synth"] and state["synth"]["trouble"]:
            words.append(f"✕ {sentence(state['synth']['trouble'])}")
        return words, [
            Choice("Play with the band", "in Live", self._to("live")),
            self._example,
            Choice("Nothing arrives", "choose again", partial(self._turn_to, 0)),
        ]

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        try:
            self._choices[event.option_index].choose()
        except SidemanError as error:
            self.post_message(Said(str(error), trouble=True))
        if self.is_active:
            self.redraw()
