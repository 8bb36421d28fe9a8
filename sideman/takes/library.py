"""The takes on disk: a MIDI file and a JSON sidecar each, in one folder.

Any process may read at any time. Changes are atomic, and made one at a time under a lock.
Listing loads nothing heavy, numpy included.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sideman.errors import SidemanError, describe
from sideman.storage import home, write_atomically
from sideman.takes import journal
from sideman.takes.locks import locked
from sideman.takes.take import SHORTEST_CODE, Take, parse_sidecar, sidecar_bytes

if TYPE_CHECKING:
    from sideman.music.piece import Piece


class Problem(NamedTuple):
    path: Path
    cause: str


class Listing(NamedTuple):
    """The takes, oldest first, and the files that could not be read."""

    takes: list[Take]
    problems: list[Problem]


class Library:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home() / "takes"
        self.journal_folder = self.folder / "journals"
        self.reference_folder = self.folder / "references"

    @property
    def trash(self) -> "Library":
        return Library(self.folder / "trash")

    def midi_path(self, take: Take) -> Path:
        return Path(self.midi_name(take))

    def midi_name(self, take: Take) -> str:
        return f"{self.folder}{os.sep}{take.id}.mid"

    def sidecar_path(self, take_id: str) -> Path:
        return self.folder / f"{take_id}.json"

    def journals(self) -> list[Path]:
        return sorted(self.journal_folder.glob(f"*{journal.SUFFIX}"))

    def listing(self) -> Listing:
        """Every take, those in journals that a crash left behind among them."""
        problems: list[Problem] = []
        if self.journals():
            from sideman.takes.filing import file_journals

            problems += file_journals(self)
        # pathlib would double the time for ten thousand takes.
        names = set(os.listdir(self.folder)) if self.folder.exists() else set()  # noqa: PTH208
        takes = []
        for name in sorted(names):
            take_id, _, suffix = name.rpartition(".")
            try:
                if name.startswith("."):
                    continue
                if suffix == "json" and f"{take_id}.mid" not in names:
                    raise SidemanError("the take's MIDI file is missing")
                if suffix == "mid" and not self._is_being_added(take_id, names):
                    takes.append(self.get(take_id))
            except (SidemanError, OSError) as error:
                problems.append(Problem(self.folder / name, describe(error)))
        takes.sort(key=lambda take: (take.when, take.name))
        return Listing(takes, problems)

    def _is_being_added(self, take_id: str, names: set[str]) -> bool:
        waiting = f"{take_id}{journal.SUFFIX}"
        return f"{take_id}.json" not in names and (self.journal_folder / waiting).exists()

    def get(self, take_id: str) -> Take:
        try:
            with open(f"{self.folder}/{take_id}.json", "rb", buffering=0) as file:  # noqa: PTH123
                return parse_sidecar(take_id, file.read())
        except FileNotFoundError:
            raise SidemanError(
                "the take's JSON file is missing; `sideman takes repair` rebuilds it"
            ) from None

    def find(self, *words: str) -> list[Take]:
        takes = self.listing().takes
        return [named(word, takes) for word in words]

    def piece(self, take: Take) -> "Piece":
        from dataclasses import replace

        from sideman.music.reading import read_piece

        return replace(read_piece(self.midi_path(take)), recorded=take.doubts is not None)

    def add(self, take: Take, midi: bytes) -> None:
        """Does nothing if the take is here already, so that filing twice is harmless."""
        with locked(self.folder):
            if not self.sidecar_path(take.id).exists():
                write_atomically(self.midi_path(take), midi)
                write_atomically(self.sidecar_path(take.id), sidecar_bytes(take))

    def change(self, take: Take, **fields: Any) -> Take:
        """Sets these fields, such as `name` or `starred`, and keeps what others have set since."""
        with locked(self.folder):
            changed = self.get(take.id)._replace(**fields)
            write_atomically(self.sidecar_path(take.id), sidecar_bytes(changed))
        return changed

    def delete(self, take: Take) -> None:
        self._move(take, self, self.trash)
        os.utime(self.trash.sidecar_path(take.id))

    def find_deleted(self, *words: str) -> list[Take]:
        """Here `last` is the last to be deleted."""
        trash = self.trash
        takes = trash.listing().takes
        by_time = sorted(takes, key=lambda take: trash.sidecar_path(take.id).stat().st_mtime_ns)
        return [named(word, by_time[-1:] if word == "last" else takes) for word in words]

    def restore(self, take: Take) -> None:
        self._move(take, self.trash, self)

    def empty_trash(self) -> int:
        trash = self.trash
        takes = trash.listing().takes
        with locked(self.folder):
            for take in takes:
                trash.midi_path(take).unlink()
                trash.sidecar_path(take.id).unlink()
        return len(takes)

    def _move(self, take: Take, source: "Library", target: "Library") -> None:
        with locked(self.folder):
            target.folder.mkdir(exist_ok=True)
            source.midi_path(take).replace(target.midi_path(take))
            source.sidecar_path(take.id).replace(target.sidecar_path(take.id))


def named(word: str, takes: Sequence[Take]) -> Take:
    """By its id, its name or the end of its id. `last` is the last to be played or imported."""
    if word == "last":
        if not takes:
            raise SidemanError("there are no takes here yet")
        return max(reversed(takes), key=lambda take: take.arrived)
    found = [take for take in takes if take.id == word]
    found = found or [take for take in takes if word and take.name.casefold() == word.casefold()]
    if not found and len(word) >= SHORTEST_CODE:
        found = [take for take in takes if take.id.endswith(word)]
    if not found:
        raise SidemanError(f"there is no take {word!r}")
    if len(found) > 1:
        ids = ", ".join(take.id for take in found[-3:])
        raise SidemanError(f"{word!r} could be any of {len(found)} takes; give an id, as in {ids}")
    return found[0]
