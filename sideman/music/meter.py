"""Time signatures, and the bars and felt beats that they lay out."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sideman.errors import SidemanError

MAX_BARS = 4000
_SLIVER = 1e-3


class Meter(NamedTuple):
    numerator: int = 4
    denominator: int = 4

    @classmethod
    def parse(cls, text: str) -> "Meter":
        match = re.fullmatch(r"\s*([1-9][0-9]?)\s*/\s*(1|2|4|8|16|32)\s*", text)
        if not match:
            raise SidemanError(f"{text!r} is not a metre; write one like 4/4 or 6/8")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @property
    def length(self) -> float:
        """Quarter notes in a bar."""
        return 4 * self.numerator / self.denominator

    @property
    def is_compound(self) -> bool:
        return self.denominator >= 8 and self.numerator % 3 == 0

    @property
    def pulses(self) -> tuple[float, ...]:
        """Where the felt beats start in a bar: quarters in 4/4 and 2/2, 2+2+3 eighths in 7/8."""
        step = 12 / self.denominator if self.is_compound else 1.0
        return tuple(step * index for index in range(max(1, int(self.length / step))))


class Bar(NamedTuple):
    start: float
    end: float
    meter: Meter

    @property
    def pulses(self) -> list[float]:
        return [at for pulse in self.meter.pulses if (at := self.start + pulse) < self.end]


@dataclass(frozen=True)
class MeterMap:
    """(start, metre) pairs in order, the first at 0.

    Each change begins a bar. A pickup is a first bar in a shorter metre, as notation programs
    write it to MIDI.
    """

    changes: tuple[tuple[float, Meter], ...] = ((0.0, Meter()),)

    @classmethod
    def constant(cls, meter: Meter) -> "MeterMap":
        return cls(((0.0, meter),))

    @classmethod
    def from_events(cls, events: Iterable[tuple[float, Meter]]) -> "MeterMap":
        """From (start, metre) in any order of start; the last one given for a start wins."""
        changes: list[tuple[float, Meter]] = []
        for start, meter in sorted({0.0: Meter(), **dict(events)}.items()):
            if not changes or changes[-1][1] != meter or (start - changes[-1][0]) % meter.length:
                changes.append((start, meter))
        return cls(tuple(changes))

    def bars(self, end: float) -> list[Bar]:
        """The whole bars from 0 that reach `end`; at least one."""
        bars: list[Bar] = []
        stops = [start for start, _ in self.changes[1:]] + [math.inf]
        for (start, meter), stop in zip(self.changes, stops, strict=True):
            while start < stop - _SLIVER and (start < end - _SLIVER or not bars):
                if len(bars) == MAX_BARS:
                    raise SidemanError(f"the music is over the limit of {MAX_BARS:,} bars")
                bars.append(Bar(start, min(start + meter.length, stop), meter))
                start += meter.length
        return bars

    def main(self, end: float) -> Meter:
        """The metre that holds for longest before `end`."""
        held: dict[Meter, float] = {}
        stops = [start for start, _ in self.changes[1:]] + [math.inf]
        for (start, meter), stop in zip(self.changes, stops, strict=True):
            held[meter] = held.get(meter, 0) + max(0, min(stop, end) - start)
        return max(held, key=held.__getitem__)
