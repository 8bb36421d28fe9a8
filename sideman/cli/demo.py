"""`sideman demo`: the whole flow on an example song, with no hardware."""

import argparse
from dataclasses import replace
from pathlib import Path

from sideman.cli.outputs import say
from sideman.errors import SidemanError
from sideman.songs.display import working_chart
from sideman.songs.example import example_song
from sideman.songs.export import Rendering, export_bytes, format_of, groove_of, perform
from sideman.songs.history import History
from sideman.storage import unused, write_atomically

_FILES = {
    "sideman-demo.mid": "drag it into your DAW",
    "sideman-demo.wav": "listen to it",
    "sideman-demo.sideman": "the song, to rework",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--groove", default="auto", metavar="NAME", help="see `sideman grooves`")
    parser.add_argument("--no-play", action="store_true", help="only write the files")


def run(args: argparse.Namespace) -> int:
    song = replace(example_song(), groove=args.groove)
    say(f"Sideman wrote these chords for a bare melody. Groove: {groove_of(song).name}")
    print("\n" + working_chart(song))
    paths = unused(*map(Path, _FILES))
    for path, use in zip(paths, _FILES.values(), strict=True):
        write_atomically(path, export_bytes(History(song), format_of(path), Rendering()))
        say(f"Wrote {path}: {use}")
    say(f"Next, try: sideman song {paths[-1]} regenerate chorus --play")
    say("With a tune of your own: sideman harmonize idea.mid --play")
    if not args.no_play:
        from sideman.audio.playback import Playback

        try:
            playback = Playback(perform(song))
        except SidemanError as error:
            say(f"Not played: {error}")
            return 0
        say("Playing; Ctrl-C stops it")
        try:
            playback.wait()
        finally:
            playback.stop()
    return 0
