"""Which pedal, pad or knob works which of the band's controls. A preset is one TOML file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sideman.errors import SidemanError, describe
from sideman.storage import home, read_limited

BUTTONS = {
    "start": "count in and start the band",
    "stop": "stop the band",
    "start-stop": "start the band if it is stopped, else stop it",
    "tap": "tap the tempo",
    "panic": "release every note and pedal",
    "fill": "play a fill up to the bar line",
    "verse": "play as for a verse, from the next bar",
    "chorus": "play as for a chorus, from the next bar",
    "section": "change between verse and chorus",
    "more": "raise the intensity",
    "less": "lower the intensity",
    "next-groove": "go to the next groove",
    "previous-groove": "go to the groove before",
    "next-mode": "go to the next mode",
    "mute-chords": "mute or unmute the chords",
    "mute-bass": "mute or unmute the bass",
    "mute-drums": "mute or unmute the drums",
}
KNOBS = {
    "intensity": "from sparse and soft to flat out",
    "groove": "through the grooves",
    "tempo": "from 53 to 180 bpm",
}
CONTROLS = BUTTONS | KNOBS


class Trigger(NamedTuple):
    """A controller, note or program change. `channel` counts from 1; None is any channel."""

    kind: str
    number: int
    channel: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Trigger":
        match = re.fullmatch(
            r"(cc|note|program)\s*([0-9]{1,3})(?:\s+channel\s*([1-9]|1[0-6]))?",
            text.strip().casefold(),
        )
        if not match or int(match[2]) > 127:
            raise SidemanError(
                f"{text!r} is not a pedal, pad or knob; "
                "write one like 'cc 67', 'program 3' or 'note 36 channel 10'"
            )
        return cls(match[1], int(match[2]), int(match[3]) if match[3] else None)

    def __str__(self) -> str:
        return f"{self.kind} {self.number}" + (f" channel {self.channel}" if self.channel else "")


class Controller(NamedTuple):
    description: str
    bindings: Mapping[Trigger, str]


def known_control(name: Any) -> str:
    if not isinstance(name, str) or name not in CONTROLS:
        raise SidemanError(f"there is no control called {name!r}; there are: {', '.join(CONTROLS)}")
    return name


def parse_bindings(table: Any) -> dict[Trigger, str]:
    if not isinstance(table, dict):
        raise SidemanError('[controls] must be a table of lines like "cc 67" = "fill"')
    return {Trigger.parse(text): known_control(name) for text, name in table.items()}


def controller_files() -> dict[str, Path]:
    """By name. A user's file takes the place of ours of the same name."""
    folders = (Path(__file__).parent, home() / "controllers")
    return {
        path.stem.casefold(): path
        for folder in folders
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.casefold() == ".toml"
    }


def load_controller(name: str) -> Controller:
    files = controller_files()
    if not (path := files.get(name.casefold())):
        raise SidemanError(f"there is no preset called {name!r}; there are: {', '.join(files)}")
    try:
        table = tomllib.loads(read_limited(path, 1, "controller preset").decode("utf-8-sig"))
        return Controller(str(table.get("description", "")), parse_bindings(table.get("controls")))
    except (SidemanError, OSError) as error:
        raise SidemanError(f"{path}: {describe(error)}") from error
    except (ValueError, RecursionError) as error:
        raise SidemanError(f"{path}: this is not TOML in UTF-8: {error}") from error
