"""Words for the screen. Nothing here or in the rest of the studio is ever read as markup."""

from collections.abc import Iterable
from pathlib import Path

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from sideman.text import printable


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style) if style else Content(printable(text))


def stacked(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)


def clipped(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def dotted(parts: Iterable[str | None]) -> str:
    return " · ".join(filter(None, parts))


def gauge(share: float, width: int = 5) -> str:
    filled = round(share * width)
    return "■" * filled + "·" * (width - filled)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def here() -> Path:
    """The current folder, or the user's own if that has been deleted or unplugged."""
    try:
        return Path.cwd()
    except OSError:
        return Path.home()


def short_path(path: Path) -> str:
    """From the current folder or the user's own, where the path lies under either."""
    if path.is_relative_to(here()):
        return str(path.relative_to(here()))
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
