"""`sideman control`: change a setting of the running band, or press one of its buttons."""

import argparse
import json
from typing import Any

from sideman.bridge.client import Client
from sideman.cli.status import show
from sideman.errors import SidemanError
from sideman.text import printable

_EXAMPLES = """examples:
  sideman control                    list every setting and button
  sideman control mode left-hand     change a setting
  sideman control tempo 96 click on  change several
  sideman control chorus             press a button
  sideman control load song.txt      play a song or typed chart
  sideman control learn fill         put a control on the next pedal, pad or knob you move
  sideman control forget fill        take it off again"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument("words", nargs="*", metavar="WORD", help="a button, or names and values")
    parser.add_argument("--json", action="store_true", help="print the new state as JSON")


def run(args: argparse.Namespace) -> int:
    with Client() as client:
        if not (args.words or args.json):
            _list(client)
            return 0
        state = _obey(client, args.words, quiet=args.json)
    if args.json:
        print(json.dumps(state))
    else:
        show(state)
    return 0


def _obey(client: Client, words: list[str], quiet: bool) -> dict[str, Any]:
    match words:
        case ["load", path]:
            return client.load(path)
        case ["learn", control]:
            return _learn(client, control, quiet)
        case ["forget", control]:
            bindings = client.status()["settings"]["bindings"]
            if control not in bindings.values():
                raise SidemanError(f"nothing has been learnt for {control!r}")
            return client.set(
                bindings={key: name for key, name in bindings.items() if name != control}
            )
        case [button] if button in client.choices()["buttons"]:
            return client.act(button)
    if len(words) % 2:
        raise SidemanError(
            f"{words[-1]!r} is no button, and has no value after it; `sideman control` lists them"
        )
    names = [name.replace("-", "_") for name in words[::2]]
    return client.request("set", settings=dict(zip(names, words[1::2], strict=True)))


def _learn(client: Client, control: str, quiet: bool) -> dict[str, Any]:
    client.learn(control)
    if not quiet:
        print(f"Move the pedal, pad or knob for {control}. Ctrl+C gives up.", flush=True)
    try:
        with Client() as watcher:
            states = (event["state"] for event in watcher.events() if "state" in event)
            return next(state for state in states if state["learning"] != control)
    except KeyboardInterrupt:
        client.learn(None)
        raise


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
