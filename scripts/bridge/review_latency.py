"""Compare thru latency while a long take is being reviewed with that while none is."""

import os
import tempfile
import time
from random import Random

import numpy as np

from scripts.bridge.rig import Rig, jack_server, load_average, until
from scripts.bridge.soak import family
from sideman.bridge import midi

ROUNDS, TAKE_NOTES, PROBES = 4, 3000, 1500


def main() -> None:
    dice, reviewing, sent_s, heard_s = Random(0), [], [], []

    def hear(event: tuple[list[int], float], _: object) -> None:
        if event[0][0] == 0xE0:
            heard_s.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder, jack_server("sideman-review"), Rig() as rig:
        os.environ["SIDEMAN_HOME"] = folder
        daemon, _ = rig.serve()
        usual = len(family(daemon.pid))
        keys, thru = rig.sender("sideman in"), rig.monitor("sideman thru").client
        thru.set_callback(hear)
        for _ in range(ROUNDS):
            for pitch in dice.choices(range(48, 84), k=TAKE_NOTES):
                keys.send_message(midi.note_on(0, pitch, 80))
                time.sleep(0.002)
                keys.send_message(midi.note_off(0, pitch))
            keys.send_message([midi.STOP])
            for probe in range(PROBES):
                reviewing.append(len(family(daemon.pid)) > usual)
                sent_s.append(time.perf_counter())
                keys.send_message([0xE0, probe % 128, 64])
                time.sleep(dice.uniform(0.002, 0.006))
        until(lambda: len(heard_s) == len(sent_s))
        thru.cancel_callback()
    delays_ms = 1000 * np.subtract(heard_s, sent_s)
    for name, chosen in {"no review": ~np.array(reviewing), "review": np.array(reviewing)}.items():
        median, worst = np.percentile(delays_ms[chosen], (50, 99))
        print(f"{name}: {chosen.sum()} messages, median {median:.2f} ms, p99 {worst:.2f} ms")
    print(load_average())


if __name__ == "__main__":
    main()
