"""Time every feature through every interface, and print Markdown tables. Needs Linux and JACK."""

import argparse
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from scripts.benchmarks import interfaces
from scripts.benchmarks.inputs import BARS, Inputs, as_played, tune, two_hands
from scripts.benchmarks.limits import near_limits
from scripts.benchmarks.thru import thru_delays_ms
from scripts.benchmarks.timing import SIDEMAN, Run, run
from scripts.bridge.rig import load_average
from sideman.music.midi_writer import midi_bytes

PARTS = ("command", "python", "daemon", "studio", "peers", "folder", "limits", "thru")
FILES, TUNES = 1000, 50


def table(headings: str, rows: Iterable[Iterable[object]]) -> None:
    names = headings.split(", ")
    for row in (names, ["---"] * len(names), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.2g} ms" if seconds < 0.099 else f"{seconds:.2f} s"


def features(sizes: list[Inputs], args: argparse.Namespace) -> Iterator[list[str]]:
    ways = {
        "command": interfaces.command_line,
        "python": interfaces.python,
        "daemon": interfaces.daemon,
        "studio": interfaces.tui,
        "peers": partial(
            interfaces.peers, parangonar=args.parangonar, basic_pitch=args.basic_pitch
        ),
    }
    found: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for files in sizes:
        files.enter()
        for part in filter(args.only.__contains__, ways):
            for feature, way, cost in ways[part](files):
                found[feature][way].append(cost)
                print(f"{files.times}× {feature}, {way}: {cost.seconds:.3f} s", file=sys.stderr)
    for feature, costs in found.items():
        for way, (usual, large) in costs.items():
            times = duration(usual.seconds), duration(large.seconds)
            yield [feature, way, *times, f"{usual.megabytes:.0f}", f"{large.megabytes:.0f}"]


def folders(root: Path) -> Iterator[list[str]]:
    makers = {"tunes": tune, "takes": lambda seed, bars: as_played(two_hands(seed, bars))}
    for name, make in makers.items():
        (root / name).mkdir()
        contents = [midi_bytes(make(seed, BARS)) for seed in range(TUNES)]
        for number in range(FILES):
            (root / name / f"{number}.mid").write_bytes(contents[number % TUNES])
    jobs = {"inspect": "tunes", "harmonize": "tunes", "style": "takes", "score": "takes"}
    for command, name in jobs.items():
        done = run(*SIDEMAN, command, root / name, "--json")
        cores = f"{done.cpu_s / done.seconds:.1f}"
        yield [command, duration(done.seconds), cores, f"{done.megabytes:.0f}"]


def limits(root: Path) -> Iterator[list[str]]:
    for name, command, done in near_limits(root):
        yield [name, command, duration(done.seconds), f"{done.megabytes:.0f}"]


def thru() -> Iterator[list[object]]:
    for way, rate, delays_ms in thru_delays_ms():
        yield [way, f"{rate:,}", *(f"{ms:.1f} ms" for ms in np.percentile(delays_ms, (50, 99)))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--parangonar", metavar="PYTHON", help="of an environment that has it")
    parser.add_argument("--basic-pitch", metavar="COMMAND", help="with its ONNX back end")
    args, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as name:
        sizes = [Inputs(Path(name, f"times-{times}"), times) for times in (1, 10)]
        sizes[0].enter()
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
            # Users have bytecode. Without it, most of a command's time goes on compiling numpy.
            os.environ["PYTHONPYCACHEPREFIX"] = str(Path(name, "bytecode"))
        if set(args.only) - {"folder", "limits", "thru"}:
            rows = features([files.make() for files in sizes], args)
            table("Feature, Through, Usual, Ten times, MB usual, MB ten times", rows)
        if "folder" in args.only:
            table(f"A folder of {FILES:,} files, Time, Cores busy, MB", folders(Path(name)))
        if "limits" in args.only:
            table("Near a limit, Command, Time, MB", limits(Path(name)))
        if "thru" in args.only:
            table("Thru, Messages a second, Median, 99th percentile", thru())
    print(f"The run took {time.monotonic() - began:.0f} s, with a {load_average()}.")


if __name__ == "__main__":
    main()
