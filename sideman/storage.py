"""Where sideman keeps things, and how it reads and writes a file safely."""

import os
import stat
from contextlib import suppress
from itertools import count
from pathlib import Path

from sideman.errors import SidemanError

MEGABYTE = 1 << 20


def home() -> Path:
    """The folder of settings, takes and the socket. It may not exist yet."""
    if chosen := os.environ.get("SIDEMAN_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("sideman", appauthor=False)


def first_bytes(path: Path) -> bytes:
    """Enough to tell what kind of file it is. None of a pipe's, which could not be read again."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(64)


def read_limited(path: Path, limit_mb: int, kind: str) -> bytes:
    """The whole file, unless it is empty or larger than the limit for this `kind` of file."""
    if stat.S_ISDIR(path.stat().st_mode):
        raise SidemanError(f"this is a folder, not a {kind}")
    with path.open("rb") as file:
        content = file.read(limit_mb * MEGABYTE + 1)
    if not content:
        raise SidemanError("the file is empty")
    if len(content) > limit_mb * MEGABYTE:
        raise SidemanError(f"the file is over the limit of {limit_mb} MB for a {kind}")
    return content


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, `path` holds either its old content or all of the new.

    A link stays a link, and a private file stays private.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            # Some file systems, such as a memory stick's, have no modes.
            with suppress(OSError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SidemanError(f"can't write {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()


def unused(*paths: Path) -> list[Path]:
    """The paths, all with the lowest number (none, -2, -3…) that leaves every file as it is."""
    for number in count(1):
        numbered = [path.with_stem(path.stem + f"-{number}" * (number > 1)) for path in paths]
        if not any(path.exists() or path.is_symlink() for path in numbered):
            break
    return numbered
