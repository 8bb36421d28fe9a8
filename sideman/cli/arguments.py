"""The kinds of argument that commands share: files and folders, ranges, and musical names."""

import argparse
import glob
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from sideman.errors import SidemanError
from sideman.suffixes import MUSIC_SUFFIXES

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
