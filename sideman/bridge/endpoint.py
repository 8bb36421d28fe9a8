"""Where the daemon listens: a Unix socket in a private folder, or loopback with a token."""

import errno
import json
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sideman.errors import SidemanError
from sideman.storage import MEGABYTE, home, write_atomically

VERSION = 1
MAX_MESSAGE_BYTES = 4 * MEGABYTE
# CPython has no Unix sockets on Windows.
LOOPBACK = sys.platform == "win32"
# `sun_path` holds 104 bytes on macOS and 108 on Linux.
_LONGEST_SOCKET_PATH = 100


class NotRunning(SidemanError):
    """There is no daemon to talk to, or it has gone."""


class AlreadyRunning(SidemanError):
    pass


def folder() -> Path:
    return home() / "run"


def left_behind() -> bool:
    """With no daemon running, whether the last one crashed: a clean one takes its address away."""
    return _address().exists()


def _address() -> Path:
    return folder() / ("address" if LOOPBACK else "socket")


def encode(fields: dict) -> bytes:
    return json.dumps({"v": VERSION, **fields}).encode() + b"\n"


def connect(timeout_s: float) -> tuple[socket.socket, str | None]:
    """A connection, and the token that each request must carry if there is one."""
    link = socket.socket(socket.AF_INET if LOOPBACK else socket.AF_UNIX)
    link.settimeout(timeout_s)
    try:
        if LOOPBACK:
            address = json.loads(_address().read_bytes())
            link.connect(("127.0.0.1", address["port"]))
            return link, address["token"]
        with _short(_address()) as path:
            link.connect(path)
    except OSError as error:
        link.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            raise NotRunning("the band is not running; start it with `sideman serve`") from error
        raise SidemanError(f"can't reach the band: {error.strerror or error}") from error
    return link, None


@contextmanager
def listen() -> Iterator[tuple[socket.socket, str | None]]:
    """The one listening socket of this home, and its token. Clears up after a crashed daemon."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder().chmod(0o700)
    place = _address()
    family = socket.AF_INET if LOOPBACK else socket.AF_UNIX
    with (folder() / "lock").open("ab") as lock, socket.socket(family) as listener:
        _claim(lock)
        place.unlink(missing_ok=True)
        token = os.urandom(16).hex() if LOOPBACK else None
        if LOOPBACK:
            listener.bind(("127.0.0.1", 0))
            address = {"port": listener.getsockname()[1], "token": token}
            write_atomically(place, json.dumps(address).encode())
        else:
            with _short(place) as path:
                listener.bind(path)
        place.chmod(0o600)
        listener.listen()
        try:
            yield listener, token
        finally:
            place.unlink(missing_ok=True)


def _claim(lock: BinaryIO) -> None:
    """The system drops this lock when its holder dies, so it is never stale."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in (errno.EAGAIN, errno.EACCES):
            raise
        raise AlreadyRunning(
            "the band is already running; `sideman status` shows it and `sideman stop` ends it"
        ) from error


@contextmanager
def _short(path: Path) -> Iterator[str]:
    """A name for `path` that fits in a socket address, through a passing link if need be."""
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        yield str(path)
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as private:
        link = Path(private, "run")
        link.symlink_to(path.parent)
        yield str(link / path.name)
