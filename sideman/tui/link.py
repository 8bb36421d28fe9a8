"""The studio's line to the daemon: it starts one, listens to it, and finds it again."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.bridge import endpoint
from sideman.bridge.client import Client, NotRunning, start_daemon
from sideman.errors import SidemanError, complaint
from sideman.takes.take import Take
from sideman.tui.lane import Lane, Said

State = dict[str, Any]

_RETRY_S = 0.5
# A daemon that crashes sooner than this after a restart would only crash again.
_STEADY_S = 10.0


@dataclass
class Changed(Message):
    """The link's `state`, `choices` or `trouble` is new."""


@dataclass
class TakeFiled(Message):
    take: Take


class Link:
    """`state` is None while there is no daemon: one is `starting`, or `trouble` says why not.

    `no_midi` is why the daemon that we started has no ports.
    """

    def __init__(self, app: MessagePump) -> None:
        self.state: State | None = None
        self.choices: dict[str, Any] = {}
        self.starting = True
        self.trouble = self.no_midi = ""
        self._app = app
        self._lane, self._urgent = Lane(app, "requests"), Lane(app, "panic")
        self._watcher = threading.Thread(target=self._watch, name="watcher", daemon=True)
        self._wake = threading.Event()
        self._closed = False
        self._ending = ""
        self._events: Client | None = None
        self._requests: Client | None = None
        self._stand_in_pid: int | None = None
        # What a daemon that takes over from another must be told.
        self._settings: dict[str, Any] = {}
        self._chart: Path | None = None

    @property
    def outlives_us(self) -> bool:
        """A daemon with no ports hears only us, and would be in the way of one with ports."""
        return self.state is not None and self.state["pid"] != self._stand_in_pid

    def open(self) -> None:
        self._watcher.start()

    def running(self) -> State:
        """The state, or else a refusal that says why there is none."""
        if not (state := self.state):
            raise self._absence()
        return state

    def _absence(self) -> SidemanError:
        if self.starting or self._requests:
            return SidemanError("the band is still starting")
        return SidemanError("the band is not running; Ctrl+R starts it")

    def ask(self, request: Callable[[Client], object], done: str = "") -> None:
        """Requests are sent in order, and a refusal is shown to the user."""
        if not (client := self._requests):
            raise self._absence()

        def job() -> Said | None:
            request(client)
            return Said(done) if done else None

        self._lane.run(job)

    def set(self, **settings: Any) -> None:
        self.ask(lambda client: client.set(**settings))

    def load(self, chart: Path, done: str) -> None:
        def request(client: Client) -> None:
            client.load(chart)
            self._chart = chart

        self.ask(request, done)

    def panic(self) -> None:
        """On a connection of its own: a chart that is loading may hold ours for a minute."""

        def job() -> Said:
            with Client() as client:
                client.act("panic")
            return Said("Every note and pedal is released.")

        self.running()
        self._urgent.run(job)

    def look_for_ports(self) -> None:
        def request(client: Client) -> None:
            with suppress(NotRunning):
                if (choices := client.choices()) != self.choices:
                    self.choices = choices
                    self._app.post_message(Changed())

        if self._requests:
            self.ask(request)

    def restart(self) -> None:
        if self._requests:
            self.ask(Client.stop)
        self.starting = True
        self._wake.set()
        self._app.post_message(Changed())

    def close(self, *, stop: bool = False) -> bool:
        """Returns whether a daemon is left running."""
        self._lane.finish()
        self._closed = True
        self._wake.set()
        if client := self._events:
            client.close()
        if self._watcher.is_alive():
            self._watcher.join()
        try:
            with Client() as client:
                if stop or client.status()["pid"] == self._stand_in_pid:
                    client.stop()
                    return False
        except SidemanError as error:
            return not isinstance(error, NotRunning)
        return True

    def _watch(self) -> None:
        restarted_s = -_STEADY_S
        while not self._closed:
            self._wake.clear()
            starting, self._ending = self.starting, ""
            try:
                with self._start() if starting else Client() as client:
                    self._listen(client)
            except (SidemanError, OSError) as error:
                if self.state is None and (starting or not isinstance(error, NotRunning)):
                    self.trouble, self.starting = complaint(error), False
                elif self.state is not None and not self._closed:
                    self._settings = self.state["settings"]
                    self.trouble = self._ending or "the band was stopped"
                    if endpoint.left_behind():
                        self.trouble = "the band stopped unexpectedly"
                        self.starting = time.monotonic() > restarted_s + _STEADY_S
                        restarted_s = time.monotonic()
                    if not self._wake.is_set():
                        then = "starting it again" if self.starting else "Ctrl+R starts it again"
                        said = self._ending or f"{self.trouble}; {then}"
                        self._app.post_message(Said(said, trouble=True))
            self.state = None
            self._app.post_message(Changed())
            self._wake.wait(_RETRY_S)

    def _start(self) -> Client:
        try:
            return start_daemon()
        except SidemanError as error:
            # If the cause was not MIDI, this fails too, and says why.
            client = start_daemon("--backend", "none")
            status = client.status()
            if status["backend"] == "none":
                self.no_midi, self._stand_in_pid = str(error), status["pid"]
            return client

    def _listen(self, events: Client) -> None:
        self._events = events
        try:
            with Client() as requests:
                if self.starting and self._settings:
                    self._carry_on(requests)
                self.choices, self._requests = requests.choices(), requests
                self.starting, self.trouble = False, ""
                for event in () if self._closed else events.events():
                    self._hear(event)
        finally:
            self._events = self._requests = None

    def _carry_on(self, client: Client) -> None:
        try:
            if self._chart:
                client.load(self._chart)
            client.set(**self._settings)
        except SidemanError as error:
            self._app.post_message(Said(str(error), trouble=True))

    def _hear(self, event: dict[str, Any]) -> None:
        if event["event"] == "state":
            self.state = event["state"]
            self._app.post_message(Changed())
        elif event["event"] == "notice":
            self._app.post_message(Said(event["notice"]))
        elif event["event"] == "ending":
            self._ending = event["ending"]
        elif event["event"] == "take":
            known = {name: event["take"][name] for name in Take._fields if name in event["take"]}
            self._app.post_message(TakeFiled(Take(**known)))
