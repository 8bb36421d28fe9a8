"""What is known about a take without opening its MIDI file: the content of its JSON sidecar."""

import json
import os
import zlib
from datetime import datetime
from typing import NamedTuple

from sideman.errors import SidemanError

FORMAT = 1
# Fewer characters than this don't pick out an id or a date.
SHORTEST_CODE = 4


class NewerTakeError(SidemanError):
    """The sidecar is not damaged, and must not be rebuilt."""


class Take(NamedTuple):
    """`bpm` is None for free playing. `style` is the tagger's and `own_style` the user's.
    `passage` is the id of the first take of the same music, and `sketch` finds such takes.
    `accuracy` is the share of right notes against `reference`, a file in the library.
    `doubts` is None unless the take was heard in a recording: see `doubts.pack_doubts`.
    An imported take was `played_at` its file's date, which may be long before `imported_at`."""

    id: str
    played_at: str
    notes: int
    length_s: float
    bpm: float | None = None
    recovered: bool = False
    name: str = ""
    starred: bool = False
    own_style: str | None = None
    reviewed: bool = False
    style: str | None = None
    overall: float | None = None
    rhythm: float | None = None
    expressiveness: float | None = None
    accuracy: float | None = None
    reference: str | None = None
    passage: str | None = None
    sketch: str = ""
    grade: str | None = None
    doubts: str | None = None
    imported_at: str | None = None

    @property
    def tag(self) -> str | None:
        return self.own_style or self.style

    @property
    def short_id(self) -> str:
        return self.id[-6:]

    @property
    def title(self) -> str:
        return self.name or f"Take {self.short_id}"

    @property
    def file_stem(self) -> str:
        """The name and id, with nothing that a file system would mind."""
        title = "".join(char if char.isalnum() else "-" for char in self.name[:40]).strip("-")
        return f"{title}-{self.short_id}" if title else self.id

    @property
    def when(self) -> datetime:
        return datetime.fromisoformat(self.played_at)

    @property
    def arrived(self) -> datetime:
        return datetime.fromisoformat(self.imported_at or self.played_at)

    def matches(self, query: str) -> bool:
        """Whether every word of the query is in the name, style, reference, date or id.
        A short word, such as `02`, would be in most dates and ids, so is not sought there."""
        if not query:
            return True
        # A reference is filed under its title, or a take's id, and then a hash.
        title = (self.reference or "").rpartition("-")[0]
        words = f"{self.name} {self.tag or ''} {title * (not title[:8].isdigit())}".casefold()
        codes = f"{self.reference or ''} {self.played_at[:10]} {self.id}".casefold()
        return all(
            word in words or (len(word) >= SHORTEST_CODE and word in codes)
            for word in query.casefold().split()
        )


_STORED = Take._fields[1:]
_DEFAULTS = [Take._field_defaults.get(name) for name in _STORED]
# JSON may hold a whole number where a float is meant.
_TYPES = [kind | int if issubclass(float, kind) else kind for kind in Take.__annotations__.values()]


def new_id(played_at: datetime, content: bytes | None = None) -> str:
    """People type the last six characters. The same `content` and time give the same id."""
    stamp = f"{played_at:%Y%m%d-%H%M%S}"
    return f"{stamp}-{zlib.crc32(stamp.encode() + (content or os.urandom(8))) >> 8:06x}"


def sidecar_bytes(take: Take) -> bytes:
    fields = {"format": FORMAT, **take._asdict()}
    del fields["id"]
    return json.dumps(fields).encode() + b"\n"


def parse_sidecar(take_id: str, content: bytes) -> Take:
    try:
        fields = json.loads(content)
        if fields.pop("format") > FORMAT:
            raise NewerTakeError("the take was saved by a newer sideman; upgrade")
        take = Take._make((take_id, *map(fields.get, _STORED, _DEFAULTS)))
        typed = all(map(isinstance, take, _TYPES))
        if typed and take.when.tzinfo and take.arrived.tzinfo and _in_range(take):
            return take
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise SidemanError("the take's JSON file is damaged; `sideman takes repair` rebuilds it")


def _in_range(take: Take) -> bool:
    """JSON's numbers may be of any size, and Python's reader also takes NaN."""
    return (
        0 <= take.notes < 1e9
        and 0 <= take.length_s < 1e9
        and 0 <= (take.bpm or 0) < 1e9
        and 0 <= (take.accuracy or 0) <= 1
        and 1 <= (take.overall or 1) <= 5
        and 1 <= (take.rhythm or 1) <= 5
        and 1 <= (take.expressiveness or 1) <= 5
    )
