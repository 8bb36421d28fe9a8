"""The song file: JSON that holds a song, and its undo and redo steps as the fields they change."""

import json
from collections.abc import Iterable
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any

from sideman.errors import SidemanError
from sideman.music.chords import ChordSpan
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import PITCH_BEND, PRESSURE, Control, Note, Track
from sideman.music.sections import Marker, Section
from sideman.music.symbols import parse_symbol, symbol
from sideman.music.tempo import TempoMap
from sideman.songs.history import MOST_STEPS, History, Step
from sideman.songs.song import Song
from sideman.storage import MEGABYTE, first_bytes, read_limited, write_atomically

SUFFIX = ".sideman"
# Version 2 may have pitch bend and pressure among the controls, and has `free` and `sources`.
FORMAT, VERSION = "sideman song", 2
MAX_SONG_MB = 64
_FURTHEST = 1e7
# A change of the whole song's tempo can take a passing one far beyond what a MIDI file holds.
_TEMPI = (1e-3, 1e10)

Fields = dict[str, Any]


def save(history: History, path: Path) -> None:
    write_atomically(path, document_bytes(history))


def holds_song(path: Path) -> bool:
    """By its first bytes. It may still be damaged."""
    return f'"{FORMAT}"'.encode() in first_bytes(path)


def load(path: Path) -> History:
    content = read_limited(path, MAX_SONG_MB, "song file")
    try:
        saved = json.loads(content)
        if saved["format"] != FORMAT:
            raise SidemanError("this is not a song file")
        if _whole(saved["version"]) > VERSION:
            raise SidemanError("this song was saved by a newer sideman; upgrade to open it")
        song = saved["song"]
        past, future = _steps(song, saved["undo"]), _steps(song, saved["redo"])
        return History(_song(song), past, future, _whole(saved["edits"]))
    except KeyError as error:
        raise SidemanError(f"the song file is damaged: it has no {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, RecursionError) as error:
        raise SidemanError(f"the song file is damaged: {error}") from error


def document_bytes(history: History) -> bytes:
    """One line a field, so that two versions of a song can be compared."""
    song = _fields(history.song)
    undo, redo = _changes(history.song, history.past), _changes(history.song, history.future)
    lines = ",\n".join(f"  {_json(name)}: {_json(value)}" for name, value in song.items())
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "edits": {history.edits},\n'
    while True:
        steps = ('"undo": [\n' + ",\n".join(undo), '],\n"redo": [\n' + ",\n".join(redo))
        content = f'{head}"song": {{\n{lines}\n}},\n{"".join(steps)}]}}\n'.encode(errors="replace")
        if len(content) <= MAX_SONG_MB * MEGABYTE:
            return content
        if not undo and not redo:
            raise SidemanError(f"the song is over the limit of {MAX_SONG_MB} MB for a song file")
        undo, redo = undo[: len(undo) // 2], redo[: len(redo) // 2]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _changes(song: Song, steps: tuple[Step, ...]) -> list[str]:
    """Nearest first, each with the fields in which it differs from the step before."""
    return [
        _json({"label": label, "song": _fields(far, unlike=near)})
        for (_, near), (label, far) in pairwise([Step("", song), *reversed(steps)])
    ]


def _steps(song: Fields, changes: list[Fields]) -> tuple[Step, ...]:
    steps, known = [], dict[int, Any]()
    for change in changes[:MOST_STEPS]:
        song = song | change["song"]
        steps.append(Step(_text(change["label"]), _song(song, known)))
    return tuple(reversed(steps))


def _fields(song: Song, unlike: Song | None = None) -> Fields:
    return {
        name: _written(name, song)
        for name in (field.name for field in fields(Song))
        if unlike is None or getattr(song, name) != getattr(unlike, name)
    }


def _written(name: str, song: Song) -> Any:
    match name:
        case "chords":
            return [(a, b, symbol(chord, song.key_at(a))) for a, b, chord in song.chords]
        case "keys":
            return [(start, str(key)) for start, key in song.keys]
        case "played":
            return vars(song.played)
        case "tempo":
            return song.tempo.changes
        case "meters":
            return [(start, str(meter)) for start, meter in song.meters.changes]
        case "locks":
            return [bar + 1 for bar in sorted(song.locks)]
    return getattr(song, name)


def _song(saved: Fields, known: dict[int, Any] | None = None) -> Song:
    """`known` holds the melodies and charts already read, which most steps share."""
    known = {} if known is None else known
    for name, read in (("played", _track), ("chords", _chords)):
        if id(saved[name]) not in known:
            known[id(saved[name])] = read(saved[name])
    song = Song(
        title=_text(saved["title"]),
        sections=tuple(Section(_at(a), _at(b), _text(name)) for a, b, name in saved["sections"]),
        repeats=tuple(_whole(first) for first in saved["repeats"]),
        chords=known[id(saved["chords"])],
        keys=tuple((_at(start), Key.parse(key)) for start, key in saved["keys"]),
        played=known[id(saved["played"])],
        tempo=TempoMap.from_events((_at(at), _number(bpm, *_TEMPI)) for at, bpm in saved["tempo"]),
        meters=MeterMap(tuple((_at(start), _meter(meter)) for start, meter in saved["meters"])),
        markers=tuple(Marker(_at(start), _text(text)) for start, text in saved["markers"]),
        ticks_per_beat=_whole(saved["ticks_per_beat"], 1, 0x7FFF),
        locks=frozenset(_whole(bar, 1) - 1 for bar in saved["locks"]),
        colour=_number(saved["colour"], 0, 1),
        pace=_number(saved["pace"], 0, 1),
        groove=_text(saved["groove"]),
        style=saved["style"] and _text(saved["style"]),
        intensity=_number(saved["intensity"], 0, 1),
        drums=bool(_whole(saved["drums"], 0, 1)),
        seed=_whole(saved["seed"], -(2**53)),
        free=bool(_whole(saved.get("free", 0), 0, 1)),
        sources=tuple(map(_text, saved.get("sources", ()))),
    )
    _check_layout(song)
    return song


def _check_layout(song: Song) -> None:
    for name, spans in (("sections", song.sections), ("chords", song.chords)):
        edges = [0, *(span.end for span in spans)]
        if [span[:2] for span in spans] != list(pairwise(edges)) or not _rises(edges):
            raise ValueError(f"its {name} have a gap or an overlap")
    for name, changes in (("keys", song.keys), ("meters", song.meters.changes)):
        if changes[0][0] or not _rises(start for start, _ in changes):
            raise ValueError(f"its {name} are out of order")
    count = len(song.sections)
    if song.chords[-1].end != song.end or not max(song.repeats) < len(song.repeats) == count:
        raise ValueError("its chords or repeats don't match its sections")


def _rises(positions: Iterable[float]) -> bool:
    return all(a < b for a, b in pairwise(positions))


def _chords(saved: list[Any]) -> tuple[ChordSpan, ...]:
    return tuple(ChordSpan(_at(start), _at(end), parse_symbol(text)) for start, end, text in saved)


def _track(saved: Fields) -> Track:
    notes = [Note(_at(a), _at(b), _byte(p), _byte(v)) for a, b, p, v in saved["notes"]]
    controls = [_control(at, number, value) for at, number, value in saved["controls"]]
    return Track(
        name=_text(saved["name"]),
        notes=tuple(sorted(notes, key=lambda note: note.start)),
        channel=_whole(saved["channel"], 0, 15),
        program=saved["program"] and _byte(saved["program"]),
        controls=tuple(sorted(controls, key=lambda control: control.start)),
    )


def _control(start: object, number: object, value: object) -> Control:
    most = 0x3FFF if number == PITCH_BEND else 127
    return Control(_at(start), _whole(number, 0, PRESSURE), _whole(value, 0, most))


def _meter(text: str) -> Meter:
    """A MIDI file may be in a metre that nobody would type, such as 128/64."""
    numerator, denominator = map(int, text.split("/"))
    if denominator.bit_count() != 1:
        raise ValueError(f"{text!r} is not a metre")
    return Meter(_whole(numerator, 1, 255), _whole(denominator, 1, 64))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.40} is not text")
    return value


def _number(value: object, low: float, high: float) -> float:
    if not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"{value!r:.40} is not a number from {low:g} to {high:g}")
    return float(value)


def _at(value: object) -> float:
    return _number(value, 0, _FURTHEST)


def _whole(value: object, low: int = 0, high: int = 2**53) -> int:
    return int(_number(value, low, high))


def _byte(value: object) -> int:
    return _whole(value, 0, 127)
