"""What the players are told before a bar: how to play, and where they are in the song."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import NamedTuple

from sideman.music.meter import Bar
from sideman.music.sections import Section
from sideman.music.voicing import Voicing
from sideman.presets.groove import Groove

# Two positions nearer than this, in quarter notes, are the same.
SLIVER = 1e-6


@dataclass(frozen=True)
class Band:
    """`intensity` runs from 0, sparse and soft, to 1, flat out."""

    groove: Groove
    intensity: float = 0.5
    drums: bool = True
    seed: int = 0


def dice(seed: int, purpose: str, at: float) -> Random:
    """Chance that depends on nothing else, so an edit to one bar leaves the others alone."""
    return Random(f"{seed} {purpose} {at:.4f}")


class Cue(NamedTuple):
    """`number` counts bars from the start of the section. `fill` leads into a new section, and
    `landing` opens one. The first chord of a `pushed` bar is struck an eighth early."""

    bar: Bar
    number: int = 0
    section: str | None = None
    fill: bool = False
    landing: bool = False
    ending: bool = False
    pickup: bool = False
    pushed: bool = False


def plan_cues(
    band: Band,
    bars: Sequence[Bar],
    sections: Sequence[Section],
    voicings: Sequence[Voicing],
    ending: bool = True,
) -> list[Cue]:
    """A cue for each bar of a known chart. Without `ending` the last bar is like any other."""
    starts = [section.start for section in sections]
    # A section that is marked on its upbeat belongs to the bar after.
    owners = [bisect_right(starts, (bar.start + bar.end) / 2 - SLIVER) for bar in bars]
    last_chord_end = voicings[-1].end if voicings else 0.0
    changes = {
        round(after.start, 6)
        for before, after in pairwise(voicings)
        if before.chord != after.chord
        and abs(before.end - after.start) < SLIVER
        and min(before.end - before.start, after.end - after.start) > 1
    }
    cues: list[Cue] = []
    for index, (bar, owner) in enumerate(zip(bars, owners, strict=True)):
        opens = index > 0 and owner != owners[index - 1]
        cue = Cue(
            bar,
            number=0 if not cues or opens or cues[-1].pickup else cues[-1].number + 1,
            section=sections[owner - 1].name if owner else None,
            fill=index + 1 < len(bars) and owners[index + 1] != owner,
            landing=opens,
            ending=ending and index > 0 and bar.start + SLIVER < last_chord_end <= bar.end + SLIVER,
            pickup=index == 0 and len(bars) > 1 and _length(bar) < _length(bars[1]),
        )
        # Pushes fall into every second bar, which keeps the start of a phrase square.
        if cue.number % 2 and not cue.ending and round(bar.start, 6) in changes:
            chance = 4 * band.groove.push * band.intensity
            lucky = dice(band.seed, "push", bar.start).random() < chance
            cue = cue._replace(pushed=lucky and _length(bars[index - 1]) >= 2)
        cues.append(cue)
    return cues


def _length(bar: Bar) -> float:
    return bar.end - bar.start
