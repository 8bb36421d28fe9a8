"""A private JACK server with a daemon and stand-in devices on it, for the trials and the tests."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar
from unittest.mock import patch

from sideman.bridge.backends import find_port, rtmidi
from sideman.bridge.client import Client, NotRunning

Found = TypeVar("Found")
# Four bars in G, a note a beat.
TUNE = (67, 71, 74, 71, 72, 76, 79, 76, 74, 78, 81, 78, 79, 74, 71, 67)


def until(probe: Callable[[], Found], timeout_s: float = 30) -> Found:
    """The first true value of `probe`."""
    deadline_s = time.monotonic() + timeout_s
    while not (found := probe()):
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"gave up waiting for {probe}")
        time.sleep(0.02)
    return found


@contextmanager
def running(*command: str, **options: Any) -> Iterator[subprocess.Popen]:
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGCONT)
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


@contextmanager
def jack_server(name: str, period: int = 64) -> Iterator[subprocess.Popen]:
    """While it runs, this process and its children find it by default."""
    # JACK has room for eight servers, and frees a dead one's place only for its own name.
    name = next(filter(_is_free, (f"{name}-{number}" for number in range(8))))
    settings = {
        "JACK_DEFAULT_SERVER": name,
        "JACK_NO_AUDIO_RESERVATION": "1",
        "JACK_NO_START_SERVER": "1",
    }
    # Without -S, which makes the server wait for its clients, a busy machine drops messages.
    options = f"--no-realtime -S -t 200 -d dummy -r 48000 -p {period}".split()
    with patch.dict(os.environ, settings), running("jackd", "-n", name, *options) as server:
        subprocess.run(["jack_wait", "-w", "-t", "20"], capture_output=True, check=True)
        yield server


def _is_free(server: str) -> bool:
    answer = subprocess.run(["jack_wait", "-c", "-s", server], capture_output=True, check=False)
    return b"not running" in answer.stdout


class Rig(ExitStack):
    """Whatever it starts or opens ends with it."""

    def serve(self, *options: str, **streams: Any) -> tuple[subprocess.Popen, Client]:
        """A daemon that is ready, and a client of it."""
        command = (sys.executable, "-m", "sideman", "serve", *options)
        daemon = self.enter_context(running(*command, **{"stderr": None, **streams}))

        def connect() -> Client | None:
            if daemon.poll() is not None:
                raise RuntimeError("the daemon ended")
            with suppress(NotRunning):
                return self.enter_context(Client(timeout_s=30))
            return None

        client = until(connect)
        until(lambda: client.status()["ready"], 60)
        return daemon, client

    def sender(self, port: str, name: str = "keys") -> Any:
        """An rtmidi output connected to `port`."""
        return self._connect(self._client(rtmidi().MidiOut, name), port)

    def keyboard(self, name: str) -> Any:
        """An rtmidi output that waits to be listened to, as a device does."""
        return self._client(rtmidi().MidiOut, name).open_virtual_port("out")

    def monitor(self, port: str) -> "Monitor":
        return Monitor(self._connect(self._input("monitor"), port))

    def synth(self, name: str) -> "Monitor":
        """A monitor that waits to be sent to."""
        return Monitor(self._input(name).open_virtual_port("in"))

    def _input(self, name: str) -> Any:
        client = self._client(rtmidi().MidiIn, name, queue_size_limit=1 << 16)
        client.ignore_types(sysex=False, timing=False)
        return client

    def _client(self, kind: type, name: str, **options: int) -> Any:
        client = kind(rtmidi().API_UNIX_JACK, name, **options)
        self.callback(lambda: client.is_deleted or client.delete())
        return client

    def _connect(self, client: Any, port: str) -> Any:
        found = until(lambda: find_port(port, client.get_ports()))
        client.open_port(client.get_ports().index(found))
        # Opening a client waits for the server's next cycle, by which the connection is live.
        self._client(rtmidi().MidiOut, "settle").delete()
        return client


class Monitor:
    """It polls, so JACK never waits for this process's interpreter."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.times_s: list[float] = []
        self._messages: list[bytes] = []

    @property
    def messages(self) -> list[bytes]:
        """All so far. `times_s` then has when each came, counted from the first."""
        for message, delta_s in iter(self.client.get_message, None):
            self._messages.append(bytes(message))
            self.times_s.append(self.times_s[-1] + delta_s if self.times_s else 0.0)
        return self._messages


def load_average() -> str:
    return f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"


def left_on(messages: list[bytes]) -> set[tuple[int, int | str]]:
    """The (channel, pitch) of each note still sounding, and (channel, "pedal") if it is down."""
    down: dict[tuple[int, int | str], bool] = {}
    for message in messages:
        kind, channel = message[0] & 0xF0, message[0] & 0x0F
        if kind in (0x80, 0x90):
            down[channel, message[1]] = kind == 0x90 and message[2] > 0
        elif kind == 0xB0 and message[1] == 64:
            down[channel, "pedal"] = message[2] > 0
    return {key for key, is_down in down.items() if is_down}
