"""Asking what was misheard, and having the melody heard again."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.songs.song import Song
from sideman.tui.dialogs import Ask, Choice, Dialog, Pick, typed_number

if TYPE_CHECKING:
    from sideman.tui.compose.view import ComposeView

_ABOUT = (
    "Work from the top down. The melody gets new chords, and u undoes it. "
    "Only another key keeps locked bars."
)


def misheard(view: "ComposeView") -> Dialog:
    from sideman.songs import rehearing

    def choice(
        name: str, now: str, about: str, read: Callable[[str], Any], hear: Callable[..., Song]
    ) -> Choice:
        def accept(text: str) -> None:
            told = read(text)
            view.rewrite(f"hear {name} {text}", lambda song, _: hear(song, told), phrase=True)

        return Choice(name.title(), now, partial(Ask, name.title(), about, accept, now))

    song = view.song
    tempo = "About how many quarter notes a minute you played. Try half or double."
    pickup = "Quarter notes from the first note to the first bar line; 0 if it is on beat 1."
    key = "Such as G or F#m. The notes stay as they are."
    choices = [
        choice("metre", str(song.meter), "Such as 3/4 or 6/8.", Meter.parse, rehearing.in_meter),
        choice("tempo", f"{song.bpm:.0f}", tempo, typed_number, rehearing.near_tempo),
        choice("pickup", f"{_pickup(song):g}", pickup, typed_number, rehearing.with_pickup),
        choice("key", str(song.key), key, Key.parse, rehearing.in_key),
    ]
    return Pick("What was misheard?", choices, _ABOUT)


def _pickup(song: Song) -> float:
    first = round(4 * song.melody.notes[0].start) / 4 if song.melody.notes else 0.0
    return (song.bars[song.bar_at(first)].end - first) % song.meter.length
