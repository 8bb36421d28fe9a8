"""The three virtual ports, and links to devices that come and go.

`_receive` runs on the back end's thread. Everything else belongs to the daemon's main thread.
"""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from sideman.bridge import backends, midi
from sideman.bridge.backends import BACKENDS, BAND, IN, THRU
from sideman.bridge.events import Port
from sideman.bridge.feedback import PROBES, is_probe
from sideman.bridge.jack_watch import JackWatch
from sideman.bridge.settings import Settings
from sideman.errors import SidemanError

# rtmidi's JACK buffer holds 2,340 messages, and a send to a full one spins with the GIL held.
_BURST, _BURST_S = 512, 0.025
_SETTLING_S = 0.05
# For a port that another program holds. Each try delays thru by a few milliseconds.
_RETRY_S = 5.0

Arrival = tuple[list[int], float, bool]


class Wish(NamedTuple):
    """A device to link to: `role` is in, thru or band, and `part` is part of its port's name."""

    role: str
    part: str


class Link(NamedTuple):
    port: str
    client: Any


class Change(NamedTuple):
    """What a scan found. `lost_input` may have left notes on."""

    notices: list[str]
    lost_input: bool


class NoPorts:
    """With no MIDI system, clients can still play notes to the band and hear the synth."""

    backend = "none"
    summary = "There are no MIDI ports."

    def __init__(self) -> None:
        self.gate_open = True
        self.sources: list[str] = []
        self.destinations: list[str] = []
        self.links: dict[Wish, Link | None] = {}

    def send(self, port: Port, message: bytes) -> None: ...

    def scan(self, settings: Settings) -> Change:
        return Change([], lost_input=False)

    def deafen(self) -> None: ...

    def close(self) -> None: ...


