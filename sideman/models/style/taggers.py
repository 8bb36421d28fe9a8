"""The shipped models, joined by the styles that the user has taught."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from sideman.errors import SidemanError
from sideman.models.style.model import StyleModel
from sideman.storage import home

Medium = Literal["notes", "audio"]
MEDIA: tuple[Medium, ...] = ("notes", "audio")
WEIGHTS = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Tagger:
    """The user's model is asked first. What it calls OTHER is left to the shipped one."""

    shipped: StyleModel
    taught: StyleModel | None = None

    @property
    def styles(self) -> tuple[str, ...]:
        own = self.taught.styles[:-1] if self.taught else ()
        return tuple(dict.fromkeys(self.shipped.styles[:-1] + own))

    def probabilities(self, frames: np.ndarray) -> np.ndarray:
        """One for each of `styles`, then that of none of them."""
        shipped = self.shipped.probabilities(frames)
        if self.taught is None:
            return shipped
        taught = self.taught.probabilities(frames)
        joined = np.zeros(len(self.styles) + 1)
        joined[[*range(len(shipped) - 1), -1]] = taught[-1] * shipped
        joined[[self.styles.index(style) for style in self.taught.styles[:-1]]] += taught[:-1]
        return joined


def load_tagger(medium: Medium = "notes") -> Tagger:
    shipped = _read(WEIGHTS / f"{medium}.npz")
    path = taught_path(medium)
    if not path.exists():
        return Tagger(shipped)
    try:
        return Tagger(shipped, _read(path, path.stat().st_mtime_ns))
    except SidemanError as error:
        raise SidemanError(f"{error}; run sideman style --learn again, or --forget") from error


def style_names() -> tuple[str, ...]:
    """The styles that a take or a MIDI file can be given."""
    return load_tagger().styles


def taught_path(medium: Medium) -> Path:
    return home() / "styles" / f"{medium}.npz"


def forget() -> bool:
    """Removes the taught styles, and says whether there were any."""
    paths = [path for path in map(taught_path, MEDIA) if path.exists()]
    for path in paths:
        path.unlink()
    return bool(paths)


@lru_cache(maxsize=4)
def _read(path: Path, modified_ns: int = 0) -> StyleModel:
    """`modified_ns` is part of the cache's key, so that a running band hears of new styles."""
    return StyleModel.read(path)
