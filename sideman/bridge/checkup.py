"""Trying each part of the set-up for real, and saying how to mend what fails."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from statistics import fmean, pstdev
from typing import Any, Literal, NamedTuple

from sideman.bridge import backends, midi
from sideman.bridge.client import Client, NotRunning
from sideman.bridge.settings import Settings, load_settings
from sideman.bridge.waiting import awaited
from sideman.errors import SidemanError, describe
from sideman.storage import home

_LISTEN_S = 0.6
_UNSTEADY_MS = 5
_REINSTALL = "Reinstall sideman."
_SEND_CLOCK = "To follow a DAW, have it send MIDI clock to 'sideman in', and press Play."


class Finding(NamedTuple):
    """A `note` is no fault, but something that one might want and hasn't got."""

    part: str
    verdict: Literal["ok", "note", "fault"]
    text: str
    remedy: str = ""


def examine(backend: str | None = None) -> Iterator[Finding]:
    settings, state = Settings(), None
    notices: list[str] = []
    yield _attempt("Folder", _folder, "Free some space there, or set SIDEMAN_HOME to another.")
    try:
        settings = load_settings(say=notices.append)
        with suppress(NotRunning), Client() as client:
            state = client.status()
    except SidemanError as error:
        yield Finding("Band", "fault", str(error))
    else:
        yield from (Finding("Band", "note", notice) for notice in notices)
        yield from _band(state)
    if state and state["backend"] != "none":
        backend = backend or state["backend"]
    try:
        backend = backends.choose_backend(backend)
    except SidemanError as error:
        yield Finding(
            "MIDI", "fault", str(error), "Files need no MIDI system; only live play does."
        )
    else:
        yield from _midi(backend, settings, state)
    sound = _attempt(
        "Sound", _sound, "The built-in synth needs one. With a DAW you can do without."
    )
    optional = sound.verdict == "fault" and settings.sound == "off"
    yield sound._replace(verdict="note") if optional else sound
    yield _attempt("Grooves", _grooves, "Mend that file, or move it away.")
    yield _attempt("Chords", _chords, _REINSTALL)
    yield _attempt("Style", _style, _REINSTALL)
    yield _attempt("Marks", _marks, _REINSTALL)


def _attempt(part: str, test: Callable[[], str], remedy: str) -> Finding:
    try:
        return Finding(part, "ok", test())
    except (SidemanError, OSError) as error:
        return Finding(part, "fault", describe(error), remedy)
    # A broken install can fail in any way, and naming the failure is the job here.
    except Exception as error:
        return Finding(part, "fault", f"{type(error).__name__}: {error}", _REINSTALL)


def _folder() -> str:
    home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=home(), buffering=0) as file:
        file.write(bytes(4096))
    return f"settings and takes are kept in {home()}"


def _band(state: dict[str, Any] | None) -> Iterator[Finding]:
    if state is None:
        yield Finding("Band", "note", "not running", "Start it with `sideman serve`.")
        return
    if state["ready"]:
        yield Finding("Band", "ok", f"running in {state['mode']} mode, as process {state['pid']}")
    else:
        yield Finding("Band", "note", "running, but its models are not loaded yet")
    if wait := awaited(state):
        yield Finding("Band", "note", *wait)
    if not state["activity"]["in"] and state["backend"] != "none":
        remedy = (
            "Play a few notes. If none arrive, choose your keyboard: `sideman control inputs NAME`."
        )
        yield Finding("Band", "note", "nothing has been played to it yet", remedy)
    for port in state["feedback"]:
        remedy = (
            "Set the input of the DAW track that feeds sideman to your keyboard, not all ports."
        )
        yield Finding("Band", "fault", f"sideman {port} is fed back into sideman in", remedy)


def _midi(backend: str, settings: Settings, state: dict[str, Any] | None) -> Iterator[Finding]:
    others = [
        f"; {backends.BACKENDS[name]} "
        + (f"runs too (--backend {name})" if backends.is_running(name) else "is not running")
        for name in backends.compiled_backends()
        if name != backend
    ]
    yield Finding("MIDI", "ok", f"using {backends.BACKENDS[backend]}{''.join(others)}")
    if state and state["backend"] == "none":
        remedy = "Restart it: Ctrl+R in the studio, or `sideman stop` and `sideman serve`."
        yield Finding("Band", "fault", "it was started with no MIDI, so it has no ports", remedy)
    sources, destinations = (
        [port for port in ports if not backends.is_ours(port, backend)]
        for ports in backends.list_ports(backend)
    )
    if backends.has_virtual_ports(backend):
        yield _attempt("Ports", lambda: _round_trip(backend), "Restart the MIDI system.")
    elif not backends.find_port(backends.BAND, destinations) and not settings.band_to:
        remedy = (
            "Install loopMIDI, and add the ports 'sideman in', 'sideman thru' and 'sideman band'."
        )
        yield Finding("Ports", "note", "Windows has no virtual ports to reach a DAW by", remedy)
    chosen = [(part, sources) for part in settings.inputs]
    chosen += [(part, destinations) for part in (settings.thru_to, settings.band_to) if part]
    for part, ports in chosen:
        if port := backends.find_port(part, ports):
            yield Finding("Ports", "ok", f"{part!r} is {port}")
        else:
            remedy = "Plug it in, or choose another from `sideman ports`."
            yield Finding("Ports", "fault", f"no port is called {part!r}", remedy)
    if not sources:
        yield Finding(
            "Ports", "note", "no keyboard or DAW has a port", "Plug one in, or start one."
        )
    yield from _clock(backend, sources, state)


