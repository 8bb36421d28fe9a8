"""Talking to the daemon. docs/protocol.md describes every request and event.

This module imports nothing heavy, so that `sideman status` answers at once.
"""

import json
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from sideman.bridge import endpoint
from sideman.bridge.endpoint import NotRunning
from sideman.errors import SidemanError

__all__ = ["Client", "NotRunning", "start_daemon"]

_LOADING_S = 90.0


class Client:
    """One connection, which any thread may use. Raises NotRunning if there is no daemon."""

    def __init__(self, timeout_s: float = 10.0) -> None:
        self._timeout_s = timeout_s
        self._link, self._token = endpoint.connect(timeout_s)
        self._lines = self._link.makefile("rb")
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Also ends `events` on another thread."""
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_RDWR)
        self._lines.close()
        self._link.close()

    def status(self) -> dict[str, Any]:
        return self.request("status")

    def choices(self) -> dict[str, Any]:
        """The modes, grooves, controls, presets and ports that there are."""
        return self.request("choices")

    def set(self, **settings: Any) -> dict[str, Any]:
        """Changes all of the settings or none of them, and returns the new state."""
        return self.request("set", settings=settings)

    def act(self, control: str) -> dict[str, Any]:
        return self.request("act", control=control)

    def learn(self, control: str | None, *, while_connected: bool = False) -> dict[str, Any]:
        """Puts `control` on the next pedal, pad or knob that moves. None gives up waiting."""
        return self.request("learn", control=control, while_connected=while_connected)

    def load(self, path: Path | str) -> dict[str, Any]:
        """Has the band play a song document, typed chart, MIDI or MusicXML file in chart mode."""
        return self.request("load", _LOADING_S, path=str(Path(path).absolute()))

    def send_midi(self, message: Sequence[int]) -> None:
        """As if played on the keyboard. What is left held is released when this client goes."""
        self.request("midi", message=list(message))

    def stop(self) -> None:
        """Ends the daemon, and returns once it has let go of everything."""
        self.request("stop")
        with suppress(NotRunning):
            self._read()

    def events(self) -> Iterator[dict[str, Any]]:
        """Turns this connection into a stream of events, a state first.

        It ends by raising NotRunning, when the daemon goes or the client is closed.
        """
        yield {"event": "state", "state": self.request("subscribe")}
        with suppress(OSError):
            self._link.settimeout(None)
        while True:
            yield self._read()

    def request(self, do: str, timeout_s: float | None = None, /, **fields: Any) -> dict[str, Any]:
        token = {"token": self._token} if self._token else {}
        with self._turn:
            try:
                self._link.settimeout(timeout_s or self._timeout_s)
                self._link.sendall(endpoint.encode({"do": do, **fields, **token}))
            except OSError as error:
                raise NotRunning("the band has stopped") from error
            while "event" in (reply := self._read()):
                pass
        if "error" in reply:
            raise SidemanError(reply["error"])
        return reply["ok"]

    def _read(self) -> dict[str, Any]:
        try:
            message = json.loads(self._lines.readline(endpoint.MAX_MESSAGE_BYTES))
        except TimeoutError as error:
            raise SidemanError("the band is not answering") from error
        except (OSError, ValueError) as error:
            raise NotRunning("the band has stopped") from error
        if message.get("v") != endpoint.VERSION:
            raise SidemanError("the running band is another version of sideman; restart it")
        return message


def start_daemon(*options: str, timeout_s: float = 30.0) -> Client:
    """Connects, having first run `sideman serve OPTIONS` in the background if none is running.

    The daemon outlives the caller. What it prints goes to serve.log in sideman's folder.
    """
    from sideman.bridge.processes import launch

    with suppress(NotRunning):
        return Client()
    log = endpoint.folder().with_name("serve.log")
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        daemon = launch("sideman", "serve", *options, stdout=output, stderr=output)
    deadline_s = time.monotonic() + timeout_s
    while time.monotonic() < deadline_s:
        ended = daemon.poll() is not None
        with suppress(NotRunning):
            client = Client()
            try:
                client.status()
            except SidemanError:
                client.close()
                raise
            return client
        if ended:
            said = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise SidemanError(said.removeprefix("sideman: ") or "the band could not start")
        time.sleep(0.05)
    raise SidemanError(f"the band did not start within {timeout_s:g} seconds; see {log}")
