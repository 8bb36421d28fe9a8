"""`sideman takes record`: a take from a microphone."""

import sys
import threading
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from sideman.audio.microphone import Microphone
from sideman.cli.listening import progress_bar
from sideman.cli.take_reviewing import show
from sideman.errors import SidemanError
from sideman.takes import exchange
from sideman.takes.library import Library
from sideman.text import clock

_METER_WIDTH = 30


def record(library: Library, args: Namespace) -> None:
    path: Path = args.keep or exchange.new_recording(library)
    if path.suffix.lower() != ".wav":
        raise SidemanError(f"the sound is kept as WAV, so end {path} with .wav")
    with Microphone(path, args.device, args.seconds) as microphone:
        _until_stopped(microphone)
    args.files = [path]
    with progress_bar(path, args) as progress:
        take = exchange.import_recording(library, path, args.source, progress)
    if args.name:
        library.change(take, name=args.name.strip())
    args.takes, args.bars = take.id, False
    show(library, args)


def _until_stopped(microphone: Microphone) -> None:
    enter = threading.Thread(target=_wait_for_enter, daemon=True)
    if typing := sys.stdin.isatty():
        enter.start()
    print(f"Recording; {'Enter' if typing else 'Ctrl-C'} stops it", file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        while not microphone.wait(0.1) and (enter.is_alive() or not typing):
            if sys.stderr.isatty():
                print(_meter(microphone), end="\r", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        print(" " * len(_meter(microphone)), end="\r", file=sys.stderr)


def _wait_for_enter() -> None:
    # A thread that waits in the buffered sys.stdin would abort the interpreter at exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        keyboard.readline()


def _meter(microphone: Microphone) -> str:
    lit = round(_METER_WIDTH * microphone.level)
    warning = "too loud" if microphone.too_loud else ""
    return f"{clock(microphone.length_s):>6} {'█' * lit:·<{_METER_WIDTH}} {warning:<8}"
