"""What the commands that take recordings share: --source, and a progress bar."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sideman.cli.batch import MANY_FILES


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--source", choices=("piano", "voice"), help="what a recording is of; found unless told"
    )


@contextmanager
def progress_bar(path: Path, args: argparse.Namespace) -> Iterator[Callable[[float], None] | None]:
    """None unless someone is watching. A long list of files has a bar of its own."""
    from sideman.audio.decoding import is_audio

    if not sys.stderr.isatty() or len(args.files) >= MANY_FILES or not is_audio(path):
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task("Listening", total=1)
        yield lambda share: bars.update(task, completed=share)
