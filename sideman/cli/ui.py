"""`sideman ui`, and plain `sideman`: the studio in this terminal."""

import argparse
import gc
import os
import signal
import stat
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from sideman.errors import SidemanError

# How long a key may have to wait for a lane to hand over the interpreter.
_SWITCH_S = 0.0005


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a melody, chart or song to open"
    )


def run(args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise SidemanError("the studio needs a terminal; `sideman --help` lists the other commands")
    if args.file and stat.S_ISDIR(args.file.stat().st_mode):
        raise SidemanError(f"{args.file} is a folder; name a melody, chart or song")
    # What is imported lasts for good: collecting it would slow the start, and later a key.
    gc.disable()
    from sideman.tui.app import Studio

    studio = Studio(args.file)
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(_SWITCH_S)
    _keep_the_screen_clean()
    _on_hanging_up(studio.finish)
    try:
        studio.run()
    finally:
        print(*studio.finish(), sep="\n")
    return studio.return_code or 0


def _on_hanging_up(finish: Callable[[], object]) -> None:
    """Closing the window is a way to quit. Textual is not asked: with no terminal it can hang."""

    def leave() -> None:
        try:
            finish()
        finally:
            os._exit(1)

    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda *_: threading.Thread(target=leave).start())


def _keep_the_screen_clean() -> None:
    """Textual draws on standard error, where ALSA and JACK also print, and which sounddevice
    silences while it loads. So Python gets a copy of it, and they get nothing."""
    screen = os.fdopen(os.dup(2), "w", encoding="utf-8", errors="replace", buffering=1)
    sys.stderr = sys.__stderr__ = screen  # type: ignore[misc]
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