class Ports(NoPorts):
    """`deliver` gets each arrival: the message, its time, and whether it went out of thru."""

    def __init__(self, backend: str, deliver: Callable[[Arrival], None]) -> None:
        super().__init__()
        self.backend = backend
        self.summary = f"Play into '{IN}'; '{THRU}' and '{BAND}' are on {BACKENDS[backend]}."
        self._deliver = deliver
        self._burst, self._burst_s = 0, 0.0
        self._probed = False
        self._refused_s: dict[str, float] = {}
        self._watch = JackWatch() if backend == "jack" else None
        self._own = {
            role: backends.new_client(backend, f"sideman-{role}", incoming=role == "in")
            for role in ("thru", "band", "in")
        }
        self._virtual = backends.has_virtual_ports(backend)
        if self._virtual:
            for client, name in zip(self._own.values(), (THRU, BAND, IN), strict=True):
                client.open_virtual_port(name)
        self._route()
        self._listen()

    def send(self, port: Port, message: bytes) -> None:
        now = time.perf_counter()
        if now - self._burst_s > _BURST_S:
            self._burst, self._burst_s = 0, now
        self._burst += 1
        self._probed |= message == PROBES["thru"]
        if self._burst > _BURST:
            time.sleep(_BURST_S)
        for client in self._clients[port]:
            # A device may vanish between scans.
            with suppress(OSError):
                client.send_message(message)

    def scan(self, settings: Settings) -> Change:
        """Brings the links into line with the settings and with what is plugged in."""
        if self._watch and self._watch.gone.is_set():
            raise SidemanError("JACK has stopped; start JACK again, and then the band")
        before = set(self.sources)
        self.sources = self._others(self._own["in"], self.sources)
        self.destinations = self._others(self._own["band"], self.destinations)
        wanted = self._resolve(settings)
        notices: list[str] = []
        lost_input = not before.issubset(self.sources)
        if wanted != {wish: link and link.port for wish, link in self.links.items()}:
            with self._hushed():
                for wish, link in list(self.links.items()):
                    if link and wanted.get(wish) != link.port:
                        lost_input |= wish.role == "in"
                        notices += self._unlink(wish, link, unplugged=wish in wanted)
                    if wish not in wanted:
                        notices += [] if link else [f"No longer waiting for {wish.part!r}."]
                        del self.links[wish]
                for wish, port in wanted.items():
                    notices += [] if self.links.get(wish) else self._link(wish, port)
        return Change(notices, lost_input)

    def deafen(self) -> None:
        """Nothing more comes in, or goes out of thru but by `send`."""
        self._stop_listening(_SETTLING_S)

    def close(self) -> None:
        """Call after `deafen`: closing a client whose callback awaits the GIL hangs JACK."""
        time.sleep(_SETTLING_S)
        for client in (*self._own.values(), *(link.client for link in self._linked())):
            client.close_port()
            client.delete()
        if self._watch:
            self._watch.close()

    def _receive(self, event: tuple[list[int], float], _: object = None) -> None:
        message = event[0]
        if self._probed and is_probe(message, "thru"):
            # A loop's flood would grow for as long as the engine took to work through it to here.
            self.gate_open = self._probed = False
        # Clock and transport are the DAW's, and must not be sent back to it.
        forward = self.gate_open and message[0] <= midi.SYSEX
        try:
            if forward:
                for client in self._clients["thru"]:
                    client.send_message(message)
        finally:
            self._deliver((message, time.perf_counter(), forward))

    def _others(self, client: Any, known: list[str]) -> list[str]:
        if (ports := backends.steady_ports(client)) is None:
            return known
        return [port for port in ports if port and not backends.is_ours(port, self.backend)]

    def _resolve(self, settings: Settings) -> dict[Wish, str | None]:
        parts = {"in": settings.inputs, "thru": (settings.thru_to,), "band": (settings.band_to,)}
        wanted: dict[Wish, str | None] = {}
        for role, chosen in parts.items():
            ports = self.sources if role == "in" else self.destinations
            # Where we can't make ports, loopMIDI's with our names stand in for them.
            for part in filter(None, (*chosen, None if self._virtual else f"sideman {role}")):
                port = backends.find_port(part, ports)
                if port and time.perf_counter() < self._refused_s.get(port, -_RETRY_S) + _RETRY_S:
                    port = None
                taken = [wanted[wish] for wish in wanted if wish.role == role]
                if port is None or port not in taken:
                    wanted[Wish(role, part)] = port
        return wanted

    def _link(self, wish: Wish, port: str | None) -> list[str]:
        awaited = wish in self.links
        self.links[wish] = None
        if port is None:
            return [] if awaited else [f"No port is called {wish.part!r} yet; waiting for one."]
        # Windows lets a port be opened only once, and thru and the band may share a synth.
        client = next((link.client for link in self._outputs() if link.port == port), None)
        if wish.role == "in" or client is None:
            try:
                client = self._open(wish.role, port)
            except (OSError, ValueError) as error:
                self._refused_s[port] = time.perf_counter()
                return [] if awaited else [f"Can't open {port}, and will keep trying: {error}"]
        self.links[wish] = Link(port, client)
        if wish.role == "in":
            return [f"Listening to {port}."]
        if awaited:
            # It may have been left sounding when it was unplugged.
            _silence(client)
        return [f"Sending {wish.role} to {port}."]

    def _open(self, role: str, port: str) -> Any:
        client = backends.new_client(self.backend, "sideman-link", incoming=role == "in")
        with ExitStack() as undo:
            undo.callback(client.delete)
            client.open_port(client.get_ports().index(port), f"link {role}")
            undo.pop_all()
        return client

    def _unlink(self, wish: Wish, link: Link, unplugged: bool) -> list[str]:
        self.links[wish] = None
        if link not in self._linked():
            if not unplugged and wish.role != "in":
                _silence(link.client)
            link.client.close_port()
            link.client.delete()
        return [f"{link.port} has gone; it will be picked up when it is back."] * unplugged

    def _linked(self) -> list[Link]:
        return list(dict.fromkeys(link for link in self.links.values() if link))

    def _outputs(self) -> list[Link]:
        return [link for wish, link in self.links.items() if link and wish.role != "in"]

    def _route(self) -> None:
        self._clients = {
            role: [own] * self._virtual
            + [link.client for wish, link in self.links.items() if link and wish.role == role]
            for role, own in self._own.items()
        }

    def _listen(self) -> None:
        for client in self._clients["in"]:
            while event := client.get_message():
                with suppress(OSError, ValueError):
                    self._receive(event)
            client.set_callback(self._receive)

    def _stop_listening(self, wait_s: float) -> None:
        # A call that is waiting for the GIL has only a borrowed pointer to its callback.
        borrowed = gc.get_referents(*self._clients["in"])
        for client in self._clients["in"]:
            client.cancel_callback()
        time.sleep(wait_s)
        del borrowed

    @contextmanager
    def _hushed(self) -> Iterator[None]:
        """Opening a JACK client holds the GIL and waits for a cycle, which a callback that needs
        the GIL would block. Meanwhile rtmidi queues what arrives."""
        self._stop_listening(0.005)
        try:
            yield
        finally:
            self._route()
            self._listen()


def _silence(client: Any) -> None:
    # The device may have gone since the scan.
    with suppress(OSError):
        for message in midi.PANIC:
            client.send_message(message)
