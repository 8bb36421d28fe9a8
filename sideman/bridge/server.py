"""Serving clients on threads of their own, so that none of them can hold up the music."""

import hmac
import json
import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sideman.bridge import endpoint
from sideman.bridge.midi import Held
from sideman.errors import SidemanError, describe

_MOST_CLIENTS = 64
_MOST_UNSENT_LINES = 256
# After each request, so that a client that floods us leaves the interpreter to the music.
_BREATH_S = 0.001
_BREATH_S_A_BYTE = 2e-7


class Connection:
    """`held` is what this client has played and not yet released."""

    def __init__(self, link: socket.socket) -> None:
        self.subscribed = False
        self.held = Held()
        self._link = link
        self._unsent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="client writer", daemon=True)
        self._writer.start()

    def lines(self) -> Iterator[bytes]:
        """One that is over the limit is cut short just past it."""
        with self._link.makefile("rb") as stream:
            while line := stream.readline(endpoint.MAX_MESSAGE_BYTES + 1):
                yield line

    def send(self, line: bytes) -> None:
        """Never blocks. A client that has fallen too far behind is cut off."""
        if self._unsent.qsize() < _MOST_UNSENT_LINES:
            self._unsent.put(line)
        else:
            self._cut()

    def close(self) -> None:
        self._unsent.put(None)
        self._writer.join(0.5)
        self._cut()
        self._link.close()

    def _cut(self) -> None:
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_RDWR)

    def _write(self) -> None:
        with suppress(OSError):
            for line in iter(self._unsent.get, None):
                self._link.sendall(line)


class Server:
    """`answer` and `on_leave` are called on the client's thread; any thread may `publish`."""

    def __init__(
        self,
        answer: Callable[[Connection, dict[str, Any]], dict[str, Any]],
        on_leave: Callable[[Connection], None],
    ) -> None:
        self._answer, self._on_leave = answer, on_leave
        self._connections: list[Connection] = []
        self._token: str | None = None

    @property
    def has_subscribers(self) -> bool:
        return any(connection.subscribed for connection in self._connections.copy())

    def start(self, listener: socket.socket, token: str | None) -> None:
        self._token = token
        threading.Thread(target=self._accept, args=(listener,), name="server", daemon=True).start()

    def publish(self, event: str, content: Any) -> None:
        line = endpoint.encode({"event": event, event: content})
        for connection in self._connections.copy():
            if connection.subscribed:
                connection.send(line)

    def close(self) -> None:
        for connection in self._connections.copy():
            connection.close()

    def _accept(self, listener: socket.socket) -> None:
        while listener.fileno() != -1:
            time.sleep(_BREATH_S)
            try:
                connection = Connection(listener.accept()[0])
            except OSError:
                continue
            if len(self._connections) >= _MOST_CLIENTS:
                connection.send(endpoint.encode({"error": f"over {_MOST_CLIENTS} clients at once"}))
                connection.close()
                continue
            self._connections.append(connection)
            threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: Connection) -> None:
        try:
            with suppress(OSError):
                for line in connection.lines():
                    connection.send(endpoint.encode(self._reply(connection, line)))
                    if len(line) > endpoint.MAX_MESSAGE_BYTES:
                        break
                    time.sleep(_BREATH_S + _BREATH_S_A_BYTE * len(line))
        finally:
            connection.close()
            self._connections.remove(connection)
            self._on_leave(connection)

    def _reply(self, connection: Connection, line: bytes) -> dict[str, Any]:
        label = {}
        try:
            request = _decode(line)
            if isinstance(request.get("id"), int | str):
                label["id"] = request["id"]
            offered = ascii(request.get("token"))
            if self._token and not hmac.compare_digest(offered, ascii(self._token)):
                raise SidemanError("the token is missing or wrong")
            if request.get("v") != endpoint.VERSION:
                raise SidemanError(f'this daemon speaks protocol "v": {endpoint.VERSION}')
            return {**label, "ok": self._answer(connection, request)}
        except (SidemanError, OSError) as error:
            return {**label, "error": describe(error)[:2000]}


def _decode(line: bytes) -> dict[str, Any]:
    if len(line) > endpoint.MAX_MESSAGE_BYTES:
        raise SidemanError("the message is over the limit of 4 MB")
    with suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(line), dict):
            return request
    raise SidemanError("each line must be one JSON object")
