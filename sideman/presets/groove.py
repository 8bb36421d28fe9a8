"""A groove, and reading one from TOML. docs/grooves.md describes the format."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from sideman.errors import SidemanError
from sideman.music.meter import Meter
from sideman.presets.patterns import STRAIGHT, Pattern, parse_pattern

FORMAT = 1
# Keys of the General MIDI percussion map.
DRUMS = {
    **{"kick": 36, "rim": 37, "snare": 38, "clap": 39, "hat": 42, "pedal_hat": 44, "open_hat": 46},
    **{"low_tom": 43, "mid_tom": 47, "high_tom": 50, "crash": 49, "ride": 51, "bell": 53},
    **{"tambourine": 54, "cowbell": 56, "high_conga": 63, "low_conga": 64, "shaker": 70},
    **{"claves": 75, "triangle": 81},
}
_HAND_SIGNS, _DRUM_SIGNS = "Xxo1234tlbB", "Xxo"
_PITCHED_SIGNS = {"keys": _HAND_SIGNS, "left": _HAND_SIGNS, "bass": "Rr358wa"}
_FORMS = ("verse", "chorus", "fill", "ending")
# The least, the default and the most.
_NUMBERS = {
    "format": (1, FORMAT, FORMAT),
    "velocity": (1, 72, 127),
    "keys_program": (1, 1, 128),
    "bass_program": (1, 34, 128),
    "swing": (STRAIGHT, STRAIGHT, 0.75),
    "push": (0.0, 0.0, 1.0),
    "looseness_ms": (0.0, 6.0, 30.0),
}
_KEYS = ("description", "meters", "tempo", "styles", "landing", *_NUMBERS, *_FORMS)

# For `keys`, `left`, `bass` and each drum: the patterns that the player chooses among.
Form = Mapping[str, tuple[Pattern, ...]]


@dataclass(frozen=True)
class Groove:
    """`programs` are those of the keys and the bass, from 0. `tempo` is the range of quarter
    notes a minute that suits it, and `landing` the drum that marks a new section."""

    name: str
    description: str
    meters: tuple[Meter, ...]
    tempo: tuple[float, float]
    styles: tuple[str, ...]
    programs: tuple[int, int]
    velocity: int
    swing: float
    push: float
    looseness_ms: float
    landing: str | None
    verse: Form
    chorus: Form
    fill: Form
    ending: Form


@lru_cache(maxsize=256)
def parse_groove(name: str, text: str) -> Groove:
    """Raises a SidemanError that names the key at fault."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SidemanError(f"not valid TOML: {error}") from error
    if isinstance(version := table.get("format"), int) and version > FORMAT:
        raise SidemanError(f"format: version {version} needs a newer sideman")
    for key in table:
        with _blaming(key):
            _one_of(key, _KEYS, "a key of a groove")
    numbers = {}
    for key, (least, default, most) in _NUMBERS.items():
        with _blaming(key):
            numbers[key] = _number(table.get(key, default), least, most)
    with _blaming("description"):
        description = " ".join(_texts(table.get("description", "")))
    with _blaming("meters"):
        meters = tuple(map(Meter.parse, _texts(table.get("meters") or "4/4")))
    with _blaming("tempo"):
        tempo = _tempo_range(table.get("tempo", [60, 160]))
    with _blaming("styles"):
        styles = tuple(word.lower() for word in _texts(table.get("styles", [])))
    with _blaming("landing"):
        landing = _one_of(table["landing"], DRUMS, "a drum") if "landing" in table else None
    beats = len(meters[0].pulses)
    forms = {key: _form(key, table[key], beats) for key in _FORMS if key in table}
    if not forms.get("verse"):
        raise SidemanError("verse: a groove needs a [verse] with at least one pattern")
    held = {"keys": "X", "left": "b", "bass": "R"}
    ending = {lane: ((((sign,) + ("-",) * (beats - 1)),),) for lane, sign in held.items()}
    return Groove(
        name=name,
        description=description,
        meters=meters,
        tempo=tempo,
        styles=styles,
        programs=(int(numbers["keys_program"]) - 1, int(numbers["bass_program"]) - 1),
        velocity=int(numbers["velocity"]),
        swing=numbers["swing"],
        push=numbers["push"],
        looseness_ms=numbers["looseness_ms"],
        landing=landing,
        verse=forms["verse"],
        chorus=forms.get("chorus") or forms["verse"],
        fill=forms.get("fill", {}),
        ending=forms.get("ending") or ending,
    )


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except SidemanError as error:
        raise SidemanError(f"{key if key.isprintable() else repr(key)}: {error}") from error


def _one_of(word: Any, choices: Collection[str], kind: str) -> str:
    if isinstance(word, str) and word in choices:
        return word
    close = get_close_matches(str(word).lower(), list(choices), n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(choices)}"
    raise SidemanError(f"{word!r} is not {kind}; {hint}")


def _number(value: Any, least: float, most: float) -> float:
    whole = isinstance(least, int)
    if type(value) not in (int, float) or not least <= value <= most or (whole and value % 1):
        kind = "a whole number" if whole else "a number"
        raise SidemanError(f"must be {kind} from {least:g} to {most:g}, not {value!r}")
    return float(value)


def _tempo_range(value: Any) -> tuple[float, float]:
    if not isinstance(value, list) or len(value) != 2:
        raise SidemanError("must be the slowest and the fastest, like [80, 120]")
    slowest = _number(value[0], 10.0, 600.0)
    return slowest, _number(value[1], slowest, 600.0)


def _texts(value: Any) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise SidemanError(f"must be text in quotes, or a list of such, not {value!r}")
    return texts


def _form(name: str, table: Any, beats: int) -> Form:
    if not isinstance(table, dict):
        raise SidemanError(f"{name}: must be a table that starts with the line [{name}]")
    form = {}
    for lane, value in table.items():
        with _blaming(f"{name}.{lane}"):
            _one_of(lane, [*_PITCHED_SIGNS, *DRUMS], "a part or a drum")
            signs = _PITCHED_SIGNS.get(lane, _DRUM_SIGNS)
            length = None if name == "fill" else beats
            form[lane] = tuple(parse_pattern(text, signs, length) for text in _texts(value) or [""])
    return form
