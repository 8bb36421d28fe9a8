"""What the Live view asks. The daemon says what there is to choose from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sideman.bridge.settings import as_typed, parse_changes
from sideman.tui.browser import SONG_FILES, Browser
from sideman.tui.dialogs import Ask, Choice, Dialog, Outcome, Pick
from sideman.tui.link import Link
from sideman.tui.text import sentence

_MODES = {
    "melody": "The band guesses the chords from your tune",
    "left-hand": "It plays the chord that your left hand holds",
    "chart": "It plays a song or chart that you give it",
    "off": "It rests; what you play is still kept",
}


def _among(title: str, setting: str, names: dict[str, str], link: Link) -> Dialog:
    now = link.running()["settings"][setting]
    choices = [
        Choice(name, about, partial(link.set, **{setting: name}), name == now)
        for name, about in names.items()
    ]
    return Pick(title, choices)


def _groove(link: Link) -> Dialog:
    link.running()
    auto = {"auto": "Whichever suits the metre, the tempo and your style"}
    return _among("Groove", "groove", auto | link.choices["grooves"], link)


def _setting(name: str, link: Link) -> Dialog:
    def accept(text: str) -> None:
        parse_changes({name: text})
        link.set(**{name: text})

    now = as_typed(name, link.running()["settings"][name])
    return Ask(_title(name), f"{sentence(link.choices['settings'][name])}.", accept, now)


def _title(name: str) -> str:
    return sentence(name.replace("_", " "))


def _settings(link: Link) -> Dialog:
    values = link.running()["settings"]

    def choose(name: str) -> Outcome:
        if isinstance(values[name], bool):
            link.set(**{name: not values[name]})
            return None
        return QUESTIONS.get(name, partial(_setting, name))(link)

    choices = [
        Choice(f"{_title(name)}: {as_typed(name, values[name])[:16]}", about, partial(choose, name))
        for name, about in link.choices["settings"].items()
    ]
    return Pick("The band's settings", choices)


def _controller(link: Link) -> Dialog:
    link.running()
    presets = dict.fromkeys(["none", *link.choices["controllers"]], "")
    return _among("Pedals, pads and knobs", "controller", presets, link)


def _learn(link: Link) -> Dialog:
    bindings = link.running()["settings"]["bindings"]

    def learn(control: str) -> None:
        link.ask(lambda band: band.learn(control, while_connected=True))

    choices = []
    for control, about in (link.choices["buttons"] | link.choices["knobs"]).items():
        on = ", ".join(trigger for trigger, bound in bindings.items() if bound == control)
        choices.append(Choice(control, f"on {on}" if on else about, partial(learn, control)))
    if bindings:
        choices.append(Choice("forget", "all that was learnt", partial(link.set, bindings={})))
    return Pick("MIDI learn", choices, "Choose a control, then move a pedal, pad or knob.")


def _chart(link: Link) -> Dialog:
    def accept(path: Path) -> None:
        stopped = link.running()["transport"] == "stopped"
        link.load(path, f"The band has {path.name}{'; space starts it' * stopped}.")

    link.running()
    return Browser("A chart for the band", "A typed chart, song or melody.", SONG_FILES, accept)


QUESTIONS: dict[str, Callable[[Link], Dialog]] = {
    "mode": partial(_among, "Mode", "mode", _MODES),
    "groove": _groove,
    "controller": _controller,
    "learn": _learn,
    "chart": _chart,
    "settings": _settings,
    **{name: partial(_setting, name) for name in ("tempo", "key", "meter")},
}
