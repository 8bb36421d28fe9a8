"""Reading and changing the library in a lane, so that a large one never holds up a key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.errors import SidemanError
from sideman.takes.library import Library, Listing
from sideman.takes.take import Take
from sideman.tui.lane import Lane, Progress, Said
from sideman.tui.text import short_path


@dataclass
class Listed(Message):
    listing: Listing


@dataclass
class Kept(Message):
    """As it now is on disk."""

    take: Take


@dataclass
class Added(Message):
    """Takes that are new to the list or need a new review, and the one to go to."""

    takes: list[Take]
    show: Take


@dataclass
class Deleted(Message):
    take: Take


class Keeper:
    """Listing ten thousand takes is slow, so each change reports only the takes that it touched."""

    def __init__(self, view: MessagePump) -> None:
        self.library = Library()
        self._view, self._lane = view, Lane(view, "library")
        self._reviews = Lane(view, "reviews")
        self._reviewing: list[Take] | None = None
        self._listed_ns: int | None = -1

    def refresh(self) -> None:
        """Lists the takes, unless nothing in their folder has changed."""
        self._lane.run(lambda: self._list() if self._changed_ns() != self._listed_ns else None)

    def _changed_ns(self) -> int | None:
        return self.library.folder.stat().st_mtime_ns if self.library.folder.exists() else None

    def _list(self) -> Listed:
        self._listed_ns = self._changed_ns()
        return Listed(self.library.listing())

    def review(self, takes: list[Take]) -> None:
        """Those of all the library's `takes` that are waiting for it."""

        def job() -> None:
            from sideman.takes.practice import review_pending

            # A take that can't be read says why when it is chosen.
            for result in review_pending(self.library, takes):
                if isinstance(result, Take):
                    self._view.post_message(Kept(result))
                if self._reviewing is not takes:
                    break

        if not all(take.reviewed for take in takes):
            self._reviewing = takes
            self._reviews.run_latest(job)

    def _confirm(self, change: Callable[[], Message]) -> None:
        """The view shows a change at once. If it fails, the view needs the truth again."""

        def job() -> Message:
            try:
                return change()
            except (SidemanError, OSError):
                self._view.post_message(self._list())
                raise

        self._lane.run(job)

    def change(self, take: Take, **fields: Any) -> None:
        self._confirm(lambda: Kept(self.library.change(take, **fields)))

    def delete(self, take: Take) -> None:
        def job() -> Deleted:
            self.library.delete(take)
            return Deleted(take)

        self._confirm(job)

    def restore(self, take: Take) -> None:
        def job() -> Added:
            self.library.restore(take)
            return Added([self.library.get(take.id)], take)

        self._lane.run(job)

    def set_reference(self, take: Take, source: Path | Take | None) -> None:
        def job() -> Added:
            from sideman.takes.practice import set_reference

            return Added(set_reference(self.library, take, source), take)

        self._lane.run(job)

    def bring_in(self, path: Path) -> None:
        self._lane.run_long(f"Listening to {path.name}", partial(self._import, path))

    def _import(self, path: Path, progress: Progress) -> Added:
        from sideman.takes.exchange import import_take

        take = import_take(self.library, path, progress=progress)
        return Added([take], take)

    def export(self, take: Take, path: Path) -> None:
        def job() -> Said:
            from sideman.takes.exchange import export_take

            written = export_take(self.library, take, path, overwrite=True)
            return Said(f"Wrote {short_path(written)}")

        self._lane.run(job)

    def give_up(self) -> None:
        """Stops listening to a recording."""
        self._lane.give_up()

    def finish(self) -> None:
        """Takes that still wait for their review will be there next time."""
        self._reviewing = None
        self.give_up()
        self._lane.finish()
