"""A band-mate between your MIDI keyboard and any DAW."""

from typing import TYPE_CHECKING, Any

from sideman.errors import SidemanError

if TYPE_CHECKING:
    from sideman.api import arrange, harmonize, read, score, tag, transcribe

__version__ = "0.2.0"
__all__ = ["SidemanError", "arrange", "harmonize", "read", "score", "tag", "transcribe"]


def __getattr__(name: str) -> Any:
    """The functions load on first use, so that `sideman status` needn't wait for numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'sideman' has no attribute {name!r}")
    from sideman import api

    return getattr(api, name)
