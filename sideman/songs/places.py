"""Places in a song as people name them: `5`, `5-8`, `5.3`, `chorus`, `verse 2`, `all`."""

import re
from collections.abc import Iterable

from sideman.errors import SidemanError
from sideman.music.charts.headings import name_for
from sideman.songs.song import Song

_BAR = r"([0-9]{1,6})(?:[.:]([0-9]{1,2}))?"


def stretch(song: Song, place: str) -> tuple[float, float]:
    """The start and end of a place. `5.3` is from beat 3 of bar 5 to the end of that bar."""
    if place.strip().casefold() == "all":
        return 0.0, song.end
    if not (match := re.fullmatch(rf"\s*{_BAR}(?:\s*[-–]\s*{_BAR})?\s*", place)):
        return song.sections[section_index(song, place)][:2]
    start, _ = _beats(song, match[1], match[2])
    _, end = _beats(song, match[3], match[4]) if match[3] else _beats(song, match[1], None)
    if end <= start:
        raise SidemanError(f"{place!r} ends before it begins")
    return start, end


def bar_indexes(song: Song, places: Iterable[str]) -> list[int]:
    """The bars that any of the places touches. Commas also divide places: `1-4,7`."""
    stretches = [stretch(song, place) for text in places for place in text.split(",")]
    return sorted({bar for start, end in stretches for bar in song.bars_between(start, end)})


def section_index(song: Song, place: str) -> int:
    """Of `chorus` (the first), `chorus 2` or `chorus2`."""
    place = place.strip()
    words = place.rstrip("0123456789")
    number = place[len(words) :][:6]
    # A name may end in a digit of its own, as `part a2` does.
    for name, turn in ((place.casefold(), 1), (name_for(words), int(number or 1))):
        found = [index for index, section in enumerate(song.sections) if section.name == name]
        if 1 <= turn <= len(found):
            return found[turn - 1]
    raise SidemanError(
        f"there is no section {place!r}; there are: {', '.join(song.section_labels)}"
    )


def _beats(song: Song, bar: str, beat: str | None) -> tuple[float, float]:
    """The start and end of a bar, or of one beat of it."""
    if not 1 <= int(bar) <= len(song.bars):
        raise SidemanError(f"there is no bar {bar}; the song has {len(song.bars)}")
    start, end, meter = song.bars[int(bar) - 1]
    if beat is None:
        return start, end
    length = 4 / meter.denominator
    if not start <= (at := start + (int(beat) - 1) * length) < end:
        raise SidemanError(f"there is no beat {beat} in bar {bar}")
    return at, min(at + length, end)
