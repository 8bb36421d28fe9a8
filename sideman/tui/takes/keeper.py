"""Reading and changing the library in a lane, so that a large one never holds up a key."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.takes.library import Library, Listing, Problem
from sideman.takes.take import Take
from sideman.tui.lane import Lane, Said
from sideman.tui.text import short_path


@dataclass
class Listed(Message):
    """`show` is the id of a take to go to."""

    listing: Listing
    show: str | None = None


@dataclass
class Kept(Message):
    take: Take


class Keeper:
    def __init__(self, view: MessagePump) -> None:
        self.library = Library()
        self._view, self._lane = view, Lane(view, "library")
        self._reviews, self._finished = Lane(view, "reviews"), False
        self._listed_ns: int | None = -1

    def refresh(self) -> None:
        """Lists the takes, unless nothing in their folder has changed."""

        def job() -> None:
            if self._changed_ns() != self._listed_ns:
                self._list()

        self._lane.run(job)

    def _changed_ns(self) -> int | None:
        return self.library.folder.stat().st_mtime_ns if self.library.folder.exists() else None

    def _list(self, show: str | None = None) -> None:
        self._listed_ns = self._changed_ns()
        listing = self.library.listing()
        self._view.post_message(Listed(listing, show))
        if not all(take.reviewed for take in listing.takes):
            self._reviews.run_latest(self._review)

    def _review(self) -> None:
        from sideman.takes.practice import review_pending

        for result in review_pending(self.library):
            if self._finished:
                break
            if not isinstance(result, Problem):
                self._view.post_message(Kept(result))

    def _then_list(self, change: Callable[[], Take]) -> None:
        self._lane.run(lambda: self._list(change().id))

    def change(self, take: Take, **fields: Any) -> None:
        self._lane.run(lambda: Kept(self.library.change(take, **fields)))

    def delete(self, take: Take) -> None:
        self._lane.run(lambda: self.library.delete(take))

    def restore(self, take: Take) -> None:
        def restored() -> Take:
            self.library.restore(take)
            return take

        self._then_list(restored)

    def set_reference(self, take: Take, source: Path | Take | None) -> None:
        def referred() -> Take:
            from sideman.takes.practice import set_reference

            set_reference(self.library, take, source)
            return take

        self._then_list(referred)

    def bring_in(self, path: Path) -> None:
        def imported() -> Take:
            from sideman.takes.exchange import import_take

            self._view.post_message(Said(f"Reading {path.name}…"))
            return import_take(self.library, path)

        self._then_list(imported)

    def export(self, take: Take, path: Path) -> None:
        def job() -> Said:
            from sideman.takes.exchange import export_take

            return Said(
                f"Wrote {short_path(export_take(self.library, take, path, overwrite=True))}"
            )

        self._lane.run(job)

    def finish(self) -> None:
        """Takes that still wait for their review will be there next time."""
        self._finished = True
        self._lane.finish()
