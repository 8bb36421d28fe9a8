"""The engine wired to the world. One thread runs it; all the others only queue things for it."""

import gc
import math
import queue
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from os import getpid
from pathlib import Path
from typing import Any

from sideman.bridge import endpoint, midi
from sideman.bridge import events as ev
from sideman.bridge.backends import choose_backend
from sideman.bridge.chart_reader import read_apart
from sideman.bridge.crew import Crew
from sideman.bridge.engine import Engine
from sideman.bridge.ports import Arrival, NoPorts, Ports
from sideman.bridge.requests import Requests
from sideman.bridge.server import Server
from sideman.bridge.settings import Settings, load_settings, parse_changes, save_rig
from sideman.bridge.state import current_key, describe_engine
from sideman.errors import SidemanError
from sideman.presets.grooves import choose_groove, load_grooves
from sideman.takes.library import Library
from sideman.takes.recorder import Recorder

_CHORES_S = 0.25
_PUBLISH_S = 1 / 30
_KEPT_NOTICES = 10
_NOTICE_S = 60.0
# How long the port callback may have to wait for a busy thread to hand over the interpreter.
_SWITCH_S = 0.0001


def serve(
    options: Mapping[str, Any],
    *,
    chart: Path | None = None,
    backend: str | None = None,
    say: Callable[[str], None] = print,
) -> None:
    """Runs until stopped, on the main thread. `options` are settings, as typed or as JSON."""
    with ExitStack() as last, ExitStack() as stack:
        listener, token = stack.enter_context(endpoint.listen())
        notices: list[str] = []
        settings = load_settings(options, notices.append)
        backend = backend if backend == "none" else choose_backend(backend)
        reading = read_apart(chart) if chart else None
        if reading:
            settings = replace(settings, **parse_changes({**reading[1], **options}))
        daemon = Daemon(settings, backend, say, stack)
        # Clients learn that we have gone only when another daemon could start.
        last.callback(daemon.server.close)
        for notice in notices:
            daemon.notice(notice)
        if reading:
            daemon.handle(ev.Load(reading[0]))
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
            if number := getattr(signal, name, None):
                signal.signal(number, lambda *_: daemon.post(daemon.stop))
        _favour_timing()
        daemon.server.start(listener, token)
        try:
            daemon.run()
        except SidemanError as error:
            daemon.server.publish("ending", str(error))
            raise


def _favour_timing() -> None:
    sys.setswitchinterval(_SWITCH_S)
    # A full collection of all that has been imported would take several milliseconds.
    gc.freeze()
    if sys.platform == "win32":
        import ctypes

        # Windows otherwise wakes a waiting thread only every 15.6 ms.
        ctypes.windll.winmm.timeBeginPeriod(1)


