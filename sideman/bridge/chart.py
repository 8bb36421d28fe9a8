"""Chords that are known ahead, and the bars that the band counts."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from sideman.music.chords import Chord
from sideman.music.keys import Key
from sideman.music.meter import Bar, MeterMap
from sideman.music.sections import Section
from sideman.music.voicing import Voicing
from sideman.presets.cues import SLIVER


def bar_at(meters: MeterMap, position: float) -> Bar:
    """The first metre also reaches back before 0, for the count-in."""
    changes = meters.changes
    index = max(1, bisect_right(changes, position + SLIVER, key=lambda change: change[0]))
    since, meter = changes[index - 1]
    start = since + meter.length * math.floor((position + SLIVER - since) / meter.length)
    until = changes[index][0] if index < len(changes) else math.inf
    return Bar(start, min(start + meter.length, until), meter)


@dataclass(frozen=True)
class VoicedChart:
    """A song or a loop, voiced and ready to play. It repeats when it ends."""

    voicings: tuple[Voicing, ...]
    end: float
    meters: MeterMap = field(default_factory=MeterMap)
    sections: tuple[Section, ...] = ()
    key: Key | None = None
    title: str = ""
    style: str | None = None

    @cached_property
    def bars(self) -> list[Bar]:
        return self.meters.bars(self.end)

    def lap_start(self, position: float) -> float:
        """Where the time through the chart that holds `position` began."""
        length = self.bars[-1].end
        return length * math.floor((position + SLIVER) / length)

    def index_at(self, position: float) -> int:
        """Of the bar."""
        within = position - self.lap_start(position) + SLIVER
        return max(0, bisect_right(self.bars, within, key=lambda bar: bar.start) - 1)

    def bar_at(self, position: float) -> Bar:
        if position < -SLIVER:
            return bar_at(MeterMap.constant(self.meters.main(self.end)), position)
        start, end, meter = self.bars[self.index_at(position)]
        lap = self.lap_start(position)
        return Bar(lap + start, lap + end, meter)

    def chord_at(self, position: float) -> Chord | None:
        within = position - self.lap_start(position) + SLIVER
        index = bisect_right(self.voicings, within, key=lambda voicing: voicing.start) - 1
        sounds = index >= 0 and within < self.voicings[index].end
        return self.voicings[index].chord if sounds else None

    def next_change(self, position: float) -> float:
        """Where a chord next begins or ends."""
        lap = self.lap_start(position)
        within = position - lap + SLIVER
        index = bisect_right(self.voicings, within, key=lambda voicing: voicing.end)
        if index == len(self.voicings):
            return lap + self.bars[-1].end
        start, end = self.voicings[index][:2]
        return lap + (start if start > within else end)
