"""Undo and redo."""

from dataclasses import dataclass
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.songs.song import Song

MOST_STEPS = 100


class Step(NamedTuple):
    """An edit in words, and the song on its other side."""

    label: str
    song: Song


@dataclass(frozen=True)
class History:
    """`past` and `future` both end with the nearest step.

    `edits` only ever grows, so that to undo and regenerate gives something new.
    """

    song: Song
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()
    edits: int = 0

    @property
    def next_seed(self) -> int:
        return self.song.seed + self.edits + 1

    def after(self, label: str, song: Song) -> "History":
        """With `song` as the result of an edit. One that changed nothing is no step to undo."""
        if song == self.song:
            return History(song, self.past, self.future, self.edits + 1)
        return History(song, (*self.past, Step(label, self.song))[-MOST_STEPS:], (), self.edits + 1)

    def undo(self) -> "History":
        if not self.past:
            raise SidemanError("there is nothing to undo")
        label, song = self.past[-1]
        return History(song, self.past[:-1], (*self.future, Step(label, self.song)), self.edits)

    def redo(self) -> "History":
        if not self.future:
            raise SidemanError("there is nothing to redo")
        label, song = self.future[-1]
        return History(song, (*self.past, Step(label, self.song)), self.future[:-1], self.edits)
