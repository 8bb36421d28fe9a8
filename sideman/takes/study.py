"""One take laid out in seconds by its bars, and the same place in another take."""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sideman.errors import SidemanError
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.takes.advice import advise, changes
from sideman.takes.bars import BarReview
from sideman.takes.comparison import SAME_PIECE, MissedNote, PlayedNote, compare
from sideman.takes.library import Library
from sideman.takes.practice import review_both, review_take
from sideman.takes.reference import Reference
from sideman.takes.review import Review
from sideman.takes.take import Take
from sideman.text import clock

# The last note of a bar may come this long after the first of the next, and not be a going back.
_OVERLAP_S = 0.25
# In quarter notes: how early a played reference may place a downbeat.
_EARLY = 0.05


class Visit(NamedTuple):
    """A bar as it was played. One that was played twice has two, with the figures of both."""

    label: str
    start_s: float
    end_s: float
    velocity: float | None
    onset_error_s: float | None = None
    bpm: float | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """`guided`: the notes were compared with written music."""

    take: Take
    piece: Piece
    notes: list[PlayedNote]
    missed: list[MissedNote]
    visits: list[Visit]
    advice: list[str]
    guided: bool

    def visit_at(self, at_s: float) -> int:
        return bisect_right(self.visits, at_s, lo=1, key=lambda visit: visit.start_s) - 1

    def same_place(self, at_s: float, other: "Study") -> float:
        """When `other` plays what this take plays at `at_s`; for other music, as far in."""
        if not self.notes or not other.notes:
            return 0.0
        if self.guided and other.guided and self.take.reference == other.take.reference:
            ours, theirs = (_anchors(study.notes) for study in (self, other))
        else:
            ours, theirs = self._anchors_shared_with(other)
        if not ours or not theirs:
            return max(0.0, at_s - self.notes[0].onset_s) + other.notes[0].onset_s
        near_s, place = min(ours, key=lambda anchor: abs(anchor[0] - at_s))
        # Of several tries at one place, the last is the one that went on.
        there_s, _ = min(reversed(theirs), key=lambda anchor: abs(anchor[1] - place))
        return max(0.0, there_s + at_s - near_s)

    def _anchors_shared_with(self, other: "Study") -> tuple["Anchors", "Anchors"]:
        reference = Reference.of(self.piece)
        comparison = compare(Performance.of(other.piece), reference)
        ours = list(zip(reference.notes.onset_s.tolist(), reference.start.tolist(), strict=True))
        return ours, _anchors(comparison.notes()) if comparison.fit >= SAME_PIECE else []


# (seconds in a take, quarter notes in the music)
Anchors = list[tuple[float, float]]


def _anchors(notes: list[PlayedNote]) -> Anchors:
    return [(note.onset_s, at) for note in notes if (at := note.reference_start) is not None]


def study(library: Library, take: Take, rival: Take | None = None) -> Study:
    """With a `rival`, the advice ends by saying what is better and worse than in that take."""
    piece, result = library.piece(take), review_take(library, take)
    advice = advise(result)
    if rival:
        # A damaged take is reported when it is opened for its own sake.
        with suppress(SidemanError, OSError):
            alike = rival.reference == take.reference
            both = (
                (review_take(library, rival), result)
                if alike
                else review_both(library, rival, take)
            )
            advice += [f"Against “{rival.title}”. {line}" for line in changes(*both)]
    if result.comparison and result.bars:
        notes, missed = result.comparison.notes(), result.comparison.missed_notes()
        return Study(take, piece, notes, missed, _visits(notes, result.bars), advice, True)
    return Study(take, piece, _as_played(result), [], _own_bars(take, piece, result), advice, False)


def _as_played(result: Review) -> list[PlayedNote]:
    played = result.take
    columns = (played.onset_s, played.end_s, played.pitch, played.velocity)
    return [
        PlayedNote(onset_s, end_s, pitch, velocity, "correct", None, None, None)
        for onset_s, end_s, pitch, velocity in zip(*map(np.ndarray.tolist, columns), strict=True)
    ]


def _visits(notes: list[PlayedNote], bars: list[BarReview]) -> list[Visit]:
    entries: list[tuple[float, int]] = []
    for onset_s, place in _anchors(notes):
        index = bisect_right(bars, place + _EARLY, lo=1, key=lambda bar: bar.start) - 1
        began_s, current = entries[-1] if entries else (0.0, None)
        if index != current and (index + 1 != current or onset_s - began_s > _OVERLAP_S):
            entries.append((onset_s if entries else notes[0].onset_s, index))
    ends_s = [start_s for start_s, _ in entries[1:]] + [max(note.end_s for note in notes)]
    return [
        Visit(str(bar.number), start_s, end_s, bar.velocity, bar.onset_error_s, bar.bpm)
        for (start_s, index), end_s in zip(entries, ends_s, strict=True)
        for bar in [bars[index]]
    ]


def _own_bars(take: Take, piece: Piece, result: Review) -> list[Visit]:
    """Free playing has no bars, so its stretches are named by the clock."""
    played, bars, visits = result.take, piece.meters.bars(piece.end), []
    edges_s = piece.tempo.seconds_at([0, *(bar.end for bar in bars)]).tolist()
    firsts = np.searchsorted(played.onset_s, np.array(edges_s) - 0.03).tolist()
    for index in range(len(bars)):
        velocities = played.velocity[firsts[index] : firsts[index + 1]].tolist()
        label = str(index + 1) if take.bpm else clock(edges_s[index])
        velocity = fmean(velocities) if velocities else None
        visits.append(Visit(label, edges_s[index], edges_s[index + 1], velocity))
    return visits
