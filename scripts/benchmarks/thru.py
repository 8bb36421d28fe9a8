"""The delay from port to port, through the daemon and through a bare forwarder."""

import sys
import time
from collections.abc import Iterator
from random import Random

import numpy as np

from scripts.bridge.rig import Rig, jack_server, running, until

_PROBES, _GAP_S = 300, 0.01
_FORWARDER = """
import rtmidi, signal
out = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, "bare").open_virtual_port("bare thru")
port = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, "bare-in").open_virtual_port("bare in")
port.set_callback(lambda event, _: out.send_message(event[0]))
signal.pause()
"""


def thru_delays_ms() -> Iterator[tuple[str, int, np.ndarray]]:
    """The way through, the messages sent a second, and the delay of each."""
    with jack_server("sideman-benchmark"), Rig() as rig:
        rig.serve()
        rig.enter_context(running(sys.executable, "-c", _FORWARDER))
        for times in (1, 10):
            for name, prefix in (("daemon", "sideman"), ("*bare forwarder*", "bare")):
                yield name, round(times / _GAP_S), _probe(rig, prefix, times)


def _probe(rig: Rig, prefix: str, times: int) -> np.ndarray:
    dice, sent_s, heard_s = Random(0), [], []
    keys, thru = rig.sender(f"{prefix} in"), rig.monitor(f"{prefix} thru").client
    thru.set_callback(lambda event, _: event[0][0] == 0xE0 and heard_s.append(time.perf_counter()))
    for probe in range(_PROBES * times):
        sent_s.append(time.perf_counter())
        keys.send_message([0xE0, probe % 128, 64])
        time.sleep(dice.uniform(0.5, 1.5) * _GAP_S / times)
    until(lambda: len(heard_s) == len(sent_s))
    thru.cancel_callback()
    return 1000 * np.subtract(heard_s, sent_s)
