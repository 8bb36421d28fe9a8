"""What the commands that make music share: the band's options, and where the result goes."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sideman.cli.arguments import between
from sideman.cli.destinations import NAME, Destinations
from sideman.music.charts.chart import FASTEST_BPM, SLOWEST_BPM
from sideman.songs.display import describe_chord
from sideman.songs.export import Rendering, export_bytes, format_of, groove_of, part_bytes, perform
from sideman.songs.history import History
from sideman.songs.replacing import in_place_of, refuse_to_replace_source
from sideman.songs.song import Song
from sideman.storage import unused, write_atomically
from sideman.text import printable

bpm = between(SLOWEST_BPM, FASTEST_BPM)
_ENDING = "-band.mid"
_EXPORT = re.compile(r"(.+)-band(-\d+)?(-alt\d+|-melody|-chords|-bass|-drums)?(-\d+)?\.mid")
_SETTINGS = ("groove", "intensity", "drums", "seed", "colour", "pace")


def add_band_options(parser: argparse.ArgumentParser) -> None:
    band = parser.add_argument_group("the band")
    band.add_argument("--groove", metavar="NAME", help="one from `sideman grooves`, or auto")
    band.add_argument("--intensity", type=between(0, 1), metavar="0-1", help="sparse to driving")
    band.add_argument("--drums", action=argparse.BooleanOptionalAction, help="on unless told")
    band.add_argument(
        "--seed", type=between(0, 2**31, int), metavar="S", help="another number, another take"
    )


def add_taste_options(parser: argparse.ArgumentParser) -> None:
    taste = parser.add_argument_group("the chords (0.5 unless told)")
    taste.add_argument(
        "--colour", "--color", type=between(0, 1), metavar="0-1", help="triads to rich"
    )
    taste.add_argument("--pace", type=between(0, 1), metavar="0-1", help="slow changes to busy")


def add_output_options(parser: argparse.ArgumentParser) -> None:
    output = parser.add_argument_group("output")
    output.add_argument(
        "-o",
        "--output",
        action="append",
        metavar="OUT",
        help="write a .mid, .txt, .musicxml, .wav or .sideman file; may be given more than once. "
        f"For many inputs name a folder, or put {NAME} in it",
    )
    for flag, summary in {
        "--parts": "also write a MIDI file for each part",
        "--programs": "put General MIDI program changes in MIDI files",
        "--numerals": "print Roman numerals under the chords",
        "--play": "play it through the built-in synth",
    }.items():
        output.add_argument(flag, action="store_true", help=summary)
    output.add_argument("--soundfont", type=Path, metavar="SF2", help="for --play and .wav files")


def with_settings(song: Song, args: argparse.Namespace) -> Song:
    """The song with those of its settings that the command line gives."""
    given = {name: value for name in _SETTINGS if (value := getattr(args, name, None)) is not None}
    song = replace(song, **given)
    if "groove" in given:
        # An unknown name is refused before anything is written.
        groove_of(song)
    return song


def without_exports(paths: list[Path]) -> list[Path]:
    """The files, less those that are named as our band's take of another of them."""
    stems = {path.stem for path in paths}
    return [
        path for path in paths if not (made := _EXPORT.fullmatch(path.name)) or made[1] not in stems
    ]


def song_fields(song: Song, in_file: Callable[[float], float] = float) -> dict[str, Any]:
    """The JSON of a song. `in_file` turns its positions into the input file's."""
    return {
        "key": str(song.key),
        "keys": [{"start": in_file(start), "key": str(key)} for start, key in song.keys],
        "meter": str(song.meter),
        "tempo": round(song.bpm, 2),
        "sections": [
            {"name": name, "start": in_file(start), "end": in_file(end), "repeats": repeats}
            for (start, end, name), repeats in zip(song.sections, song.repeats, strict=True)
        ],
        "chords": chord_fields(song, in_file),
    }


def chord_fields(song: Song, in_file: Callable[[float], float]) -> list[dict[str, Any]]:
    return [
        {
            **chord._asdict(),
            "start": in_file(chord.start),
            "end": in_file(chord.end),
            "clashes": [{"start": in_file(n.start), "pitch": n.pitch} for n in chord.clashes],
        }
        for chord in (describe_chord(song, span) for span in song.chords)
        if in_file(chord.start) < in_file(chord.end)
    ]


def say(text: str) -> None:
    """News for the user goes to standard error, so that standard output is only the chart."""
    sys.stdout.flush()
    print(printable(text), file=sys.stderr, flush=True)


class Outputs:
    """The files of one command. Only a file that the user named is ever replaced."""

    def __init__(
        self,
        args: argparse.Namespace,
        inputs: Sequence[str],
        *,
        by_default: bool,
        also: Iterable[Path | None] = (),
    ) -> None:
        """`by_default`: with no -o, write MIDI beside the input. `also`: other files being read."""
        self._args = args
        self._undoable: set[Path] = set()
        self._rendering = Rendering(args.programs, args.numerals, args.soundfont)
        self._places = Destinations(
            args.output or [],
            inputs,
            _ENDING,
            by_default=by_default or args.parts,
            check=format_of,
            also=[*also, args.soundfont],
        )

    @property
    def wanted(self) -> bool:
        """Whether anything will be written or played."""
        return self._places.wanted or self._args.play

    def write(self, source: Path, history: History, others: Sequence[Song] = ()) -> list[Path]:
        """Write the song, its parts and its alternatives, and return the paths."""
        paths = self._places.paths(source)
        files = {}
        for path in paths:
            kind = format_of(path)
            refuse_to_replace_source(path, history, source)
            kept, undoable = in_place_of(path, history) if kind == "song" else (history, False)
            if undoable:
                self._undoable.add(path)
            files[path] = export_bytes(kept, kind, self._rendering)
            names = [path.with_stem(f"{path.stem}-alt{n}") for n in range(1, len(others) + 1)]
            for name, song in zip(unused(*names), others, strict=True):
                files[name] = export_bytes(History(song), kind, self._rendering)
        if self._args.parts:
            parts = part_bytes(history.song, self._rendering)
            names = [paths[0].with_name(f"{paths[0].stem}-{part}.mid") for part in parts]
            files |= zip(unused(*names), parts.values(), strict=True)
        for path, content in files.items():
            write_atomically(path, content)
            self._places.claim(path)
        return list(files)

    def finish(self, song: Song, written: Iterable[Path]) -> None:
        """Say what was written, and play the song if that was asked for."""
        for path in written if not self._args.json else ():
            way_back = f"; `sideman song {path} undo` brings back the song that was there"
            say(f"Wrote {path}{way_back * (path in self._undoable)}")
        if self._args.play:
            from sideman.audio.playback import play

            say("Playing; Ctrl-C stops it")
            play(perform(song), soundfont=self._args.soundfont)
