"""`sideman transcribe`: the notes in a recording, as a MIDI file."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from sideman.cli.arguments import add_files
from sideman.cli.batch import answer_each
from sideman.cli.destinations import NAME, Destinations
from sideman.cli.listening import add_source, progress_bar
from sideman.errors import SidemanError
from sideman.models.transcription import Heard, transcribe
from sideman.storage import write_atomically
from sideman.suffixes import AUDIO_SUFFIXES
from sideman.text import printable

_CENTS_NOTICED = 10


class Answer(NamedTuple):
    heard: Heard
    written: list[Path]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "WAV, FLAC, OGG or MP3 recordings", AUDIO_SUFFIXES)
    add_source(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT.mid",
        help=f"beside the recording unless told. For many name a folder, or put {NAME} in it",
    )


def run(args: argparse.Namespace) -> int:
    named = [args.output] if args.output else []
    places = Destinations(named, args.files, ".mid", by_default=not args.json, check=_check_name)

    def answer(path: Path) -> Answer:
        targets = places.paths(path)
        with progress_bar(path, args) as progress:
            heard = transcribe(path, args.source, progress)
        if not (targets and len(heard.notes)):
            return Answer(heard, [])
        from sideman.music.midi_writer import midi_bytes

        write_atomically(targets[0], midi_bytes(heard.piece()))
        places.claim(targets[0])
        return Answer(heard, targets)

    return answer_each(args, answer, _fields, _show, spread=True)


def _check_name(path: Path) -> None:
    if path.suffix.lower() not in (".mid", ".midi"):
        raise SidemanError(f"{path} must end in .mid, or be a folder")


def _fields(found: Answer) -> dict[str, Any]:
    heard, notes = found.heard, found.heard.notes
    names = ("onset_s", "end_s", "pitch", "velocity")
    rows = zip(*(getattr(notes, name).tolist() for name in names), strict=True)
    return {
        "source": "voice" if heard.sung else "piano",
        "cents": round(heard.cents) if len(notes) else None,
        "notes": [dict(zip(names, row, strict=True)) for row in rows],
        "written": list(map(str, found.written)),
    }


def _show(path: Path, found: Answer) -> None:
    heard, count = found.heard, len(found.heard.notes)
    if not count:
        print(printable(f"{path}: no notes were heard, so nothing was written"))
        return
    line = f"{path}: {count} {'sung' if heard.sung else 'piano'} note{'s' * (count > 1)}"
    if abs(heard.cents) >= _CENTS_NOTICED:
        line += f", {abs(heard.cents):.0f} cents {'sharp' if heard.cents > 0 else 'flat'}"
    print(printable(f"{line}. Wrote {found.written[0]}"))
