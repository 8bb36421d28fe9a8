"""`sideman control`: change a setting of the running band, or press one of its buttons."""

import argparse
import json
from collections import deque
from collections.abc import Iterator
from typing import Any

from sideman.bridge.client import Client
from sideman.cli.status import show
from sideman.errors import SidemanError
from sideman.text import printable

_EXAMPLES = """examples:
  sideman control                    list every setting and button
  sideman control mode left-hand     change a setting
  sideman control tempo 96 start     do several things, in order
  sideman control chorus             press a button
  sideman control load song.txt      play a song or typed chart
  sideman control learn fill         put a control on the next pedal, pad or knob you move
  sideman control forget fill        take it off again"""

_VERBS = {
    "load": "a song or chart to play",
    "learn": "a control, such as fill",
    "forget": "a control, such as fill",
}
# As in `key A minor` and `mute drums bass`.
_OF_SEVERAL_WORDS = ("key", "mute")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument("words", nargs="*", metavar="WORD", help="buttons, and names with values")
    parser.add_argument("--json", action="store_true", help="print the new state as JSON")


def run(args: argparse.Namespace) -> int:
    with Client() as client:
        if not (args.words or args.json):
            _list(client)
            return 0
        state = client.status()
        # Every word is understood before anything is done.
        for verb, what in list(_steps(args.words, client.choices())):
            state = _obey(client, verb, what, quiet=args.json)
    if args.json:
        print(json.dumps(state))
    else:
        show(state)
    return 0


def _steps(typed: list[str], choices: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Settings that stand together are changed together: all of them or none."""
    takes = {name.replace("_", "-"): about for name, about in choices["settings"].items()} | _VERBS
    words, settings = deque(typed), {}
    while words:
        word = words.popleft()
        name, value = _name(word), None
        if name in takes:
            if not words:
                raise SidemanError(f"{name} needs something after it: {takes[name]}")
            value = words.popleft()
            while (
                name in _OF_SEVERAL_WORDS
                and words
                and _name(words[0]) not in (takes | choices["buttons"])
            ):
                value += f" {words.popleft()}"
        elif name not in choices["buttons"]:
            raise SidemanError(
                f"{word!r} is no setting or button; `sideman control` lists them, "
                "and a name with spaces needs quotes"
            )
        if name in takes and name not in _VERBS:
            settings[name.replace("-", "_")] = value
            continue
        if settings:
            yield "set", settings
            settings = {}
        yield (name, value) if name in _VERBS else ("act", name)
    if settings:
        yield "set", settings


def _name(word: str) -> str:
    return word.casefold().replace("_", "-").replace("metre", "meter")


def _obey(client: Client, verb: str, what: Any, quiet: bool) -> dict[str, Any]:
    match verb:
        case "set":
            return client.set(**what)
        case "load":
            return client.load(what)
        case "learn":
            return _learn(client, _name(what), quiet)
        case "forget":
            bindings = client.status()["settings"]["bindings"]
            kept = {trigger: name for trigger, name in bindings.items() if name != _name(what)}
            if kept == bindings:
                raise SidemanError(f"nothing has been learnt for {what!r}")
            return client.set(bindings=kept)
    return client.act(what)


def _learn(client: Client, control: str, quiet: bool) -> dict[str, Any]:
    client.learn(control, while_connected=True)
    if not quiet:
        print(f"Move the pedal, pad or knob for {control}. Ctrl+C gives up.", flush=True)
    with Client() as watcher:
        states = (event["state"] for event in watcher.events() if "state" in event)
        return next(state for state in states if state["learning"] != control)


def _list(client: Client) -> None:
    from sideman.bridge.settings import as_typed

    choices, settings = client.choices(), client.status()["settings"]
    print("Settings")
    for name, summary in choices["settings"].items():
        value = as_typed(name, settings[name])
        print(printable(f"  {name.replace('_', '-'):<16} {value:<10} {summary}"))
    print("Buttons")
    for name, summary in choices["buttons"].items():
        print(f"  {name:<16} {summary}")
    for kind in ("grooves", "controllers"):
        print(printable(f"{kind.capitalize()}: {', '.join(choices[kind])}"))
