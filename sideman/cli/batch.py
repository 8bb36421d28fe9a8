"""What the file commands share: many inputs, an answer or an error for each, safe outputs."""

import argparse
import glob
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sideman.errors import SidemanError, describe
from sideman.suffixes import MUSIC_SUFFIXES
from sideman.text import printable

MANY_FILES = 10

Answer = TypeVar("Answer")
Value = TypeVar("Value")
# From all that a folder holds, the files that may be taken.
Sieve = Callable[[list[Path]], list[Path]]


def add_files(
    parser: argparse.ArgumentParser,
    what: str,
    in_folders: tuple[str, ...] = MUSIC_SUFFIXES,
    sift: Sieve = list,
) -> None:
    """A folder stands for the files below it whose suffixes are `in_folders`."""
    action = files_in(in_folders, sift)
    parser.add_argument(
        "files", nargs="+", metavar="FILE", action=action, help=f"{what}, or folders"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each file")


def files_in(
    suffixes: tuple[str, ...] = MUSIC_SUFFIXES, sift: Sieve = list
) -> type[argparse.Action]:
    """Stores the names given, with each folder or pattern replaced by its files."""

    def expanded(name: str) -> list[str]:
        found = (
            str(path)
            for path in sift(sorted(_meant_by(name)))
            if path.suffix.lower() in suffixes and not path.name.startswith(".")
        )
        return list(found) or [name]

    class Expand(argparse.Action):
        def __call__(self, _: Any, args: argparse.Namespace, names: Any, __: Any = None) -> None:
            setattr(args, self.dest, [file for name in names for file in expanded(name)])

    return Expand


def _meant_by(name: str) -> Iterable[Path]:
    # Unlike Path's own, these tests are false for a name that the system refuses.
    if os.path.isdir(name):  # noqa: PTH112
        return Path(name).rglob("*")
    if "*" in name and not os.path.exists(name):  # noqa: PTH110
        # The shells of Windows leave `*.mid` to the program.
        return map(Path, glob.iglob("*".join(map(glob.escape, name.split("*")))))  # noqa: PTH207
    return ()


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


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise SidemanError(f"{output} is an input, so it won't be overwritten; name another output")


def option(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """An argparse type that shows the message of a SidemanError from `parse`."""

    def parsed(text: str) -> Value:
        try:
            return parse(text)
        except SidemanError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return parsed


def between(
    low: float, high: float, kind: Callable[[str], float] = float
) -> Callable[[str], float]:
    """An argparse type for a number in a range."""

    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}, not {text}")
        return value

    return number
