"""Each feature through each interface that offers it, and through the peers."""

import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from scripts.benchmarks.functions import CALLS
from scripts.benchmarks.inputs import TAKES, Inputs
from scripts.benchmarks.takes import peer
from scripts.benchmarks.timing import SIDEMAN, Run, best, run, watched
from scripts.benchmarks.tui import Screen, studio
from scripts.bridge.rig import Rig, running, until
from scripts.bridge.soak import family
from sideman.music.reading import read_piece
from sideman.takes.library import Library
from sideman.takes.take import Take
from sideman.tui.memory import Memory

# The feature, the way to it, and what it cost.
Row = tuple[str, str, Run]

_PASTE = "\x1b[200~{}\x1b[201~"
_SETTLE_S = 0.4
_PRETTY_MIDI = "import sys, pretty_midi; pretty_midi.PrettyMIDI(sys.argv[1])"
_MUSIC21 = "import sys, music21; music21.converter.parse(sys.argv[1], forceSource=True)"


def command_line(files: Inputs) -> Iterator[Row]:
    commands = {
        "inspect": ["inspect", files.melody],
        "inspect a score": ["inspect", files.sheet],
        "harmonize": ["harmonize", files.melody],
        "chart": ["chart", files.chart, "-o", files.folder / "band.mid"],
        "export": ["song", files.song, "-o", files.folder / "band.mid"],
        "export as a lead sheet": ["song", files.song, "-o", files.folder / "out.musicxml"],
        "export as sound": ["song", files.song, "-o", files.folder / "out.wav"],
        "style": ["style", files.take],
        "score": ["score", files.take],
        "score against the music": ["score", files.take, "--reference", files.written],
        "transcribe": ["transcribe", files.recording],
        "list takes": ["takes"],
    }
    for feature, words in commands.items():
        yield feature, "command", best(partial(run, *SIDEMAN, *words, "--json"))


def python(files: Inputs) -> Iterator[Row]:
    for feature in CALLS:
        done = run(sys.executable, "-m", "scripts.benchmarks.functions", feature, files.folder)
        yield feature, "Python, warm", done._replace(seconds=float(done.output))


def peers(files: Inputs, parangonar: str | None, basic_pitch: str | None) -> Iterator[Row]:
    # A peer's very first run also compiles it.
    slow_runs = range(2 if files.times == 1 else 1)
    for feature, name, program, path in (
        ("inspect", "*pretty_midi*", _PRETTY_MIDI, files.melody),
        ("inspect", "*music21*", _MUSIC21, files.melody),
        ("inspect a score", "*music21*", _MUSIC21, files.sheet),
    ):
        yield feature, name, best(partial(run, sys.executable, "-c", program, path))
    if parangonar:
        take = np.array([(*note, 0) for note in read_piece(files.take).pitched_notes])
        written = read_piece(files.written).pitched_notes
        runs = [peer(parangonar, files.folder, take, written)[2] for _ in slow_runs]
        yield "score against the music", "*parangonar*", min(runs)
    if basic_pitch:
        options = files.recording, "--model-serialization", "onnx"
        runs = [run(basic_pitch, mkdtemp(dir=files.folder), *options) for _ in slow_runs]
        yield "transcribe", "*basic-pitch*", min(runs)


def daemon(files: Inputs) -> Iterator[Row]:
    loads = {"chart": files.chart, "harmonize": files.melody, "transcribe": files.recording}
    with Rig() as rig:
        process, client = rig.serve("--backend", "none")
        for feature, path in loads.items():
            yield feature, "daemon, `load`", watched(process.pid, partial(client.load, path))
    library = Library()
    take = Take("waiting", "2027-01-01T00:00:00+00:00", 8 * files.bars, 2.0 * files.bars)
    library.add(take, files.take.read_bytes())
    with running(*SIDEMAN, "serve", "--backend", "none") as process:
        reviewed = partial(until, lambda: library.get(take.id).reviewed)
        yield "score", "daemon, with style, from its start", watched(process.pid, reviewed)
    library.delete(take)


def tui(files: Inputs) -> Iterator[Row]:
    """From the last key of each job, with a daemon running as it usually is."""
    os.environ["TERM"] = "xterm-256color"
    Memory(welcomed=True).save()
    takes = TAKES * files.times
    with Rig() as rig:
        rig.serve("--backend", "none")
        screen = rig.enter_context(studio())
        screen.wait_for("No MIDI")
        _choose(screen, "o", files.melody)
        yield "harmonize", "studio", _answered(screen, "\r", f"of {files.bars}")
        screen.press("e", "Lead sheet")
        screen.press("\r", "Write it to")
        yield "export", "studio", _answered(screen, "\r", "Wrote")
        _choose(screen, "o", files.chart)
        yield "chart", "studio, to open", _answered(screen, "\r", "Fmaj7")
        yield "list takes", "studio", _answered(screen, "3", f"of {takes:,}")
        _choose(screen, "i", files.take)
        listed = _answered(screen, "\r", f"of {takes + 1:,}")
        library = Library()
        # The clock is running, and pathlib is slow over ten thousand takes.
        names = os.listdir(library.folder)  # noqa: PTH208
        newest = max(name.removesuffix(".mid") for name in names if name.endswith(".mid"))
        while not library.get(newest).reviewed:
            screen.watch(0.005)
        marked_s = time.perf_counter() - screen.began_s
        yield "score", "studio, with style", listed._replace(seconds=marked_s)
        _choose(screen, "i", files.recording)
        yield "transcribe", "studio", _answered(screen, "\r", f"of {takes + 2:,}")


def _choose(screen: Screen, key: str, path: Path) -> None:
    screen.watch(_SETTLE_S)
    screen.press(key, "cancel")
    screen.press(_PASTE.format(path), "")
    screen.watch(_SETTLE_S)


def _answered(screen: Screen, key: str, answer: str) -> Run:
    times_ms = []
    cost = watched(family(os.getpid())[-1], lambda: times_ms.append(screen.press(key, answer)))
    return cost._replace(seconds=times_ms[0] / 1000)
