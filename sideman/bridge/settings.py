"""Everything that can be set on the band, in one table for the options, the socket and the file.

Those of the rig are remembered. Those of the song start afresh with each daemon.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from sideman.bridge.pace import FASTEST_BPM, SLOWEST_BPM
from sideman.errors import SidemanError, describe
from sideman.music.keys import Key, in_ascii, pitch_class
from sideman.music.meter import Meter
from sideman.presets.controllers import Trigger, controller_files, load_controller, parse_bindings
from sideman.storage import home, read_limited, write_atomically

FORMAT = 1
MODES = ("melody", "left-hand", "chart", "off")
PARTS = ("chords", "bass", "drums")
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_MOST_ITEMS = 64

Parse = Callable[[Any], Any]


def _word(value: Any) -> str:
    return str(value).strip().casefold()


def _is_nothing(value: Any) -> bool:
    return _word(value) in ("", "none")


def _choice(*names: str) -> Parse:
    def parse(value: Any) -> str:
        if (name := _word(value)) not in names:
            raise SidemanError(f"{value!r} is not one of {', '.join(names)}")
        return name

    return parse


def _switch(value: Any) -> bool:
    if _word(value) not in _SWITCH:
        raise SidemanError(f"{value!r} is not on or off")
    return _SWITCH[_word(value)]


def _number(low: float, high: float, kind: type = float) -> Parse:
    def parse(value: Any) -> float:
        with suppress(ValueError):
            if low <= (number := kind(str(value))) <= high:
                return number
        whole = "whole " * (kind is int)
        raise SidemanError(f"{value!r} is not a {whole}number from {low:g} to {high:g}")

    return parse


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value or len(value) > 4096:
        raise SidemanError(f"{value!r} is not a name")
    return value


def _port(value: Any) -> str:
    return " ".join(_text(value).split())


def _optional(parse: Parse) -> Parse:
    return lambda value: None if _is_nothing(value) else parse(value)


def _several(parse: Parse) -> Parse:
    """A list, or text with commas between the items."""

    def parse_all(value: Any) -> tuple[str, ...]:
        if _is_nothing(value):
            return ()
        items = value if isinstance(value, list | tuple) else str(value).strip(", ").split(",")
        if len(items) > _MOST_ITEMS:
            raise SidemanError(f"there may be {_MOST_ITEMS} at most")
        return tuple(dict.fromkeys(map(parse, items)))

    return parse_all


def _parts(value: Any) -> tuple[str, ...]:
    words = value.replace(",", " ").split() if isinstance(value, str) else value
    return () if _is_nothing(value) else _several(_choice(*PARTS))(words)


def _pitch(value: Any) -> int:
    text = in_ascii(str(value)).strip()
    if len(text) > 1 and text[0].upper() in "ABCDEFG" and text[1:-1] in ("", "#", "b"):
        with suppress(ValueError):
            natural = pitch_class(text[0]) + 12 * (int(text[-1]) + 1)
            text = str(natural + text[1:].count("#") - text[1:].count("b"))
    return _number(1, 127, int)(text)


def _key(value: Any) -> Key | None:
    return None if _is_nothing(value) or _word(value) == "auto" else Key.parse(str(value))


class Preset(NamedTuple):
    name: str
    bindings: Mapping[Trigger, str]

    def __str__(self) -> str:
        return self.name


def _preset(value: Any) -> Preset:
    name = _text(value).casefold()
    return Preset(name, load_controller(name).bindings)


def _song(parse: Parse, help: str) -> dict[str, Any]:
    return {"parse": parse, "help": help, "rig": False}


def _rig(parse: Parse, help: str) -> dict[str, Any]:
    return {"parse": parse, "help": help, "rig": True}


_TABLE = {
    "mode": _song(_choice(*MODES), "melody, left-hand, chart or off"),
    "groove": _song(lambda name: _text(name).casefold(), "a groove's name, or auto"),
    "intensity": _song(_number(0, 1), "from 0, sparse and soft, to 1, flat out"),
    "tempo": _song(_number(SLOWEST_BPM, FASTEST_BPM), "quarter notes a minute, with no clock"),
    "meter": _song(lambda text: Meter.parse(str(text)), "such as 3/4; MIDI clock carries none"),
    "key": _song(_key, "such as Bb or F#m, or auto"),
    "mute": _song(_parts, "any of chords,bass,drums, or none"),
    "dynamics": _rig(_switch, "on: the band plays harder and softer as you do"),
    "split": _rig(_pitch, "the lowest key of the right hand, such as C4 (middle C) or 60"),
    "clock": _rig(_choice("follow", "own", "lead"), "follow MIDI clock, keep our own, or lead"),
    "count_in": _rig(_number(0, 8, int), "bars of click before a start"),
    "click": _rig(_switch, "on: a click throughout"),
    "start_on_note": _rig(_switch, "on: your first note starts the band"),
    "latency_ms": _rig(_number(-200, 200), "how far ahead of the DAW's clock to play"),
    "programs": _rig(_switch, "on: send each groove's General MIDI program changes"),
    "controller": _rig(_optional(_preset), "a preset of pedals, pads and knobs, or none"),
    "bindings": _rig(parse_bindings, ""),
    "inputs": _rig(_several(_port), "ports to listen to, by part of a name, with commas between"),
    "thru_to": _rig(_optional(_port), "a port to send your own playing to, or none"),
    "band_to": _rig(_optional(_port), "a port to send the band to, or none"),
    "sound": _rig(_choice("off", "band", "all"), "the built-in synth plays: off, band or all"),
}
# What a person can type, with a line of help. Bindings are learnt, not typed.
OPTIONS = {name: entry["help"] for name, entry in _TABLE.items() if entry["help"]}


@dataclass(frozen=True)
class Settings:
    mode: str = "melody"
    groove: str = "auto"
    intensity: float = 0.5
    tempo: float = 100.0
    meter: Meter = field(default_factory=Meter)
    key: Key | None = None
    mute: tuple[str, ...] = ()
    dynamics: bool = False
    split: int = 60
    clock: str = "follow"
    count_in: int = 1
    click: bool = False
    start_on_note: bool = True
    latency_ms: float = 0.0
    programs: bool = False
    controller: Preset | None = None
    bindings: Mapping[Trigger, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    thru_to: str | None = None
    band_to: str | None = None
    sound: str = "off"

    def as_json(self) -> dict[str, Any]:
        """Plain values, which `parse_changes` reads back."""
        return {entry.name: _plain(getattr(self, entry.name)) for entry in fields(self)}

    def rig(self) -> dict[str, Any]:
        return {name: value for name, value in self.as_json().items() if _TABLE[name]["rig"]}


def _plain(value: Any) -> Any:
    if isinstance(value, Meter | Key | Preset):
        return str(value)
    if isinstance(value, Mapping):
        return {str(trigger): control for trigger, control in value.items()}
    return list(value) if isinstance(value, tuple) else value


def as_typed(name: str, value: Any) -> str:
    """A value of `Settings.as_json`, as a person would type it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    if value in (None, []):
        return "auto" if name == "key" else "none"
    return ",".join(value) if isinstance(value, list) else str(value)


