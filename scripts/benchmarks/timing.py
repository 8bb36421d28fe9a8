"""Timing a call, a whole process, or the work of one that goes on running."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scripts.bridge.soak import family

SIDEMAN = (sys.executable, "-m", "sideman")
_RUNS, _ENOUGH_S = 5, 1.0
# A child's peak memory starts from its parent's size, so a small process launches it.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    """`megabytes` is the peak resident size of the largest process."""

    seconds: float
    megabytes: float
    cpu_s: float = 0.0
    output: str = ""


def run(*command: object) -> Run:
    words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words[4:9])} failed:\n{done.stdout[-500:]}{done.stderr[-2000:]}")
    output, _, figures = done.stdout.rpartition("\n ")
    seconds, cpu_s, megabytes = map(float, figures.split())
    return Run(seconds, megabytes, cpu_s, output)


def best(measure: Callable[[], Run]) -> Run:
    """The quickest of a few runs; of two if they are long."""
    runs = [measure(), measure()]
    while len(runs) < _RUNS and sum(each.seconds for each in runs) < _ENOUGH_S:
        runs.append(measure())
    return min(runs)


def watched(pid: int, job: Callable[[], object]) -> Run:
    """How long `job` takes, and the peak by then of process `pid` or one of its children."""

    def timed() -> float:
        began = time.perf_counter()
        job()
        return time.perf_counter() - began

    with ThreadPoolExecutor(1) as pool:
        seconds, megabytes = pool.submit(timed), 0.0
        while True:
            finished = wait([seconds], 0.02).done
            megabytes = max(megabytes, *map(_peak_mb, family(pid)))
            if finished:
                return Run(seconds.result(), megabytes)


def _peak_mb(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0.0


def cpu_ms(job: Callable[[int], object], runs: int = 30) -> list[float]:
    """Processor time of each run, which other work on the machine disturbs least."""
    job(0)
    times = []
    for number in range(1, runs + 1):
        began = time.process_time()
        job(number)
        times.append(1000 * (time.process_time() - began))
    return times