def _round_trip(backend: str) -> str:
    with ExitStack() as stack:
        ear, mouth = (_client(stack, backend, incoming) for incoming in (True, False))
        ear.open_virtual_port("sideman-doctor")
        mouth.open_port(
            mouth.get_ports().index(backends.find_port("sideman-doctor", mouth.get_ports()))
        )
        # A new connection takes a moment to carry anything.
        for _ in range(40):
            mouth.send_message(midi.note_off(0, 0))
            time.sleep(0.05)
            if ear.get_message():
                return "a virtual port opens, and a message passes through it"
    raise SidemanError("a message sent to a virtual port never arrived")


def _clock(backend: str, sources: list[str], state: dict[str, Any] | None) -> Iterator[Finding]:
    followed = state is not None and state["tempo_source"] == "daw"
    if state and followed:
        yield Finding("Clock", "ok", f"the band is following MIDI clock at {state['tempo']:g} bpm")
    ticking = _tick_gaps_s(backend, sources)
    for port, gaps_s in ticking.items():
        bpm, jitter_ms = 60 / midi.TICKS_PER_BEAT / fmean(gaps_s), 1000 * pstdev(gaps_s)
        text = f"{port} sends {bpm:.0f} bpm, with {jitter_ms:.1f} ms of jitter"
        if state and not followed:
            remedy = (
                "To follow it, route it to 'sideman in' and use `sideman control clock follow`."
            )
            yield Finding("Clock", "note", f"{text}, which the band is not following", remedy)
        elif jitter_ms > _UNSTEADY_MS:
            yield Finding("Clock", "note", text, "A smaller audio buffer in the DAW steadies it.")
        else:
            yield Finding("Clock", "ok", text)
    if not (followed or ticking or (state and state["daw_leads"])):
        yield Finding("Clock", "note", "no MIDI clock, so the band keeps its own time", _SEND_CLOCK)


def _tick_gaps_s(backend: str, sources: list[str]) -> dict[str, list[float]]:
    """For each source that sends clock."""
    with ExitStack() as stack:
        ears = {port: _client(stack, backend, incoming=True) for port in sources}
        for port, ear in ears.items():
            # On Windows, a port that another program has open can't be opened.
            with suppress(OSError, ValueError):
                ear.open_port(ear.get_ports().index(port))
        time.sleep(_LISTEN_S * bool(ears))
        ticking = {}
        for port, ear in ears.items():
            gaps_s = [0.0]
            for message, delta_s in iter(ear.get_message, None):
                gaps_s[-1] += delta_s
                gaps_s += [0.0] * (message == [midi.CLOCK])
            if len(gaps_s) > 4 and any(gaps_s[1:-1]):
                ticking[port] = gaps_s[1:-1]
        return ticking


def _client(stack: ExitStack, backend: str, incoming: bool) -> Any:
    client = backends.new_client(backend, "sideman-probe", incoming=incoming)
    stack.callback(client.delete)
    return client


def _sound() -> str:
    from sideman.audio.device import open_output
    from sideman.audio.instruments import Instruments, soundfont_path

    stream = open_output()
    rate_hz = round(stream.samplerate)
    stream.close()
    Instruments(rate_hz).tone(0, 60)
    return f"the sound device opens at {rate_hz} Hz, and {soundfont_path().name} plays"


def _grooves() -> str:
    from sideman.presets.grooves import load_grooves

    return f"{len(load_grooves())} load"


def _chords() -> str:
    from sideman.bridge.advisor import Advisor

    Advisor().warm_up()
    return "the models load and answer"


def _style() -> str:
    from sideman.models.style import style_names

    return f"the model loads, and knows {', '.join(style_names())}"


def _marks() -> str:
    from sideman.models.rating import rate
    from sideman.music.performance import Performance
    from sideman.songs.example import example_piece

    rate(Performance.of(example_piece()))
    return "the model loads and answers"
