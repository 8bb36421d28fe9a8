"""The Live view. It keeps nothing of the music: all that it shows is the daemon's state."""

import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from sideman.music.keys import Key
from sideman.tui.drawing import Hint
from sideman.tui.link import Link, State
from sideman.tui.live import panels
from sideman.tui.live.questions import QUESTIONS
from sideman.tui.piano import Keyboard, pitch_name
from sideman.tui.text import dotted, sentence
from sideman.tui.view import View, key

_LAMP_S = 0.25
_KEYS = [
    key("space", "act('start-stop')", "Start or stop the band", "Start/stop"),
    key("m", "ask('mode')", "Choose the mode"),
    key("g", "ask('groove')", "Choose the groove"),
    key("right", "act('next-groove')", "Go to the next groove", shown_as="→"),
    key("left", "act('previous-groove')", "Go to the groove before", shown_as="←"),
    key("plus,equals_sign,up", "act('more')", "Raise the intensity", shown_as="+ ↑"),
    key("minus,down", "act('less')", "Lower the intensity", shown_as="- ↓"),
    key("c", "act('mute-chords')", "Mute or unmute the chords"),
    key("b", "act('mute-bass')", "Mute or unmute the bass"),
    key("d", "act('mute-drums')", "Mute or unmute the drums"),
    key("p", "app.panic", "Panic: release every note and pedal", "Panic"),
    key("l", "ask('learn')", "MIDI learn: put a control on a pedal, pad or knob", "Learn"),
    key("t", "act('tap')", "Tap the tempo", "Tap"),
    key("s", "ask('settings')", "Change any of the band's settings", "Settings"),
    key("o", "ask('chart')", "Give the band a chart or song to play", "Chart"),
    key("f", "act('fill')", "Play a fill up to the bar line", "Fill"),
    key("v", "act('section')", "Change between verse and chorus", "Verse/chorus"),
    key("T", "ask('tempo')", "Set the band's tempo", "Tempo"),
    key("K", "ask('key')", "Set the key, or let the band find it", "Key"),
    key("M", "ask('meter')", "Set the metre", "Metre"),
    key("escape", "give_up", "Give up MIDI learn", shown_as="esc"),
]


def _next_step(state: State) -> tuple[str, ...]:
    """What to do when no chord is sounding."""
    mode, stopped = state["mode"], state["transport"] == "stopped"
    keys = "No keyboard? Press k to play the computer's."
    if not state["ready"]:
        return ("Loading the models…",)
    if mode == "off":
        return "The band is off", "What you play is still kept. m brings it back."
    if mode == "chart" and not state["chart"]:
        return "The band has no chart", "o opens one; so does b in Compose."
    if stopped and state["daw_leads"]:
        return "Press Play in your DAW", "Or press space to go on without it."
    if mode == "chart":
        return ("Press space to count in",) if stopped else ()
    if mode == "left-hand":
        return f"Hold a chord below {pitch_name(state['settings']['split'])}", keys
    if stopped and not state["settings"]["start_on_note"]:
        return "Press space, then play a tune", keys
    return "Play a tune, and the band will follow", keys


class LiveView(View):
    TITLE, KEYS = "Live", _KEYS
    SIGNS: ClassVar[dict[str, str]] = {
        "● ○": "A port that is busy, and one that is quiet",
        "✕": "A part that is muted",
        "→": "A section that has been called for",
    }
    BINDINGS: ClassVar[list[BindingType]] = [*_KEYS]

    def __init__(self, link: Link) -> None:
        super().__init__(id="live")
        self._link = link
        # For each port, its count and when that last changed.
        self._counts: dict[str, tuple[int, float]] = {}
        self._timer: Timer | None = None
        self._hint = Hint(self.TITLE)
        self._now, self._next = panels.ChordSign(id="now"), panels.ChordSign("Next", id="next")
        self._pulse, self._facts = panels.Pulse(), panels.Facts("Song")
        self._controls, self._ports = panels.Controls("Band"), panels.Ports("Ports")
        self._keyboard = Keyboard()

    def compose(self) -> ComposeResult:
        yield self._hint
        with Vertical(id="stage"):
            yield Horizontal(self._now, self._next, id="signs")
            yield self._pulse
            yield Horizontal(self._facts, self._controls, self._ports, id="details")
            yield self._keyboard

    def enter(self) -> None:
        self._counts.clear()
        # A lamp goes out when nothing happens, and so with no news from the daemon.
        self._timer = self.set_interval(_LAMP_S, self.redraw)
        self.redraw()

    def leave(self) -> None:
        if self._timer:
            self._timer.stop()

    def redraw(self) -> None:
        self.set_class(self._link.state is not None, "has-band")
        if not (state := self._link.state):
            stopped = sentence(self._link.trouble), "Nothing is being recorded. Ctrl+R starts it."
            self._hint.show(("Starting the band…",) if self._link.starting else stopped)
            return
        now, coming = ((state[name] or {}).get("symbol") for name in ("chord", "next_chord"))
        if state["learning"]:
            prompt = f"Move a pedal, pad or knob for {state['learning']}", "Esc gives up."
            self._now.show(panels.Sign(None, "accent", prompt))
        else:
            self._now.show(panels.Sign(now, "accent", _next_step(state)))
        chart = state["mode"] == "chart" and state["chart"]
        spelling = Key.parse(state["key"] or "C")
        held = " ".join(spelling.note_name(pitch) for pitch in state["keys"])
        self._now.caption(dotted(("Now", chart and chart["title"])), held and f"keys: {held}")
        self._next.show(panels.Sign(coming, "cool"))
        self._pulse.show(panels.Time.of(state))
        self._facts.show(panels.facts(state))
        self._controls.show(panels.controls(state))
        self._ports.show(tuple(self._port(state, name) for name in state["activity"]))
        self._keyboard.show(state["keys"])

    def _port(self, state: State, name: str) -> panels.Port:
        count, now_s = state["activity"][name], time.monotonic()
        if self._counts.setdefault(name, (count, -_LAMP_S))[0] != count:
            self._counts[name] = count, now_s
        return panels.port(state, name, now_s - self._counts[name][1] < _LAMP_S)

    def action_act(self, control: str) -> None:
        self._link.ask(lambda band: band.act(control))

    def action_give_up(self) -> None:
        if self._link.state:
            self._link.ask(lambda band: band.learn(None))

    def action_ask(self, question: str) -> None:
        self.app.push_screen(QUESTIONS[question](self._link))
