"""`sideman serve`: run the band in the foreground until it is stopped."""

import argparse
from pathlib import Path

from sideman.bridge.backends import BACKENDS
from sideman.bridge.daemon import serve
from sideman.bridge.settings import OPTIONS, Settings
from sideman.text import printable

_VALUES = {"count_in": "BARS", "latency_ms": "MS", "thru_to": "PORT", "band_to": "PORT"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "chart", nargs="?", type=Path, metavar="SONG", help="a song or typed chart to play"
    )
    parser.add_argument(
        "--backend", choices=[*BACKENDS, "none"], help="the MIDI system (default: one that runs)"
    )
    song = parser.add_argument_group("for this song")
    rig = parser.add_argument_group("for your rig, and remembered")
    defaults = Settings().rig()
    for name, summary in OPTIONS.items():
        # A switch may stand alone: `--click` is `--click on`.
        switch = {"nargs": "?", "const": "on"} if isinstance(defaults.get(name), bool) else {}
        (rig if name in defaults else song).add_argument(
            f"--{name.replace('_', '-')}",
            *["--metre"] * (name == "meter"),
            metavar="on|off" if switch else _VALUES.get(name),
            help=summary,
            **switch,  # type: ignore[arg-type]
        )


def run(args: argparse.Namespace) -> int:
    options = {name: value for name in OPTIONS if (value := getattr(args, name)) is not None}
    serve(options, chart=args.chart, backend=args.backend, say=_say)
    return 0


def _say(line: str) -> None:
    print(printable(line), flush=True)
