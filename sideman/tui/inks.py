"""The two themes. Drawings and the style sheet take their colours from the same table."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

DARK, LIGHT = "sideman-dark", "sideman-light"

# Each ink in the dark theme and in the light one.
_INKS = {
    "back": ("#14161c", "#fbf8f1"),
    "stripe": ("#191c23", "#f4f0e6"),
    "panel": ("#232833", "#e9e3d5"),
    "shade": ("#303a4d", "#f3dfb6"),
    "faint": ("#3f4757", "#c4bdad"),
    "dim": ("#8f99ab", "#6a675f"),
    "text": ("#dde2ea", "#26292f"),
    "accent": ("#f4b860", "#a35200"),
    "cool": ("#72c7d1", "#0f6875"),
    "soft": ("#3f8892", "#5ba6b0"),
    "good": ("#93d182", "#2c7326"),
    "warn": ("#c9a2f5", "#7440b8"),
    "bad": ("#ff7b86", "#c0262d"),
    "ivory": ("#c9ced6", "#ffffff"),
    "ebony": ("#0b0c10", "#2b2d33"),
}


def _colour(ink: str, theme: str) -> str:
    return _INKS[ink][theme == LIGHT]


@cache
def style(theme: str, ink: str, paper: str) -> Style:
    """`ink` is a name from the table, and may be followed by ` bold`."""
    name, _, weight = ink.partition(" ")
    return Style(color=_colour(name, theme), bgcolor=_colour(paper, theme), bold=bool(weight))


def theme(name: str) -> Theme:
    inks = {ink: _colour(ink, name) for ink in _INKS}
    return Theme(
        name=name,
        dark=name == DARK,
        primary=inks["accent"],
        secondary=inks["cool"],
        accent=inks["accent"],
        success=inks["good"],
        warning=inks["warn"],
        error=inks["bad"],
        foreground=inks["text"],
        background=inks["back"],
        surface=inks["stripe"],
        panel=inks["panel"],
        variables={
            **{ink: inks[ink] for ink in ("shade", "faint", "dim")},
            "block-cursor-background": inks["shade"],
            "block-cursor-foreground": inks["text"],
            "input-selection-background": inks["shade"],
            "scrollbar": inks["faint"],
            "scrollbar-background": inks["back"],
        },
    )
