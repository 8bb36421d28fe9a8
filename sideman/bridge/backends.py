"""The system's MIDI back ends, and the names of their ports."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sideman.errors import SidemanError

IN, THRU, BAND = "sideman in", "sideman thru", "sideman band"
# By rtmidi's names, in order of preference: whoever runs JACK has their DAW there.
BACKENDS = {"jack": "JACK", "alsa": "ALSA", "core": "CoreMIDI", "winmm": "Windows MIDI"}
_REMEDIES = {
    "jack": "start JACK or PipeWire's JACK (run sideman under `pw-jack`)",
    "alsa": "load the ALSA sequencer (`sudo modprobe snd-seq`)",
    "core": "open Audio MIDI Setup and check that MIDI Studio works",
    "winmm": "check the MIDI drivers in Device Manager",
}


def rtmidi() -> Any:
    try:
        import rtmidi
    except ImportError as error:
        if error.name != "rtmidi":
            raise SidemanError(f"python-rtmidi can't load a library it needs: {error}") from error
        raise SidemanError(
            "live play needs python-rtmidi, which has no ready-made build for Python 3.13 or "
            "later: install sideman on Python 3.12, or with its `live` extra, which needs a C++ "
            "compiler"
        ) from error
    return rtmidi


def compiled_backends() -> list[str]:
    """Those that this python-rtmidi can speak to, running or not."""
    names = [rtmidi().get_api_name(api) for api in rtmidi().get_compiled_api()]
    return [name for name in BACKENDS if name in names]


def is_running(backend: str) -> bool:
    with _hidden_stderr():
        try:
            new_client(backend, "sideman-probe", incoming=False).delete()
        except OSError:
            return False
    return True


def choose_backend(wanted: str | None = None) -> str:
    compiled = compiled_backends()
    if wanted and wanted not in compiled:
        raise SidemanError(f"this system has no {wanted} back end; it has: {', '.join(compiled)}")
    candidates = [wanted] if wanted else compiled
    if running := next(filter(is_running, candidates), None):
        return running
    remedies = ", or ".join(_REMEDIES[name] for name in candidates)
    raise SidemanError(f"no MIDI system is running: {remedies or 'reinstall python-rtmidi'}")


def new_client(backend: str, name: str, *, incoming: bool) -> Any:
    """An rtmidi MidiIn or MidiOut with no port yet."""
    api = rtmidi().get_compiled_api_by_name(backend)
    if not incoming:
        return rtmidi().MidiOut(api, name)
    client = rtmidi().MidiIn(api, name, queue_size_limit=8192)
    client.ignore_types(sysex=False, timing=False)
    return client


def steady_ports(client: Any) -> list[str] | None:
    """None while ports are coming or going: rtmidi lists them one by one, by index, so it then
    skips some or raises."""
    with suppress(OSError, ValueError):
        if (ports := client.get_ports()) == client.get_ports():
            return ports
    return None


def list_ports(backend: str) -> tuple[list[str], list[str]]:
    """Those that can be listened to, and those that can be sent to."""
    clients = [new_client(backend, "sideman-probe", incoming=way) for way in (True, False)]
    try:
        for _ in range(20):
            sources, destinations = map(steady_ports, clients)
            if sources is not None and destinations is not None:
                return sources, destinations
            time.sleep(0.05)
        raise SidemanError("the MIDI ports keep changing; try again in a moment")
    finally:
        for client in clients:
            client.delete()


def has_virtual_ports(backend: str) -> bool:
    return backend != "winmm"


def is_ours(port: str, backend: str) -> bool:
    return has_virtual_ports(backend) and (port.startswith("sideman-") or port in (IN, THRU, BAND))


def find_port(part: str, ports: Iterable[str]) -> str | None:
    """The port with this in its name, allowing for the numbers that change on replugging."""
    names, part = {port: _folded(port) for port in ports}, _folded(part)
    matches = (
        [port for port, name in names.items() if part == name]
        or [port for port, name in names.items() if part in name]
        or [port for port, name in names.items() if _lasting(part) == _lasting(name)]
    )
    return next(iter(matches), None)


def _folded(port: str) -> str:
    return " ".join(port.split()).casefold()


def _lasting(port: str) -> str:
    """Without ALSA's `24:0`, a2j's `[24]`, or Windows's `2- ` and closing index."""
    return re.sub(r" \d+(:\d+)?$| \[\d+\]|\b\d+- ", "", port)


@contextmanager
def _hidden_stderr() -> Iterator[None]:
    """libjack and libasound print several lines when there is nothing to connect to."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
