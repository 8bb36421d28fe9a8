"""What the file commands share: many inputs, an answer or an error for each, safe outputs."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from sideman.errors import SidemanError, describe

Answer = TypeVar("Answer")
Value = TypeVar("Value")


def add_files(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=what)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each file")


def answer_each(
    args: argparse.Namespace,
    answer: Callable[[Path], Answer],
    fields: Callable[[Answer], dict[str, Any]],
    show: Callable[[Path, Answer], None],
) -> int:
    """Print each file's answer as JSON `fields` or with `show`, and return the exit status."""
    status = 0
    for name in args.files:
        try:
            result = answer(Path(name))
        except (SidemanError, OSError) as error:
            status = 1
            if args.json:
                print(json.dumps({"file": name, "error": describe(error)}), flush=True)
            else:
                print(f"sideman: {printable(f'{name}: {describe(error)}')}", file=sys.stderr)
        else:
            if args.json:
                print(json.dumps({"file": name, **fields(result)}), flush=True)
            else:
                show(Path(name), result)
    return status


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise SidemanError(f"{output} is an input, so it won't be overwritten; name another output")


def printable(text: str) -> str:
    """Users' text with nothing left in it that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)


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
