"""Locks between processes, which the system drops when their holder dies."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _wait_for(file: BinaryIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)

    def claim(file: BinaryIO) -> None:
        """Windows won't rename a file that is open, which is claim enough."""

    def is_claimed(path: Path) -> bool:
        try:
            path.rename(path)
        except PermissionError:
            return True
        return False

else:
    import fcntl

    def _wait_for(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX)

    def claim(file: BinaryIO) -> None:
        """Marks the file as being written until it is closed."""
        _wait_for(file)

    def is_claimed(path: Path) -> bool:
        with path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One holder at a time for this folder. Not re-entrant."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("ab") as file:
        _wait_for(file)
        yield
