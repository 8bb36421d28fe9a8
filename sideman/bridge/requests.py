"""What each request of the protocol does. docs/protocol.md describes them.

These run on a client's thread, where slow work is done, and hand the rest to the daemon's.
"""

import math
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.bridge.chart_reader import Reading, read_apart
from sideman.bridge.crew import PATIENCE_S
from sideman.bridge.server import Connection
from sideman.bridge.settings import MODES, OPTIONS, parse_changes
from sideman.errors import SidemanError
from sideman.presets.controllers import BUTTONS, KNOBS, controller_files, known_control
from sideman.presets.grooves import AUTO, load_grooves

if TYPE_CHECKING:
    from sideman.bridge.daemon import Daemon

Fields = dict[str, Any]
Value = TypeVar("Value")
_KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list"}


def _field(request: Fields, name: str, kind: type[Value]) -> Value:
    if not isinstance(value := request.get(name), kind):
        raise SidemanError(f'"{name}" must be {_KINDS[kind]}')
    return value


class Requests:
    def __init__(self, daemon: "Daemon") -> None:
        self._daemon = daemon
        self._learner: Connection | None = None
        self._handlers: dict[str, Callable[[Connection, Fields], Fields]] = {
            "status": lambda *_: self._call(daemon.state),
            "subscribe": self._subscribe,
            "choices": self._choices,
            "set": self._set,
            "act": self._act,
            "learn": self._learn,
            "load": self._load,
            "midi": self._midi,
            "stop": self._stop,
        }

    def answer(self, client: Connection, request: Fields) -> Fields:
        if (do := _field(request, "do", str)) not in self._handlers:
            raise SidemanError(
                f"there is no request {do!r}; there are: {', '.join(self._handlers)}"
            )
        return self._handlers[do](client, request)

    def leave(self, client: Connection) -> None:
        for message in client.held.release(math.inf):
            self._play(message)
        self._daemon.post(lambda: self._give_up_learning(client))

    def _give_up_learning(self, client: Connection) -> None:
        if client is self._learner:
            self._daemon.handle(ev.Learn(None))

    def _call(self, job: Callable[[], Value]) -> Value:
        """Runs `job` on the daemon's thread, and waits for what it returns or refuses."""
        future: Future[Value] = Future()

        def run() -> None:
            try:
                future.set_result(job())
            except SidemanError as error:
                future.set_exception(error)

        self._daemon.post(run)
        return future.result()

    def _state_after(self, job: Callable[[], None]) -> Fields:
        self._call(job)
        return self._call(self._daemon.state)

    def _play(self, message: bytes) -> None:
        self._call(lambda: self._daemon.handle(ev.Heard(message, forwarded=False)))

    def _subscribe(self, client: Connection, _: Fields) -> Fields:
        def subscribe() -> Fields:
            client.subscribed = True
            return self._daemon.state()

        return self._call(subscribe)

    def _choices(self, *_: object) -> Fields:
        daemon = self._daemon
        return {
            "modes": MODES,
            "grooves": {name: groove.description for name, groove in daemon.grooves.copy().items()},
            "buttons": BUTTONS,
            "knobs": KNOBS,
            "settings": OPTIONS,
            "controllers": list(controller_files()),
            "sources": daemon.ports.sources,
            "destinations": daemon.ports.destinations,
        }

    def _set(self, _: Connection, request: Fields) -> Fields:
        changes = self._parsed(_field(request, "settings", dict))
        return self._state_after(lambda: self._daemon.configure(changes))

    def _parsed(self, settings: Fields) -> Fields:
        changes = parse_changes(settings)
        if changes.get("groove", AUTO) not in (AUTO, *self._daemon.grooves):
            # The user may have written it since we started.
            grooves = load_grooves()
            self._call(lambda: self._daemon.grooves.update(grooves))
        return changes

    def _act(self, _: Connection, request: Fields) -> Fields:
        if (control := known_control(request.get("control"))) in KNOBS:
            raise SidemanError(f"{control} needs a value")
        return self._state_after(lambda: self._daemon.handle(ev.Act(control)))

    def _learn(self, client: Connection, request: Fields) -> Fields:
        control = None if request.get("control") is None else known_control(request["control"])

        def learn() -> None:
            self._learner = client if request.get("while_connected") else None
            self._daemon.handle(ev.Learn(control))

        return self._state_after(learn)

    def _load(self, _: Connection, request: Fields) -> Fields:
        path = _field(request, "path", str)
        if "\0" in path or not Path(path).is_absolute():
            raise SidemanError('"path" must be absolute')
        chart, settings = self._read_quickly(Path(path)) or read_apart(Path(path))
        changes = self._parsed(settings)

        def load() -> None:
            self._daemon.configure({**changes, "mode": self._daemon.engine.settings.mode})
            self._daemon.handle(ev.Load(chart))
            self._daemon.configure(changes)

        return self._state_after(load)

    def _read_quickly(self, path: Path) -> Reading | None:
        reading: Future[Reading | None] = Future()
        if self._call(lambda: self._daemon.crew.models.ask(path, reading.set_result)):
            with suppress(TimeoutError):
                return reading.result(PATIENCE_S)
        return None

    def _midi(self, client: Connection, request: Fields) -> Fields:
        numbers = _field(request, "message", list)
        are_bytes = all(isinstance(number, int) and 0 <= number < 256 for number in numbers[:4])
        message = bytes(numbers[:4]) if are_bytes else b""
        if not midi.is_understood(message) or message[0] >= midi.SYSEX:
            raise SidemanError('"message" must be one channel message, such as [144, 60, 90]')
        client.held.hear(message, 0)
        self._play(message)
        return {}

    def _stop(self, *_: object) -> Fields:
        self._daemon.post(self._daemon.stop)
        return {}
