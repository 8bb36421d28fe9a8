"""Answering many files: a result or an error for each, in order, with progress."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sideman.errors import SidemanError, describe
from sideman.text import printable

MANY_FILES = 10

Answer = TypeVar("Answer")


def answer_each(
    args: argparse.Namespace,
    answer: Callable[[Path], Answer],
    fields: Callable[[Answer], dict[str, Any]],
    show: Callable[[Path, Answer], None],
    *,
    spread: bool = False,
) -> int:
    """Print each file's answer as JSON `fields` or with `show`, and return the exit status.

    With `spread`, which needs the answers to be independent, many files are shared among the cores.
    """

    def report(name: str) -> bool:
        try:
            result = answer(Path(name))
        except (SidemanError, OSError) as error:
            if args.json:
                print(json.dumps({"file": name, "error": describe(error)}), flush=True)
            else:
                print(f"sideman: {printable(f'{name}: {describe(error)}')}", file=sys.stderr)
            return False
        if args.json:
            print(json.dumps({"file": name, **fields(result)}), flush=True)
        else:
            show(Path(name), result)
        return True

    outcomes: Iterator[bool] = map(report, args.files)
    if len(args.files) >= MANY_FILES:
        from sideman.cli.spread import answer_share, in_workers, worker_count

        if "share" in args:
            answer_share(args.share, report)
            return 0
        if spread and (workers := worker_count(len(args.files))) > 1:
            outcomes = in_workers(args, workers)
        if sys.stderr.isatty():
            outcomes = _counted(outcomes, len(args.files))
    return int(not all(list(outcomes)))


def _counted(outcomes: Iterator[bool], total: int) -> Iterator[bool]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        yield from progress.track(outcomes, total, description="Files")
