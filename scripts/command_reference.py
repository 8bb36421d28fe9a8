"""Write docs/commands.md from the commands' own options: python -m scripts.command_reference"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from sideman.cli import COMMANDS, build_parser

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_OPENING = """# Commands

`sideman COMMAND --help` prints the same, and `sideman --version` the version.
`python -m scripts.command_reference` writes this page.

File commands need no daemon, and take many files, whole folders or a pattern such as `*.mid`, and
share them among the cores. With `--json` they print one object a line, one for each file in order.
A file that fails gives a one-line error, or `{"file", "error"}`; the others go on, and the exit
status is 1.

`SIDEMAN_HOME` names the folder of settings, takes and the socket. By default it is `sideman` in
the system's folder for user data, such as `~/.local/share`.

For completion in bash, put `eval "$(sideman completion bash)"` in `~/.bashrc`. For zsh, save the
output of `sideman completion zsh` as `_sideman` in a folder of your `fpath`.
"""


def _usage(action: argparse.Action) -> str:
    value = str(action.metavar or action.dest.upper())
    if action.choices:
        value = " \\| ".join(map(str, action.choices))
    value += "…" * (action.nargs in ("*", "+"))
    if not action.option_strings:
        return value
    return ", ".join(action.option_strings) + f" {value}" * (action.nargs != 0)


def _sections(
    name: str, summary: str, parser: argparse.ArgumentParser, known: set
) -> Iterator[str]:
    """`known` are the rows that the parent command has shown already."""
    groups = [
        action for action in parser._actions if isinstance(action, argparse._SubParsersAction)
    ]
    rows = [
        f"| `{_usage(action)}` | {(action.help or '') % vars(action)} |"
        for action in parser._actions
        if action not in groups and action.dest != "help" and action.help != argparse.SUPPRESS
    ]
    yield f"\n{'#' * len(name.split())} {name}\n\n{summary[:1].upper()}{summary[1:]}.\n"
    if new := [row for row in rows if row not in known]:
        yield "\n| Argument | Meaning |\n|---|---|\n" + "\n".join(new) + "\n"
    for group in groups:
        yield from _commands(name, group, known | set(rows))


def _commands(parent: str, group: argparse.Action, known: set) -> Iterator[str]:
    for listed in group._choices_actions:
        parser = group.choices[listed.dest]
        yield from _sections(f"{parent} {listed.dest}", listed.help, parser, known)


def page() -> str:
    return _OPENING + "".join(_commands("sideman", build_parser(COMMANDS)._actions[-1], set()))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
