"""Pictures of the real studio, run in tmux with notes and clock arriving over JACK.

python -m scripts.tui.pictures docs/pictures      # those of the README and docs/tui.md
python -m scripts.tui.pictures --all FOLDER       # each at two sizes and in both themes
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from scripts.bridge.rig import Rig, jack_server
from scripts.tui import material
from scripts.tui.terminal import Terminal
from sideman.bridge import midi
from sideman.music.midi_writer import midi_bytes
from sideman.songs.example import example_piece
from sideman.takes.library import Library
from sideman.takes.practice import review_pending

SIZE, SIZES = (120, 36), ((80, 24), (170, 48))
_BPM, _TICKS = 100, 24


def practise(library: Library) -> None:
    """Takes that get steadier, marked by the shipped models."""
    material.keep_reference(library)
    for number, unsteady_s in enumerate((0.16, 0.13, 0.14, 0.09, 0.06, 0.02, 0.03), 1):
        name = {1: "Porch Light, first try", 6: "Best so far"}.get(number, "")
        piece = material.attempt(number, unsteady_s, slips=number not in (5, 6))
        fields = {"reference": material.REFERENCE, "passage": "verse", "starred": number == 6}
        material.add_take(library, number, piece, name=name, **fields)
    list(review_pending(library))


@contextmanager
def daw(port: Any) -> Iterator[None]:
    """Plays the example round and round, with MIDI clock."""
    piece, stopping, due = example_piece(), threading.Event(), dict[int, list[bytes]]()
    for start, end, pitch, velocity in piece.pitched_notes:
        due.setdefault(round(start * _TICKS), []).append(midi.note_on(0, pitch, velocity))
        due.setdefault(int(end * _TICKS), []).append(midi.note_off(0, pitch))

    def play() -> None:
        began_s = time.monotonic()
        port.send_message([midi.START])
        for tick in count():
            if stopping.wait(began_s + tick * 60 / _BPM / _TICKS - time.monotonic()):
                break
            for message in ([midi.CLOCK], *due.get(tick % (128 * _TICKS), ())):
                port.send_message(message)
        port.send_message([midi.STOP])

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def tour(terminal: Terminal, keyboard: Any) -> Iterator[str]:
    """Leaves the studio at each picture in turn, and gives its name."""
    terminal.wait_for("Stage Piano")
    terminal.wait_for("Verse 1")
    yield "welcome"
    terminal.press("Enter")
    terminal.wait_for("2 of 3")
    terminal.press("Down", "Down", "Enter")
    terminal.wait_for("Listening to")
    terminal.press("Escape")
    terminal.wait_for("Welcome", gone=True)
    terminal.press("m")
    terminal.wait_for("silence")
    terminal.press("S-Right", "l", "Right", "Right", "t")
    terminal.wait_for("Chords for bar 4")
    terminal.press("B7", "Enter")
    terminal.wait_for("%")
    terminal.wait_for("silence", gone=True)
    yield "compose"
    terminal.press("3")
    terminal.wait_for("wrong")
    terminal.press("Right")
    terminal.wait_for("[2]")
    yield "takes"
    terminal.press("1", "u", "b", "2")
    terminal.wait_for("The band has")
    with daw(keyboard):
        terminal.wait_for("The band has", gone=True)
        terminal.wait_for("keys: B4")
        yield "live"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home, jack_server("sideman-tui", 256), Rig() as rig:
        os.environ["SIDEMAN_HOME"] = home
        practise(Library())
        Path(home, "Porch Light.mid").write_bytes(midi_bytes(example_piece()))
        keyboard = rig.keyboard("Stage Piano")
        rig.serve()
        with Terminal("Porch Light.mid", size=SIZE, folder=Path(home)) as terminal:
            for name in tour(terminal, keyboard):
                if not args.all:
                    terminal.picture(args.folder / f"{name}.png")
                    continue
                for theme in ("dark", "light"):
                    for size in SIZES:
                        terminal.resize(size)
                        time.sleep(1.5)
                        terminal.picture(args.folder / f"{name}-{theme}-{size[0]}.png")
                    terminal.press("C-t")


if __name__ == "__main__":
    main()