def setting_name(typed: str) -> str:
    """As the table spells it."""
    return _word(typed).replace("-", "_").replace("metre", "meter")


def parse_changes(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Values of `Settings` from JSON values or typed text."""
    parsed = {}
    for typed, value in changes.items():
        if (name := setting_name(typed)) not in _TABLE:
            raise SidemanError(f"there is no setting {typed!r}; there are: {', '.join(OPTIONS)}")
        try:
            parsed[name] = _TABLE[name]["parse"](value)
        except SidemanError as error:
            raise SidemanError(f"{name}: {error}") from error
    return parsed


def settings_path() -> Path:
    return home() / "settings.json"


def load_settings(
    overrides: Mapping[str, Any] | None = None, say: Callable[[str], None] = lambda line: None
) -> Settings:
    """The remembered rig, with `overrides` on top; one of them can replace a faulty value."""
    path, chosen = settings_path(), parse_changes(overrides or {})
    kept: dict[str, Any] = {}
    for name, value in _stored(path).items():
        if name in chosen:
            continue
        if (
            name == "controller"
            and not _is_nothing(value)
            and _word(value) not in controller_files()
        ):
            say(f"The controller preset {value!r} has gone, so none is in use.")
            continue
        try:
            kept |= parse_changes({name: value})
        except SidemanError as error:
            option = f"--{name.replace('_', '-')} {as_typed(name, Settings().as_json().get(name))}"
            other_way = f", or run `sideman serve {option}`" * (name in OPTIONS)
            raise SidemanError(f"{path}: {error}; mend that{other_way}") from error
    return replace(Settings(), **kept, **chosen)


def _stored(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(read_limited(path, 1, "settings file").decode("utf-8-sig"))
        if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
            raise SidemanError("these are not sideman's settings")
        if stored.pop("format") > FORMAT:
            raise SidemanError("a newer sideman wrote these settings")
    except FileNotFoundError:
        return {}
    except (SidemanError, OSError, ValueError, RecursionError) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        raise SidemanError(f"{path}: {cause}; mend the file or delete it") from error
    return {setting_name(name): value for name, value in stored.items()}


def save_rig(rig: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **rig}, indent=2)
    write_atomically(settings_path(), f"{text}\n".encode())
