"""A groove's step notation, and fitting it to a bar in any metre.

In `"X-.x o.x. | X--- ...."` a word is a felt beat, shared equally among its signs, and `|` is a
bar line. `-` holds the last note and `.` rests. Positions are in quarter notes.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.music.meter import Bar, Meter

HOLD, REST = "-", "."
STRAIGHT, SHUFFLE = 0.5, 2 / 3
MAX_STEPS = 8

Beats = tuple[str, ...]
Pattern = tuple[Beats, ...]


class Stroke(NamedTuple):
    """`phase` is how far through its beat the stroke is written, from 0 to 1."""

    start: float
    end: float
    sign: str
    phase: float = 0.0


def parse_pattern(text: str, signs: str, beats: int | None) -> Pattern:
    """Bars of `beats` words each, or of any number if it is None."""
    allowed = signs + HOLD + REST
    if unknown := [sign for sign in text if sign not in allowed + "|" and not sign.isspace()]:
        raise SidemanError(f"{unknown[0]!r} is not a sign here; use {' '.join(allowed)}")
    pattern = tuple(tuple(bar.split()) for bar in text.strip().strip("|").split("|"))
    for number, bar in enumerate(pattern, 1):
        if not bar or len(bar) != (beats or len(bar)):
            raise SidemanError(
                f"bar {number} has {len(bar)} beats, not {beats or 'one or more'}; "
                "put a space between beats"
            )
        if bar[0].startswith(HOLD):
            raise SidemanError(f"bar {number} starts with {HOLD!r}, but has no note to hold")
        if max(map(len, bar)) > MAX_STEPS:
            raise SidemanError(f"bar {number} has a beat of more than {MAX_STEPS} steps")
    return pattern


def fitted(beats: Beats, count: int) -> Beats:
    """`count` beats in the same manner: five as three and two, a waltz in four with a third pah."""
    if count == len(beats) + 1 and len(beats) < 4:
        return (*beats, beats[-1])
    groups = math.ceil(count / len(beats))
    size, longer = divmod(count, groups)
    return tuple(beat for group in range(groups) for beat in beats[: size + (group < longer)])


def strokes_in(bar: Bar, beats: Beats, swing: float = STRAIGHT) -> list[Stroke]:
    """Lays out one word on each pulse of the bar's metre, as far as the bar goes."""
    line, next_line, meter = bar
    return [
        Stroke(at, min(next_line, round(line + end, 9)), sign, phase)
        for start, end, sign, phase in _laid_out(meter, beats, swing)
        if (at := round(line + start, 9)) < next_line
    ]


@lru_cache(maxsize=1024)
def _laid_out(meter: Meter, beats: Beats, swing: float) -> tuple[Stroke, ...]:
    edges = [*meter.pulses, meter.length]
    strokes: list[Stroke] = []
    sounding = False
    for word, begin, finish in zip(beats, edges, edges[1:], strict=False):
        length = finish - begin
        # Halves and quarters of a dotted beat must land on its thirds and sixths.
        dotted = math.frexp(length)[0] == 0.75
        lilt = STRAIGHT if len(word) % 3 == 0 else SHUFFLE if dotted else swing
        for step, sign in enumerate(word):
            phase = step / len(word)
            end = begin + length * _swung((step + 1) / len(word), lilt)
            if sign != HOLD:
                sounding = sign != REST
                if sounding:
                    strokes.append(Stroke(begin + length * _swung(phase, lilt), end, sign, phase))
            elif sounding:
                strokes[-1] = strokes[-1]._replace(end=end)
    return tuple(strokes)


def _swung(phase: float, lilt: float) -> float:
    """The first half of the beat takes `lilt` of its length."""
    return 2 * phase * lilt if phase <= 0.5 else lilt + (2 * phase - 1) * (1 - lilt)
