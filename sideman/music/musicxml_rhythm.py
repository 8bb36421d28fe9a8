"""Writing played rhythm down: a grid for each beat, and note values that show the beat."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sideman.music.meter import Bar
from sideman.music.notes import Note

# MusicXML's names for notes, and their lengths in quarter notes.
NOTE_TYPES = {
    name: Fraction(16, 2**halvings)
    for halvings, name in enumerate(
        ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
    )
}
# Steps in a quarter note or a dotted one, and how much error, in quarter notes, each must save
# before a reader would thank us for it. An exact fit needs no excuse.
_SIMPLE_GRIDS = {2: 0.0, 4: 0.07, 3: 0.09, 6: 0.22, 8: 0.26}
_DOTTED_GRIDS = {3: 0.0, 6: 0.07, 2: 0.15, 12: 0.26}
_EXACT, _EARLY = 0.004, 0.06
_LOST_NOTE = 1.0
# The longest silence that is taken for the way a note was played, and not for a rest.
_BREATH = 0.45


class Value(NamedTuple):
    """A written note or, with a `pitch` of None, a rest. A tie may `stop` and `start` at it."""

    start: Fraction
    length: Fraction
    pitch: int | None
    ties: tuple[str, ...]
    triplet: bool

    @property
    def printed(self) -> Fraction:
        """The length that its shape shows."""
        return self.length * 3 / 2 if self.triplet else self.length


class _Beat(NamedTuple):
    start: Fraction
    end: Fraction
    step: Fraction

    @property
    def is_triplet(self) -> bool:
        return self.step.denominator % 3 == 0


@lru_cache(maxsize=64)
def exact(position: float) -> Fraction:
    return Fraction(position).limit_denominator(96)


def written_bars(notes: Sequence[Note], bars: Sequence[Bar]) -> list[list[Value]]:
    """The values that fill each bar, for a single line of notes."""
    beats = _beats(notes, bars)
    starts = [beat.start for beat in beats]
    line = _snapped(notes, beats)
    ends = [end for _, end, _ in line]
    written = []
    for bar in bars:
        at, stop = exact(bar.start), exact(bar.end)
        own = beats[bisect_right(starts, at) - 1 : bisect_right(starts, stop - Fraction(1, 999))]
        values: list[Value] = []
        while at < stop:
            index = bisect_right(ends, at)
            start, end, key = line[index] if index < len(line) else (stop, stop, 0)
            pitch, until = (key, end) if start <= at else (None, start)
            for a, b, triplet in _pieces(at, min(until, stop), own, pitch is None):
                ties = ("stop",) * (a > start) + ("start",) * (b < end)
                values.append(Value(a, b - a, pitch, () if pitch is None else ties, triplet))
            at = min(until, stop)
        written.append(values)
    return written


def _beats(notes: Sequence[Note], bars: Sequence[Bar]) -> list[_Beat]:
    """Each felt beat, with the plainest grid that fits the notes begun or exactly ended in it."""
    onsets = [note.start for note in notes]
    releases = sorted(
        note.end for note in notes if _is_exact(note.end, 4) and _is_exact(note.start, 12)
    )
    beats, first = [], 0
    for bar in bars:
        for start, end in pairwise([*bar.pulses, bar.end]):
            # A note played a little early belongs to the beat that it anticipates.
            last = bisect_right(onsets, end - _EARLY)
            heard = [max(0.0, at - start) for at in onsets[first:last]]
            lifted = releases[bisect_right(releases, start) : bisect_right(releases, end)]
            length = exact(end) - exact(start)
            if length == Fraction(3, 2):
                steps = {length / count: cost for count, cost in _DOTTED_GRIDS.items()}
            else:
                steps = {Fraction(1, count): cost for count, cost in _SIMPLE_GRIDS.items()}
            misfits = {
                step: _misfit(heard, [at - start for at in lifted], step, cost)
                for step, cost in steps.items()
                if length % step == 0
            }
            step = min(misfits, key=misfits.__getitem__, default=length)
            beats.append(_Beat(exact(start), exact(end), step))
            first = last - sum(at >= length - step / 2 for at in heard[-1:])
    return beats


def _is_exact(position: float, steps: float) -> bool:
    return abs(position - round(position * steps) / steps) < _EXACT


def _misfit(onsets: list[float], releases: list[float], step: Fraction, cost: float) -> float:
    size = float(step)
    places = [round(at / size) for at in onsets]
    lost = len(places) - len(set(places))
    if not lost and all(_is_exact(at, 1 / size) for at in onsets):
        # Where a note ends is worth a sixteenth or a triplet, but nothing finer.
        ends_fit = cost < 0.1 and all(_is_exact(at, 1 / size) for at in releases)
        return cost - 1 - ends_fit
    errors = [abs(at - place * size) for at, place in zip(onsets, places, strict=True)]
    return cost + sum(errors) + lost * (_LOST_NOTE + 2 * size)


def _snapped(notes: Sequence[Note], beats: Sequence[_Beat]) -> list[tuple[Fraction, Fraction, int]]:
    # Floats compare many times faster than fractions.
    starts = [float(beat.start) for beat in beats]

    def snap(position: float | Fraction, later: int = 0) -> Fraction:
        start, end, step = beats[max(0, bisect_right(starts, float(position)) - 1)]
        return max(start, min(end, start + step * (round((position - start) / step) + later)))

    placed: list[tuple[Fraction, Note]] = []
    for note in notes:
        start = snap(note.start)
        # Two notes that fall on one step: the second takes the next step if that is near.
        if placed and start <= placed[-1][0]:
            start = snap(placed[-1][0], later=1)
        if start < beats[-1].end and start - note.start < 0.5:
            placed.append((start, note))
    line = []
    stops = [start for start, _ in placed[1:]] + [beats[-1].end]
    for (start, note), stop in zip(placed, stops, strict=False):
        end = snap(note.end)
        if max(abs(start - note.start), abs(end - note.end)) > _EXACT:
            # Players let go early.
            end = stop if stop - note.end < _BREATH else snap(note.end + 0.1)
        line.append((start, min(stop, max(end, snap(start, later=1))), note.pitch))
    return line


def _pieces(
    start: Fraction, end: Fraction, beats: Sequence[_Beat], rest: bool
) -> Iterator[tuple[Fraction, Fraction, bool]]:
    """Splits a stretch of one bar into the longest single values that leave the beat plain."""
    while start < end:
        beat = next(beat for beat in beats if start < beat.end)
        stops = [min(end, later.end) for later in beats if beat.end <= later.start < end]
        stop = next((at for at in reversed(stops) if _may_span(start, at, beats, rest)), None)
        triplet = False
        if stop is None:
            stop = min(end, beat.end)
            triplet = beat.is_triplet and stop - start != beat.end - beat.start
            triplet |= (stop - start).denominator % 3 == 0
            scale = Fraction(3, 2) if triplet else 1
            while not _is_one_value((stop - start) * scale) and stop - start > beat.step:
                stop -= beat.step
        yield start, stop, triplet
        start = stop


def _may_span(start: Fraction, end: Fraction, beats: Sequence[_Beat], rest: bool) -> bool:
    lines = [beat.start for beat in beats] + [beats[-1].end]
    if not _is_one_value(end - start):
        return False
    for at in (start, end):
        if at not in lines:
            inside = beats[bisect_right(lines, at) - 1]
            on_the_half = inside.end - at == at - inside.start == Fraction(1, 2)
            if rest or inside.is_triplet or not on_the_half or end - start > Fraction(3, 2):
                return False
    if len(beats) % 2 or len(beats) < 4 or start == lines[0]:
        return True
    # The middle of the bar must show, but for the familiar quarter, half, quarter.
    middle = lines[len(beats) // 2]
    return not start < middle < end or (not rest and start == lines[1] and end in lines)


def _is_one_value(length: Fraction) -> bool:
    """A plain or a dotted note."""
    return length.denominator.bit_count() == 1 and length.numerator in (1, 2, 3, 4, 6, 8)
