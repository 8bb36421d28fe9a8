"""`sideman takes`: the options of every subcommand, and the plain list.

Subcommands are the functions of the same name in `take_keeping`, which loads little, and in
`take_reviewing`, which loads the models.
"""

import argparse
from importlib import import_module
from pathlib import Path

from sideman.cli.arguments import between, files_in
from sideman.cli.listening import add_source
from sideman.cli.take_keeping import ORDERS
from sideman.suffixes import AUDIO_SUFFIXES, MIDI_SUFFIXES
from sideman.takes.library import Library

_TAKE = "`last`, a take's name, or the end of its id"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.set_defaults(job=("take_keeping", "search"), words=[], starred=False, sort="date")
    commands = parser.add_subparsers(metavar="SUBCOMMAND")

    def add(module: str, name: str, summary: str, takes: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(job=(module, {"import": "bring_in", "list": "search"}.get(name, name)))
        command.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON lines"
        )
        if takes:
            nargs = 1 if takes == "1" else takes
            command.add_argument("takes", nargs=nargs, metavar="TAKE", help=_TAKE)
        return command

    keeping, reviewing = "take_keeping", "take_reviewing"
    for name, summary in (("list", "list every take"), ("search", "list the takes that match")):
        command = add(keeping, name, summary)
        command.add_argument(
            "words", nargs="*", metavar="WORD", help="part of a name, style, reference or date"
        )
        command.add_argument("--starred", action="store_true", help="only starred takes")
        command.add_argument("--sort", choices=ORDERS, default="date", help="highest comes last")

    command = add(reviewing, "show", "review a take, and say what changed since last time", "?")
    command.add_argument("--bars", action="store_true", help="add a table of every bar")
    add(reviewing, "compare", "compare two takes, or one with the best of its passage", "+")
    add(reviewing, "passages", "group takes of the same music, with progress and the best", "?")
    command = add(reviewing, "play", "play a take on the built-in synth", "?")
    command.add_argument("--bar", type=between(0, 9999, int), help="start at this bar")
    command.add_argument("--band", action="store_true", help="add the chords that the band played")

    add(keeping, "name", "name a take", "1").add_argument("name", help="'' takes the name away")
    add(keeping, "star", "star takes", "+")
    add(keeping, "unstar", "take stars away", "+")
    command = add(reviewing, "tag", "correct a take's style", "1")
    command.add_argument("style", help="a style, or `auto` to go back to sideman's own tag")
    command = add(reviewing, "reference", "give a take's passage the music to be checked by", "1")
    command.add_argument("reference", help="a MIDI or MusicXML file, another take, or `none`")
    command = add(reviewing, "harmonize", "write chords and a band for a take", "1")
    command.add_argument("options", nargs=argparse.REMAINDER, help="those of `sideman harmonize`")

    command = add(
        reviewing, "import", "copy MIDI files, or the notes in recordings, into the library"
    )
    add_source(command)
    played = files_in((*MIDI_SUFFIXES, *AUDIO_SUFFIXES))
    command.add_argument("files", nargs="+", metavar="FILE", action=played)
    command = add("take_recording", "record", "record a take from a microphone, and review it")
    add_source(command)
    command.add_argument("--seconds", type=between(1, 7200), help="stop after this long")
    command.add_argument("--device", help="part of the microphone's name")
    command.add_argument("--name", help="a name for the take")
    command.add_argument("--keep", type=Path, metavar="OUT.wav", help="also keep the sound")
    command = add(reviewing, "export", "copy takes out as MIDI files", "+")
    command.add_argument("-o", "--output", default=".", help="a file or a folder")
    command.add_argument("--force", action="store_true", help="replace a file that is there")
    add(keeping, "delete", "move takes to the trash", "+")
    command = add(keeping, "trash", "list the trash")
    command.add_argument("--empty", action="store_true", help="delete what is in it for good")
    add(keeping, "restore", "bring takes back from the trash", "+")
    add(reviewing, "repair", "rebuild damaged records, and review any take that is waiting")


def run(args: argparse.Namespace) -> int:
    module, function = args.job
    return getattr(import_module(f"sideman.cli.{module}"), function)(Library(), args) or 0
