"""Takes of one passage side by side: how it is going, and which was best."""

from collections.abc import Iterable
from typing import NamedTuple

from sideman.takes.take import Take


class Passage(NamedTuple):
    """`takes` are oldest first."""

    id: str
    takes: list[Take]

    @property
    def best(self) -> Take | None:
        """The take with the highest overall mark, if any has one."""
        marked = [take for take in self.takes if take.overall is not None]
        return max(reversed(marked), key=lambda take: take.overall or 0, default=None)

    @property
    def name(self) -> str:
        """The first name that the user gave to any of its takes."""
        return next((take.name for take in self.takes if take.name), "")

    def before(self, take: Take) -> Take | None:
        ids = [other.id for other in self.takes]
        return self.takes[index - 1] if (index := ids.index(take.id)) else None


def passages(takes: Iterable[Take]) -> dict[str, Passage]:
    """By id, from takes that are oldest first. A take not yet reviewed is a passage by itself."""
    found: dict[str, Passage] = {}
    for take in takes:
        key = take.passage or take.id
        found.setdefault(key, Passage(key, [])).takes.append(take)
    return found


def passage_of(take: Take, takes: Iterable[Take]) -> Passage:
    return passages(takes)[take.passage or take.id]
