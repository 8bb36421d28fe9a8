"""The `sideman` command. Each subcommand is a module with `add_arguments` and `run`.

Only the one that is asked for is imported, so that `--help` and `status` start at once.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Container, Sequence
from importlib import import_module

from sideman import __version__
from sideman.errors import SidemanError, complaint
from sideman.text import printable

COMMANDS = {
    "ui": "open the studio in this terminal (what plain `sideman` does)",
    "demo": "hear an example song harmonised, with no set-up",
    "harmonize": "write chords and a band for a melody",
    "chart": "have the band play a typed chord chart",
    "song": "rework a saved song: regenerate, lock, type a chord, undo",
    "grooves": "list the band's grooves",
    "inspect": "show what is in a MIDI or MusicXML file",
    "style": "tag the style of a clip",
    "score": "mark a take, with or without the written music",
    "transcribe": "turn a recording into notes",
    "takes": "list, search, play and compare what you have played",
    "serve": "run the band between your keyboard and your DAW",
    "control": "change what the running band does",
    "status": "say whether the band is running, and what it is doing",
    "panic": "silence every note and pedal",
    "stop": "stop the running band",
    "ports": "list MIDI ports",
    "doctor": "find what is wrong with this set-up",
    "completion": "print a script that lets your shell complete these commands",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["ui"]
    words[0] = words[0].replace("harmonise", "harmonize")
    # Our matrices are small: a pool of BLAS threads would only slow the start and spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python's last search for garbage takes a tenth of a short command's time.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    args = build_parser(words[:1]).parse_args(words)
    try:
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SidemanError, OSError) as error:
        print(printable(f"sideman: {complaint(error)}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def build_parser(chosen: Container[str]) -> argparse.ArgumentParser:
    """It lists every command, and knows the options of those `chosen`."""
    parser = argparse.ArgumentParser(
        prog="sideman", description="A band-mate between your MIDI keyboard and any DAW."
    )
    parser.add_argument("--version", action="version", version=f"sideman {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in chosen:
            module = import_module(f"sideman.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
