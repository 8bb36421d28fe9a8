"""`sideman status`: whether the band is running, and what it is doing."""

import argparse
import json
from typing import Any

from sideman.bridge.client import Client
from sideman.bridge.waiting import awaited
from sideman.errors import SidemanError
from sideman.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the whole state as JSON")


def run(args: argparse.Namespace) -> int:
    try:
        with Client() as client:
            state = client.status()
    except SidemanError as error:
        if not args.json:
            raise
        print(json.dumps({"ready": False, "pid": None, "error": str(error)}))
        return 1
    if args.json:
        print(json.dumps(state))
    else:
        show(state)
    return 0


def show(state: dict[str, Any]) -> None:
    settings, counts = state["settings"], state["activity"]
    chord, coming = ((state[name] or {}).get("symbol") for name in ("chord", "next_chord"))
    place = f"bar {state['bar']}, beat {state['beat']}" if state["transport"] == "playing" else ""
    clock = {"daw": "from MIDI clock", "own": "on our own clock"}[state["tempo_source"]]
    tempo = f"{state['tempo']:g} bpm"
    if state["tempo_source"] == "daw" or not state["daw_leads"]:
        tempo += f" {clock}"
    wait, silence = awaited(state), (state["synth"] or {}).get("trouble")
    rows = {
        "Sideman": [
            "ready" if state["ready"] else "loading its models",
            f"process {state['pid']}",
            "recording a take" * state["recording"],
        ],
        "Mode": [state["mode"], _chart(state)],
        "Time": [state["transport"], place, state["meter"], tempo],
        "Waiting": [". ".join(wait or ())],
        "Chords": [chord, coming and f"next {coming}", state["key"] and f"in {state['key']}"],
        "Band": [
            state["groove"] + " (auto)" * (settings["groove"] == "auto"),
            f"intensity {state['intensity']:g}",
            state["section"],
            *(f"{part} muted" for part in settings["mute"]),
        ],
        "Ports": [
            "no MIDI" if state["backend"] == "none" else state["backend"],
            *(
                f"{link['role']}: {link['port'] or link['name'] + ' (missing)'}"
                for link in state["links"]
            ),
            *(f"feedback from {port}" for port in state["feedback"]),
            silence and f"no sound: {silence}",
        ],
        "Messages": [f"{count:,} {name}" for name, count in counts.items()],
        "Learnt": [f"{control} on {trigger}" for trigger, control in settings["bindings"].items()],
        "Notice": [state.get("notice")],
    }
    for heading, parts in rows.items():
        if any(parts):
            print(printable(f"{heading:<9} {', '.join(filter(None, parts))}"))


def _chart(state: dict[str, Any]) -> str | None:
    if state["mode"] != "chart":
        return None
    chart = state["chart"]
    return chart["title"] if chart else "nothing loaded (`sideman control load SONG`)"
