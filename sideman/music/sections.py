"""A song's sections, and the names that people give them in markers and headings."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# In order of precedence: "pre-chorus" must be tried before "chorus".
_SPELLINGS = {
    "prechorus": r"pre\W*(?:chorus|refrain|hook)|pre$|build(?:\W*up)?$|bメロ",
    "postchorus": r"post\W*chorus",
    "chorus": r"chorus|refrain|refr[aã]o|hook|estribillo|coro|ritornello|ch$|サビ|副歌",
    "verse": r"verse|verso|vers|couplet|strophe|strofa|estrofa|vs?$|aメロ|主歌",
    "bridge": r"bridge|middle(?:\W*eight|$)|puente|pont",
    "intro": r"intro(?:duction)?",
    "outro": r"outro|ending|coda",
    "solo": r"solo",
    "interlude": r"interlude|instrumental|break(?:down)?",
}
_LONGEST_NAME = 200


class Section(NamedTuple):
    start: float
    end: float
    name: str


class Marker(NamedTuple):
    start: float
    text: str


def section_name(text: str) -> str | None:
    """`verse` for `Verse 1`, `[VERSE]` or `2nd verse`; None if the text names no known section."""
    words = re.sub(r"[\W\d]+$", "", text[:_LONGEST_NAME].casefold().replace("_", " "))
    for name, spellings in _SPELLINGS.items():
        if re.search(rf"(?<![^\W\d])(?:{spellings})(?![^\W\d])", words):
            return name
    return None


def sections_from(markers: Iterable[Marker], end: float) -> tuple[Section, ...]:
    """The sections that the markers name, covering 0 to `end`; none if they name none."""
    names = {
        marker.start: name
        for marker in markers
        if marker.start < end and (name := section_name(marker.text))
    }
    if not names:
        return ()
    names.setdefault(0.0, "intro")
    starts = sorted(names)
    return tuple(
        Section(start, stop, names[start])
        for start, stop in zip(starts, [*starts[1:], end], strict=True)
    )
