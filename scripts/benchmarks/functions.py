"""Time one Python function warm, in a process of its own so that the peak memory is its own.

python -m scripts.benchmarks.functions FEATURE FOLDER
"""

import gc
import sys
import timeit
from pathlib import Path

import sideman
from sideman.takes.library import Library

CALLS = {
    "inspect": lambda folder: sideman.read(folder / "a.mid"),
    "inspect a score": lambda folder: sideman.read(folder / "sheet.musicxml"),
    "harmonize": lambda folder: sideman.harmonize(folder / "a.mid"),
    "chart": lambda folder: sideman.arrange(folder / "chart.txt"),
    "export": lambda folder: sideman.arrange(folder / "song.sideman").save(folder / "band.mid"),
    "style": lambda folder: sideman.tag(folder / "c.mid"),
    "score": lambda folder: sideman.score(folder / "c.mid"),
    "score against the music": lambda folder: sideman.score(folder / "c.mid", folder / "b.mid"),
    "transcribe": lambda folder: sideman.transcribe(folder / "recording.wav"),
    "list takes": lambda _: Library().listing(),
}

if __name__ == "__main__":
    timer = timeit.Timer(lambda: CALLS[sys.argv[1]](Path(sys.argv[2])), gc.enable)
    print(min(timer.repeat(2 if timer.timeit(1) < 1.5 else 1, 1)))
