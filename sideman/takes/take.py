"""What is known about a take without opening its MIDI file: the content of its JSON sidecar."""

import json
import os
from datetime import datetime
from typing import NamedTuple, get_args

from sideman.errors import SidemanError

FORMAT = 1


class Take(NamedTuple):
    """`bpm` is None for free playing. `style` is the tagger's and `own_style` the user's.
    `passage` is the id of the first take of the same music, and `sketch` finds such takes.
    `accuracy` is the share of right notes against `reference`, a file in the library."""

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

    @property
    def tag(self) -> str | None:
        return self.own_style or self.style

    @property
    def when(self) -> datetime:
        return datetime.fromisoformat(self.played_at).astimezone()

    def matches(self, query: str) -> bool:
        """Whether every word of the query is in the name, style, reference, date or id."""
        fields = (self.name, self.tag, self.reference, self.played_at[:10], self.id)
        text = " ".join(filter(None, fields)).casefold()
        return all(word in text for word in query.casefold().split())


_TYPES = {
    name: {*(kinds := get_args(kind) or (kind,)), *([int] if float in kinds else [])}
    for name, kind in Take.__annotations__.items()
}


def new_id(played_at: datetime) -> str:
    """People type the last four characters."""
    return f"{played_at:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}"


def sidecar_bytes(take: Take) -> bytes:
    fields = {"format": FORMAT, **take._asdict()}
    del fields["id"]
    return json.dumps(fields).encode() + b"\n"


def parse_sidecar(take_id: str, content: bytes) -> Take:
    try:
        fields = json.loads(content)
        if fields.pop("format") > FORMAT:
            raise SidemanError("the take was saved by a newer sideman; upgrade")
        if all(type(value) in _TYPES[name] for name, value in fields.items()):
            datetime.fromisoformat(fields["played_at"])
            return Take(take_id, **fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise SidemanError("the take's JSON file is damaged; `sideman takes repair` rebuilds it")
