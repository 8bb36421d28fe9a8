"""`sideman grooves`: list the grooves, hear one, or copy one to make it your own."""

import argparse
import json
from pathlib import Path

from sideman.cli.arguments import between, option
from sideman.cli.destinations import refuse_to_overwrite
from sideman.errors import SidemanError
from sideman.music.meter import Meter
from sideman.presets.groove import Groove
from sideman.presets.grooves import copy_groove, groove_file, load_grooves, read_groove, user_folder
from sideman.storage import write_atomically
from sideman.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="GROOVE", help="just this groove")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each groove")
    parser.add_argument("--play", action="store_true", help="hear nine bars of it")
    parser.add_argument("-o", "--output", type=Path, help="save those bars as .mid or .wav")
    parser.add_argument("--meter", type=option(Meter.parse), help="hear it in another metre")
    parser.add_argument(
        "--intensity", type=between(0, 1), default=0.5, help="from 0, sparse, to 1, flat out"
    )
    parser.add_argument("--copy", metavar="NEW_NAME", help="copy it into your folder, to edit")


def run(args: argparse.Namespace) -> int:
    if not args.name and (args.play or args.output or args.copy is not None):
        raise SidemanError("name a groove first, as in: sideman grooves bossa --play")
    if args.copy is not None:
        path = copy_groove(args.name, args.copy)
        print(json.dumps({"path": str(path)}) if args.json else f"Edit {printable(str(path))}")
        return 0
    grooves = [read_groove(args.name)] if args.name else list(load_grooves().values())
    for groove in grooves:
        print(json.dumps(_fields(groove)) if args.json else _line(groove), flush=True)
    if not (args.name or args.json):
        print(f"\nHear one: sideman grooves NAME --play\nYour own go in {user_folder()}")
    if args.play or args.output:
        _audition(grooves[0], args)
    return 0


def _fields(groove: Groove) -> dict[str, object]:
    return {
        "name": groove.name,
        "description": groove.description,
        "meters": list(map(str, groove.meters)),
        "tempo": groove.tempo,
        "styles": groove.styles,
    }


def _line(groove: Groove) -> str:
    tempi = "{:g}–{:g}".format(*groove.tempo)
    return printable(f"{groove.name:<11} {groove.meters[0]!s:<4} {tempi:<8} {groove.description}")


def _audition(groove: Groove, args: argparse.Namespace) -> None:
    from sideman.audio.playback import play
    from sideman.audio.synth import wav_bytes
    from sideman.music.midi_writer import midi_bytes
    from sideman.presets.audition import audition

    piece = audition(groove, args.meter, args.intensity)
    if args.output:
        refuse_to_overwrite(args.output, [groove_file(groove.name)])
        kind = args.output.suffix.lower()
        if kind not in (".mid", ".midi", ".wav"):
            raise SidemanError(f"{args.output}: name the output .mid or .wav")
        write_atomically(args.output, wav_bytes(piece) if kind == ".wav" else midi_bytes(piece))
    if args.play:
        play(piece)
