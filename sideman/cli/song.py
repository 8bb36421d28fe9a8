"""`sideman song`: rework a saved song, one edit a command."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sideman.cli import outputs
from sideman.cli.arguments import between
from sideman.errors import SidemanError, describe
from sideman.music.chords import ChordSpan
from sideman.songs import document, edits, form
from sideman.songs.display import bar_numbers, describe_chord, note_name, working_chart
from sideman.songs.history import History
from sideman.songs.moving import move_section
from sideman.songs.opening import kind_of, open_history
from sideman.songs.places import bar_indexes, section_index, stretch
from sideman.songs.song import Song
from sideman.text import printable

# Each action's arguments, as argparse counts them, and what it does.
_ACTIONS: dict[str, tuple[dict[str, Any], str]] = {
    "show": ({}, "print the chart (the default); with -o or --play, export or hear it"),
    "regenerate": ({"places": "*"}, "other chords for some bars, or for all that aren't locked"),
    "suggest": ({"place": None}, "rank the other chords that fit one spot"),
    "type": (
        {"place": None, "chords": "+"},
        "put in your own chords; they share the place equally",
    ),
    "lock": ({"places": "+"}, "keep these bars as they are"),
    "unlock": ({"places": "+"}, "let these bars change again"),
    "rename": ({"section": None, "name": None}, "rename a section"),
    "move": ({"section": None, "other": None}, "move a section to where another is"),
    "start": ({"section": None, "bar": None}, "have a section start at another bar"),
    "divide": ({"bar": None, "name": None}, "begin a new section at a bar"),
    "split": ({"section": None}, "let a section's chords differ from its repeats'"),
    "link": ({"section": None, "other": None}, "have changes to either section reach both"),
    "transpose": ({"to": None}, "by semitones, such as +2 or -3, or to a key, such as Eb"),
    "set": ({}, "change the groove, intensity, drums, tempo, title or taste"),
    "undo": ({}, "take back the last edit"),
    "redo": ({}, "make it again"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Places are written 5, 5-8, 5.3 (bar 5 from beat 3), chorus, verse2 or all."
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a .sideman song, or a melody or chart to start one"
    )
    _add_shared(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    for name, (arguments, summary) in _ACTIONS.items():
        # Options may stand before or after the action, so here they must have no defaults.
        action = actions.add_parser(
            name, help=summary, description=summary, argument_default=argparse.SUPPRESS
        )
        for argument, count in arguments.items():
            action.add_argument(argument, nargs=count, metavar=argument.upper())
        if name in ("regenerate", "set"):
            outputs.add_taste_options(action)
        if name == "suggest":
            action.add_argument("--count", type=between(1, 100, int), default=8, metavar="N")
        if name == "set":
            action.add_argument("--title")
            action.add_argument("--tempo", type=outputs.bpm, metavar="BPM")
            outputs.add_band_options(action)
        _add_shared(action)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the song as a JSON object")
    outputs.add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    try:
        _run(args)
    except (SidemanError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            raise
        if not args.json:
            raise SidemanError(printable(f"{args.file}: {describe(error)}")) from error
        print(json.dumps({"file": str(args.file), "error": describe(error)}))
        return 1
    return 0


def _run(args: argparse.Namespace) -> None:
    is_new = kind_of(args.file) != "song"
    path = args.file.parent / (args.file.stem + document.SUFFIX) if is_new else args.file
    if is_new and path.exists():
        raise SidemanError(f"its song is already in {path}; name that file to go on with it")
    out = outputs.Outputs(args, [args.file], by_default=False, also=[path])
    before = open_history(args.file)
    history = _edited(before, args)
    song = history.song
    offers = _offers(song, args) if args.action == "suggest" else None
    # An export that fails leaves the song as it was, so the command can simply be given again.
    written = out.write(path, history)
    if is_new or history is not before:
        document.save(history, path)
    if args.json:
        print(json.dumps({"file": str(path), **_fields(history, offers, written)}), flush=True)
    elif offers is not None:
        for offer in offers:
            rubs = f"  clashes with {', '.join(offer['clashes'])}" if offer["clashes"] else ""
            print(f"{offer['symbol']:<12}{offer['numeral']:<12}{offer['chance']:>4.0%}{rubs}")
    else:
        print(working_chart(song))
        _report(before, history, args.action)
    if is_new and not args.json:
        outputs.say(f"Started {path}; give that file to the next `sideman song`")
    out.finish(song, written)


def _edited(history: History, args: argparse.Namespace) -> History:
    if args.action in (None, "show", "suggest"):
        return history
    if args.action in ("undo", "redo"):
        return history.undo() if args.action == "undo" else history.redo()
    words = [args.action]
    for name, count in _ACTIONS[args.action][0].items():
        words += getattr(args, name, []) if count else [getattr(args, name)]
    song = outputs.with_settings(history.song, args)
    return history.after(" ".join(words), _edit(song, args, history.next_seed))


def _edit(song: Song, args: argparse.Namespace, seed: int) -> Song:
    section = section_index(song, args.section) if "section" in args else 0
    bars = bar_indexes(song, [args.bar] if "bar" in args else getattr(args, "places", ["all"]))
    match args.action:
        case "regenerate":
            from sideman.songs.suggesting import regenerate

            return regenerate(song, bars, seed)
        case "type":
            return edits.type_chords(song, *stretch(song, args.place), " ".join(args.chords))
        case "lock":
            return edits.lock(song, bars)
        case "unlock":
            return edits.unlock(song, bars)
        case "rename":
            return form.rename_section(song, section, args.name)
        case "move":
            return move_section(song, section, section_index(song, args.other))
        case "start":
            return form.move_section_start(song, section, bars[0])
        case "divide":
            return form.begin_section(song, bars[0], args.name)
        case "split":
            return form.split_section(song, section)
        case "link":
            return form.link_section(song, section, section_index(song, args.other))
        case "transpose":
            return edits.transpose_to(song, args.to)
    if "tempo" in args:
        song = edits.set_tempo(song, args.tempo)
    return replace(song, title=getattr(args, "title", song.title))


def _offers(song: Song, args: argparse.Namespace) -> list[dict[str, Any]]:
    from sideman.songs.suggesting import other_chords

    start, end = stretch(song, args.place)
    offers = []
    for chord, chance in other_chords(song, start, end, args.count):
        _, _, label, symbol, numeral, clashes = describe_chord(song, ChordSpan(start, end, chord))
        rubbing = list(dict.fromkeys(note_name(song, note) for note in clashes))
        names = {"label": label, "symbol": symbol, "numeral": numeral}
        offers.append({**names, "chance": float(chance), "clashes": rubbing})
    return offers


def _fields(
    history: History, offers: list[dict[str, Any]] | None, written: list[Path]
) -> dict[str, Any]:
    song = history.song
    return {
        "title": song.title,
        **outputs.song_fields(song),
        "locks": [bar + 1 for bar in sorted(song.locks)],
        "groove": song.groove,
        "undo": [step.label for step in reversed(history.past)],
        "redo": [step.label for step in reversed(history.future)],
        "written": list(map(str, written)),
        **({} if offers is None else {"suggestions": offers}),
    }


def _report(before: History, after: History, action: str | None) -> None:
    if action == "undo":
        outputs.say(f"Undid: {before.past[-1].label}")
    elif action == "redo":
        outputs.say(f"Redid: {before.future[-1].label}")
    elif after is not before and after.song == before.song:
        outputs.say("Nothing changed")
    elif action in ("regenerate", "type"):
        outputs.say(f"Bars changed: {bar_numbers(edits.changed_bars(before.song, after.song))}")