class Daemon:
    """Any thread may call `post`. `stack` is given whatever must be closed afterwards."""

    def __init__(
        self, settings: Settings, backend: str, say: Callable[[str], None], stack: ExitStack
    ) -> None:
        self.grooves = load_grooves()
        self.engine = Engine(settings, self.grooves)
        self._inbox: queue.SimpleQueue[Arrival | Callable[[], None]] = queue.SimpleQueue()
        self._say = say
        self._running, self._announced = True, False
        self._activity = Counter(dict.fromkeys(("in", "clock", "thru", "band"), 0))
        self._notices: deque[str] = deque(maxlen=_KEPT_NOTICES)
        self._notice_until_s = -math.inf
        self._published: dict[str, Any] = {}
        self._rig: dict[str, Any] | None = None
        # Printing and saving can block, so they are done on the side.
        self._errands = stack.enter_context(ThreadPoolExecutor(1, "errands"))
        requests = Requests(self)
        self.server = Server(requests.answer, requests.leave)
        self.crew = Crew(lambda answer: self.post(partial(self.handle, answer)))
        stack.callback(self.crew.close)
        self._recorder = Recorder(
            Library(),
            on_take=lambda take: self.server.publish("take", take._asdict()),
            on_trouble=lambda line: self.post(partial(self.notice, line, math.inf)),
        )
        stack.callback(self._recorder.close)
        self.ports = NoPorts() if backend == "none" else Ports(backend, self._inbox.put)
        stack.callback(self._leave_the_stage)
        self._follow_settings()

    def post(self, job: Callable[[], None]) -> None:
        self._inbox.put(job)

    def stop(self) -> None:
        self._running = False

    def run(self) -> None:
        chores_s, publish_s, changed = 0.0, 0.0, False
        while self._running:
            now, due_s = time.perf_counter(), self.engine.next_deadline()
            wake_s = min(due_s, chores_s, publish_s if changed else chores_s)
            try:
                self._take(self._inbox.get(timeout=max(0, wake_s - now)))
                changed = True
            except queue.Empty:
                # Only with nothing waiting: a tick in the queue may change what is due.
                if time.perf_counter() >= due_s:
                    self.handle(ev.Wake())
                    changed = True
            if now >= chores_s:
                self._do_chores(now)
                chores_s, changed = now + _CHORES_S, True
            if changed and now >= publish_s:
                publish_s, changed = now + _PUBLISH_S, False
                if self.server.has_subscribers and (state := self.state()) != self._published:
                    self._published = state
                    self.server.publish("state", state)

    def handle(self, event: ev.Event, now: float | None = None) -> None:
        now = time.perf_counter() if now is None else now
        for effect in self.engine.handle(event, now):
            self._perform(effect, now)

    def configure(self, changes: Mapping[str, Any]) -> None:
        """`changes` come from `parse_changes`."""
        new = replace(self.engine.settings, **changes)
        choose_groove(new.groove, new.meter, new.tempo, None, self.grooves)
        if forgotten := {*self.engine.settings.bindings.values()} - {*new.bindings.values()}:
            self.notice(f"What was learnt for {', '.join(sorted(forgotten))} is forgotten.")
        self.handle(ev.Configure(new))
        self._follow_settings()

    def state(self) -> dict[str, Any]:
        crew, synth, now = self.crew, self.crew.synth, time.perf_counter()
        return {
            "ready": crew.models.ready,
            "pid": getpid(),
            "model_pid": crew.models.pid,
            **describe_engine(self.engine, now),
            "recording": self._recorder.recording,
            "backend": self.ports.backend,
            "links": [
                {"role": wish.role, "name": wish.part, "port": link and link.port}
                for wish, link in self.ports.links.items()
            ],
            "activity": dict(self._activity),
            "synth": synth and {"ready": synth.ready, "trouble": crew.sound_trouble},
            "notices": list(self._notices),
            "notice": self._notices[-1] if now < self._notice_until_s else None,
        }

    def _take(self, item: Arrival | Callable[[], None]) -> None:
        if callable(item):
            item()
            return
        message, at_s, forwarded = bytes(item[0]), *item[1:]
        self._activity["in" if message[0] <= midi.SYSEX else "clock"] += 1
        if forwarded:
            self._activity["thru"] += 1
            if self.crew.synth:
                self.crew.sound(ev.Send("thru", message))
        self.handle(ev.Heard(message, forwarded, time.perf_counter() - at_s), at_s)

    def _perform(self, effect: ev.Effect, now: float) -> None:
        match effect:
            case ev.Send(port, message):
                self.ports.send(port, message)
                self._activity[port] += 1
                self.crew.sound(effect)
            case ev.Played(message):
                self._recorder.played(message, now)
            case ev.Echoed(at_s, message):
                self._recorder.echoed(message, at_s)
            case ev.Predict() | ev.HarmonizeLoop() | ev.TagStyle():
                self.crew.ask(effect)
            case ev.Moved(rolling):
                self._recorder.transport(now, rolling=rolling)
            case ev.BarBegan(at_s, bpm, meter):
                self._recorder.bar(at_s, bpm, meter)
            case ev.ChordChanged(_, at_s, chord):
                self._recorder.chord(at_s, chord, current_key(self.engine))
            case ev.Programs(messages):
                self.crew.choose_programs(messages)
                for message in messages if self.engine.settings.programs else ():
                    self.ports.send("band", message)
            case ev.Gate(open):
                self.ports.gate_open = open
            case ev.Notice(text):
                self.notice(text)
            case ev.Configure():
                self._follow_settings()

    def _follow_settings(self) -> None:
        settings = self.engine.settings
        if (rig := settings.rig()) != self._rig:
            self._rig = rig
            self._errands.submit(self._save, rig)
            self.crew.choose_sound(settings.sound)
            self.post(self._scan)

    def _save(self, rig: dict[str, Any]) -> None:
        try:
            save_rig(rig)
        except SidemanError as error:
            self.post(partial(self.notice, f"The settings won't be remembered: {error}"))

    def _scan(self) -> None:
        notices, lost_input = self.ports.scan(self.engine.settings)
        if lost_input:
            self.handle(ev.Unplugged())
        for notice in notices:
            self.notice(notice)

    def _do_chores(self, now: float) -> None:
        self._scan()
        for notice in self.crew.check(now):
            self.notice(notice)
        if self.crew.models.ready and not self._announced:
            self._announced = True
            self._errands.submit(self._say, f"Ready. {self.ports.summary}")
            for hint in self._hints():
                self._errands.submit(self._say, hint)

    def _hints(self) -> Iterator[str]:
        settings = self.engine.settings
        if self.ports.sources and not settings.inputs:
            found = ", ".join(self.ports.sources[:4])
            yield f"To play straight from a keyboard: `sideman control inputs NAME` ({found})."
        if settings.mode == "chart" and not self.engine.conductor.chart:
            yield "No song is loaded yet: `sideman control load SONG`."

    def notice(self, text: str, lasts_s: float = _NOTICE_S) -> None:
        self._notice_until_s = time.perf_counter() + lasts_s
        self._notices.append(text)
        self.server.publish("notice", text)
        self._errands.submit(self._say, text)

    def _leave_the_stage(self) -> None:
        """Also after a crash, as far as the engine can still say what is sounding."""
        self.ports.deafen()
        try:
            with suppress(queue.Empty):
                while True:
                    if not callable(item := self._inbox.get_nowait()):
                        self._take(item)
        finally:
            self.handle(ev.Act("stop"))
            self.ports.close()
