"""Time the real studio in a pseudo-terminal: its first screen, its keys, and thru beside it.

python -m scripts.benchmarks.tui      # needs a Unix and JACK
"""

import fcntl
import os
import pty
import select
import struct
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np

from scripts.bridge.rig import Rig, jack_server, load_average, running, until
from scripts.tui import material
from scripts.tui.pictures import daw
from sideman.music.midi_writer import midi_bytes
from sideman.songs import document
from sideman.songs.history import History
from sideman.takes.library import Library
from sideman.takes.take import sidecar_bytes
from sideman.tui.memory import Memory

COLUMNS, ROWS = 120, 36
SONG_TURNS, TAKES, STARTS, PRESSES, PROBES, ROUNDS = 19, 10_000, 5, 20, 500, 3
RIGHT, DOWN = "\x1b[C", "\x1b[B"
# About as fast as a hand repeats a key, and slow enough for the work behind each to begin.
GAP_S = 0.15
PATIENCE_S = 30


class Screen:
    def __init__(self, terminal: int) -> None:
        self._terminal = terminal
        self.began_s = time.perf_counter()

    def wait_for(self, text: str) -> float:
        """Milliseconds from the start, or from the last key, until `text` is drawn."""
        drawn = b""
        while text.encode() not in drawn:
            left_s = self.began_s + PATIENCE_S - time.perf_counter()
            if left_s < 0 or not select.select([self._terminal], [], [], left_s)[0]:
                sys.exit(f"{text!r} was never drawn")
            drawn += os.read(self._terminal, 1 << 16)
        return 1000 * (time.perf_counter() - self.began_s)

    def watch(self, seconds: float) -> None:
        until_s = time.perf_counter() + seconds
        while (left_s := until_s - time.perf_counter()) > 0:
            if select.select([self._terminal], [], [], left_s)[0]:
                os.read(self._terminal, 1 << 16)

    def press(self, key: str, answer: str) -> float:
        self.watch(GAP_S)
        self.began_s = time.perf_counter()
        os.write(self._terminal, key.encode())
        return self.wait_for(answer)


@contextmanager
def studio(*words: str) -> Iterator[Screen]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    screen, streams = Screen(ours), dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with running(sys.executable, "-m", "sideman", "ui", *words, **streams) as process:
        yield screen
        os.write(ours, b"\x11")
        until(lambda: screen.watch(0.05) or process.poll() is not None)
    os.close(ours)
    os.close(theirs)


def report(name: str, times_ms: Iterable[float]) -> None:
    """Other work on the machine disturbs the best time least."""
    best, median, slow = np.percentile(list(times_ms), (0, 50, 95))
    print(f"{name:<40} best {best:6.1f}   median {median:6.1f}   95% {slow:6.1f} ms", flush=True)


def fill(library: Library) -> None:
    dice, piece = Random(0), material.attempt(0, 0.02)
    first, content = material.add_take(library, 0, piece, reviewed=True), midi_bytes(piece)
    for number in range(1, TAKES):
        facts = {"name": f"study {number}", "overall": dice.uniform(1, 5), "style": "pop"}
        take = first._replace(id=f"take-{number:06}", passage=f"p{number // 20}", **facts)
        library.midi_path(take).write_bytes(content)
        library.sidecar_path(take.id).write_bytes(sidecar_bytes(take))


def time_starts(song: str) -> None:
    times_ms = []
    for _ in range(STARTS):
        with studio(song) as screen:
            times_ms.append((screen.wait_for("Compose"), screen.wait_for("Verse 1")))
    report("first screen", (first for first, _ in times_ms))
    report("a 304-bar song on it", (opened for _, opened in times_ms))


def time_keys(song: str) -> None:
    turns = range(PRESSES)
    with studio(song) as screen:
        screen.wait_for("%")
        screen.press("m", "silence")
        report("304 bars: next bar", (screen.press(RIGHT, f"bar {n + 2} of") for n in turns))
        report("304 bars: lock or unlock", (screen.press("l", "lock bar") for _ in turns))
        report("304 bars: undo", (screen.press("u", "↷") for _ in turns))
        screen.watch(1)
        report("304 bars: next alternative", (screen.press("a", "▸") for _ in turns))
        pairs = [(screen.press("r", "writing…"), screen.wait_for("of 304 \x1b")) for _ in turns]
        report("304 bars: regenerate, acknowledged", (begun for begun, _ in pairs))
        report("304 bars: regenerate, new chords drawn", (done for _, done in pairs))
        pairs = [(screen.press("t", "Chords for"), screen.press("\x1b", "Chart")) for _ in turns]
        report("304 bars: open a dialog", (opened for opened, _ in pairs))
        report("10,000 takes: list them", [screen.press("3", "of 10,000")])
        screen.watch(2)
        report("10,000 takes: next take", (screen.press(DOWN, f"{n + 2} of 10,000") for n in turns))
        report("10,000 takes: star", (screen.press("f", "Played") for _ in turns))
        screen.press("/", "reference or date")
        pairs = [(screen.press("9", "“9”"), screen.press("\x7f", "of 10,000")) for _ in turns]
        report("10,000 takes: search", (time_ms for pair in pairs for time_ms in pair))
        screen.press("\r", "Played")
        views = [(screen.press("1", "Chart"), screen.press("3", "Played")) for _ in turns]
        report("change of view", (time_ms for pair in views for time_ms in pair))


def time_thru(rig: Rig) -> None:
    """With clock and a melody arriving, so that Live is redrawn all the while."""
    dice, heard_s = Random(0), list[float]()
    delays_ms: dict[str, list[float]] = {"closed": [], "showing Live": []}
    keys, thru = rig.sender("sideman in"), rig.monitor("sideman thru").client
    thru.set_callback(lambda event, _: event[0][0] == 0xE0 and heard_s.append(time.perf_counter()))

    def probe(name: str) -> None:
        heard_s.clear()
        sent_s = []
        for _ in range(PROBES):
            sent_s.append(time.perf_counter())
            keys.send_message([0xE0, 0, 64])
            time.sleep(dice.uniform(0.005, 0.015))
        until(lambda: len(heard_s) == PROBES)
        delays_ms[name] += (1000 * np.subtract(heard_s, sent_s)).tolist()

    with daw(rig.sender("sideman in", "daw")):
        for _ in range(ROUNDS):
            probe("closed")
            Memory(welcomed=True, view="live").save()
            with studio() as screen:
                screen.wait_for("from DAW")
                screen.watch(2)
                prober = threading.Thread(target=probe, args=["showing Live"])
                prober.start()
                while prober.is_alive():
                    screen.watch(0.2)
    thru.cancel_callback()
    for name, delays in delays_ms.items():
        report(f"thru, with the studio {name}", delays)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, jack_server("sideman-tui"), Rig() as rig:
        os.environ |= {"SIDEMAN_HOME": home, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        song = Path(home, "long.sideman")
        document.save(History(material.song(SONG_TURNS)), song)
        Memory(welcomed=True).save()
        fill(Library())
        rig.serve()
        time_starts(str(song))
        time_keys(str(song))
        time_thru(rig)
    print(load_average())


if __name__ == "__main__":
    main()
