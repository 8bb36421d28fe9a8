"""Flood the daemon while the band plays; report what is lost, idle CPU, and memory over time."""

import argparse
import os
import sys
import time
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.bridge.rig import TUNE, Rig, jack_server, left_on, load_average, until
from sideman.bridge import midi

TICK_S = 0.5 / midi.TICKS_PER_BEAT
IDLE_S = 20
# The DAW loops this many beats, so takes are filed and reviewed all the while.
LOOP_BEATS = 128


def family(pid: int) -> list[int]:
    children = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, path.read_text().split())
    return [pid, *children]


def cpu_s(pids: list[int]) -> float:
    paths = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in paths) / 1e9


def megabytes(pids: list[int]) -> int:
    """Proportional set size, so that pages shared with each other or with JACK count once."""
    total_kb = 0
    for pid in pids:
        with suppress(OSError, StopIteration):
            lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
            total_kb += next(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total_kb // 1024


def message_number(number: int, rate: int) -> bytes:
    """A tune in quarter notes, among bends and controllers that are numbered in turn."""
    beat, place = divmod(number, rate // 2)
    if place in (0, rate // 3):
        return midi.note_on(0, TUNE[beat % len(TUNE)], 0 if place else 80)
    if number % 2:
        return bytes((0xE0, number % 128, number // 128 % 128))
    return midi.control(number // 128 % 8, 1, number % 128)


def soak(rig: Rig, minutes: float, rate: int, sound: bool) -> bool:
    daemon, client = rig.serve("--sound", "all" if sound else "off")
    until(lambda: not sound or client.status()["synth"]["ready"])
    pids = family(daemon.pid)
    before_s = cpu_s(pids)
    time.sleep(IDLE_S)
    print(f"idle: {100 * (cpu_s(pids) - before_s) / IDLE_S:.2f}% of a core, {megabytes(pids)} MB")
    keys, thru, band = (
        rig.sender("sideman in"),
        rig.monitor("sideman thru"),
        rig.monitor("sideman band"),
    )
    awaited: deque[bytes] = deque()
    sent = changed = peak_mb = 0

    def compare() -> int:
        arrivals = (bytes(message) for message, _ in iter(thru.client.get_message, None))
        return sum(not awaited or awaited.popleft() != message for message in arrivals)

    began_s, minute = time.perf_counter(), round(60 / TICK_S)
    for tick in count():
        time.sleep(max(0, began_s + tick * TICK_S - time.perf_counter()))
        if tick >= minutes * minute:
            break
        if tick % (LOOP_BEATS * midi.TICKS_PER_BEAT) == 0:
            keys.send_message([midi.START])
        keys.send_message([midi.CLOCK])
        while sent < (tick + 1) * TICK_S * rate - 0.5:
            awaited.append(message_number(sent, rate))
            keys.send_message(awaited[-1])
            sent += 1
        changed += compare()
        if tick % 12 == 0:
            peak_mb = max(peak_mb, megabytes(family(daemon.pid)))
        if tick % minute == minute - 12:
            print(
                f"minute {tick // minute + 1:>2}: daemon {megabytes(pids[:1])} MB, "
                f"children {megabytes(pids[1:])} MB, band {len(band.messages)} messages",
                flush=True,
            )
    keys.send_message([midi.STOP])
    time.sleep(1)
    changed += compare()
    stuck = len(left_on(band.messages))
    print(f"sent {sent:,}, lost {len(awaited)}, changed {changed}, stuck {stuck}")
    print(f"peak of all processes {peak_mb} MB; notices {client.status()['notices']}")
    print(load_average())
    return not (awaited or changed or stuck)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rate", type=int, default=2000, help="messages a second")
    parser.add_argument("--sound", action="store_true", help="with the built-in synth playing")
    args = parser.parse_args()
    # The synth fills 256 samples at a time, and JACK waits for it.
    period = 256 if args.sound else 64
    with TemporaryDirectory() as folder, jack_server("sideman-soak", period), Rig() as rig:
        os.environ["SIDEMAN_HOME"] = folder
        sys.exit(not soak(rig, args.minutes, args.rate, args.sound))


if __name__ == "__main__":
    main()
