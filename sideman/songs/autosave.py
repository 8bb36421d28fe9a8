"""The song file that work is saved to as it goes, without ever replacing other work."""

from pathlib import Path

from sideman.songs import document
from sideman.songs.history import History
from sideman.storage import home, unused

Stamp = tuple[int, int, int]


def songs_folder() -> Path:
    """For songs that did not come from a file of the user's."""
    return home() / "songs"


class SongFile:
    """With `ours`, the file that is at `path` now may be replaced: it is the one being opened."""

    def __init__(self, path: Path, *, ours: bool = False) -> None:
        self.path = path.absolute()
        self._stamp = self._stamp_now() if ours else None

    def save(self, history: History) -> Path:
        """To `path`; or if something else has written there, to a numbered name from now on."""
        if self._stamp_now() not in (None, self._stamp):
            (self.path,) = unused(self.path)
        if self.path.parent == songs_folder():
            self.path.parent.mkdir(parents=True, exist_ok=True)
        document.save(history, self.path)
        self._stamp = self._stamp_now()
        return self.path

    def _stamp_now(self) -> Stamp | None:
        if not self.path.exists():
            return None
        facts = self.path.stat()
        return facts.st_ino, facts.st_size, facts.st_mtime_ns
