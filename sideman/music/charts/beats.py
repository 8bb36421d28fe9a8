"""How the chords of a bar share its beats."""

from collections.abc import Sequence
from itertools import pairwise

from sideman.errors import SidemanError
from sideman.music.charts.chart import MOST_SLOTS
from sideman.music.charts.signs import Sign
from sideman.music.meter import Meter

# (share of the bar gone by, the chord or `?` that begins there)
Slots = tuple[tuple[float, Sign], ...]


def share_bar(signs: Sequence[Sign], meter: Meter, held: Sign | None) -> Slots:
    """Chords share a bar equally, unless slashes or dots count out its beats.

    `held` is the chord that was sounding, which a bar that opens with a slash carries on.
    """
    beats = meter.numerator
    signs = [sign for sign in signs if sign.kind != "dash" or sign.text in "-–—_"] or signs
    if not _fits(len(signs), beats):
        signs = [sign for sign in signs if sign.kind != "dash"] or signs
    if len(signs) > MOST_SLOTS:
        raise SidemanError(f"a bar is over the limit of {MOST_SLOTS} chords and beats")
    if signs[0].kind not in ("chord", "unknown"):
        signs = [held or Sign("chord", "N.C."), *signs[1:]]
    starts = [index for index, sign in enumerate(signs) if sign.kind in ("chord", "unknown")]
    chords = [signs[index] for index in starts]
    slots, strokes = len(signs), len(signs) - len(starts)
    if strokes == beats and all(b - a > 1 for a, b in pairwise([*starts, slots])):
        # `C /// G /`: a slash for every beat, and the symbols take no time of their own.
        starts, slots = [start - index for index, start in enumerate(starts)], beats
    elif strokes and slots < beats and not _fits(slots, beats):
        slots = beats
    return tuple((start / slots, chord) for start, chord in zip(starts, chords, strict=True))


def bars_without_lines(signs: Sequence[Sign], meter: Meter) -> list[list[Sign]]:
    """Each chord lasts a bar, unless slashes count out whole bars: `C / / / G / D /`."""
    counted = [sign for sign in signs if sign.kind != "dash"]
    slashes = "".join("/" if sign.text == "/" else "c" for sign in counted)
    beats = meter.numerator
    separators = "//" not in slashes and not slashes.endswith("/")
    a_bar_each = set(slashes.split("c")[1:]) == {"/" * beats}
    if not separators and not a_bar_each and len(counted) % beats == 0:
        return [counted[at : at + beats] for at in range(0, len(counted), beats)]
    return [[sign] for sign in counted if sign.kind != "beat"]


def _fits(slots: int, beats: int) -> bool:
    return slots % beats == 0 or beats % slots == 0
