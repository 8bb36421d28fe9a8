"""A take against its reference, note by note."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sideman.models.rating.frames import Faults
from sideman.music.performance import Performance
from sideman.music.touch import medians
from sideman.takes.alignment import Alignment, align
from sideman.takes.ornaments import fold_ornaments
from sideman.takes.reference import Reference
from sideman.takes.timing import Timing, measure_timing

# Below this `fit`, the take is of other music.
SAME_PIECE = 0.48
_LEAP_NOTES = 4


class PlayedNote(NamedTuple):
    """Each note of an `ornament` has the verdict, place and pitch of the one that is written."""

    onset_s: float
    end_s: float
    pitch: int
    velocity: int
    verdict: Literal["correct", "wrong", "extra"]
    reference_start: float | None
    reference_pitch: int | None
    held: Literal["short", "long"] | None
    ornament: bool = False


class MissedNote(NamedTuple):
    """`due_s` is about when it would have come in the take."""

    start: float
    pitch: int
    due_s: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """`take` is what was `played`, with each written ornament as one note; `folded_into` has each
    played note's index in it. Only `notes` tells of every played note.

    `missed` has indices into the reference, and `missed_s` when each was due. `alone` names
    the hand or part that was played alone: the rest is not missed. `octaves` is how far above
    the reference the whole take was played. `by_ear`: the take is from a recording."""

    played: Performance
    folded_into: np.ndarray
    take: Performance
    reference: Reference
    alignment: Alignment
    missed: np.ndarray
    missed_s: np.ndarray
    alone: str | None
    octaves: int = 0
    by_ear: bool = False

    @cached_property
    def timing(self) -> Timing:
        # An ornament may begin before the beat or on it, and run straight into the next.
        timed = replace(self.alignment, written=np.where(self.ornament, -1, self.alignment.written))
        timing = measure_timing(self.take, self.reference, timed)
        if not self.by_ear:
            return timing
        # In a recording, a key that is held too long sounds the same as the pedal.
        release_error_s, held = np.minimum(timing.release_error_s, 0), np.minimum(timing.held, 0)
        return replace(timing, release_error_s=release_error_s, held=held)

    @property
    def ornament(self) -> np.ndarray:
        return np.bincount(self.folded_into) > 1

    @property
    def wrong(self) -> np.ndarray:
        return (self.alignment.written >= 0) & ~self.alignment.correct

    @property
    def extra(self) -> np.ndarray:
        return self.alignment.written < 0

    @property
    def accuracy(self) -> float:
        """Right notes as a share of all that were played or missed."""
        return float(self.alignment.correct.sum() / max(1, len(self.take) + len(self.missed)))

    @property
    def fit(self) -> float:
        """Accuracy, less what leaping about would find by chance in any music."""
        leaps = max(0, len(self.alignment.passes) - 1)
        return self.accuracy - _LEAP_NOTES * leaps / max(1, len(self.take) + len(self.missed))

    def notes(self) -> list[PlayedNote]:
        played, written, into = self.played, self.alignment.written, self.folded_into
        verdicts = np.where(self.extra, "extra", np.where(self.wrong, "wrong", "correct"))
        start = self.reference.start[written].astype(object)
        meant = (self.reference.notes.pitch[written] + 12 * self.octaves).astype(object)
        start[self.extra] = meant[self.extra] = None
        held = np.array([None, "long", "short"])[self.timing.held]
        columns = (
            *(played.onset_s, played.end_s, played.pitch, played.velocity),
            *(column[into] for column in (verdicts, start, meant, held, self.ornament)),
        )
        return list(map(PlayedNote, *(column.tolist() for column in columns)))

    def missed_notes(self) -> list[MissedNote]:
        start = self.reference.start[self.missed].tolist()
        pitch = (self.reference.notes.pitch[self.missed] + 12 * self.octaves).tolist()
        return list(map(MissedNote, start, pitch, self.missed_s.tolist()))

    def faults(self) -> Faults:
        """What the rating network is told about each played note."""
        nearest = np.searchsorted(self.take.onset_s, self.missed_s - 0.03)
        leapt = np.zeros(len(self.take))
        leapt[[one_pass.played.start for one_pass in self.alignment.passes[1:]]] = 1
        return Faults(
            wrong=self.wrong,
            extra=self.extra,
            missed=np.bincount(np.minimum(nearest, len(self.take) - 1), minlength=len(self.take)),
            stopped=self.timing.paused | (leapt > 0),
            badly_held=self.timing.held != 0,
            onset_error_s=self.timing.onset_error_s,
            stretch=self.timing.stretch,
        )


def compare(take: Performance, reference: Reference) -> Comparison:
    """The better reading of the take: at the written pitch, or whole octaves away."""
    written = _compare(take, reference, 0)
    if written.fit > 0.75 or not len(take):
        return written
    counts = [np.bincount(notes.pitch, minlength=128) for notes in (take, reference.notes)]
    octaves = max((0, -1, 1, -2, 2), key=lambda up: counts[0] @ np.roll(counts[1], 12 * up))
    if octaves and (moved := _compare(take, reference, octaves)).fit > written.fit + 0.2:
        return moved
    return written


def _compare(played: Performance, reference: Reference, octaves: int) -> Comparison:
    as_written = replace(played, pitch=np.clip(played.pitch - 12 * octaves, 0, 127))
    take, folded_into = fold_ornaments(as_written, reference)
    alignment = align(take, reference)
    take = replace(take, pitch=take.pitch + 12 * octaves)
    missed, missed_s = [np.empty(0, dtype=int)], [np.empty(0)]
    for one_pass in alignment.passes:
        notes = np.array(one_pass.played)
        notes = notes[alignment.written[notes] >= 0]
        notes = notes[np.argsort(alignment.written[notes])]
        missed.append(alignment.unplayed(one_pass))
        written_s = reference.notes.onset_s
        missed_s.append(
            np.interp(
                written_s[missed[-1]], written_s[alignment.written[notes]], take.onset_s[notes]
            )
        )
    unplayed = np.concatenate(missed)
    alone, left_out = _played_alone(reference, alignment.written[alignment.correct], unplayed)
    unplayed, due_s = unplayed[~left_out], np.concatenate(missed_s)[~left_out]
    return Comparison(
        played, folded_into, take, reference, alignment, unplayed, due_s, alone, octaves
    )


def _played_alone(
    reference: Reference, played: np.ndarray, unplayed: np.ndarray
) -> tuple[str | None, np.ndarray]:
    """The hand or part that was practised alone, and which unplayed notes are the others'."""
    none = None, np.zeros(len(unplayed), dtype=bool)
    if len(played) < 4 or len(unplayed) < max(4, 0.15 * len(played)):
        return none
    part, pitch = reference.part, reference.notes.pitch
    heard, unheard = (
        np.bincount(part[notes], minlength=part.max() + 1) for notes in (played, unplayed)
    )
    resting = heard < 0.12 * unheard
    played = np.sort(played)
    beside = np.interp(reference.start[unplayed], *medians(reference.start[played], pitch[played]))
    below = pitch[unplayed] < beside
    hand = "right hand" if below.mean() > 0.5 else "left hand"
    if resting.any():
        names = [reference.piece.tracks[index].name for index in np.flatnonzero(heard * ~resting)]
        name = hand if len(np.unique(part)) == 2 else " and ".join(filter(None, names))
        return name or "one part", resting[part[unplayed]]
    # In a file of one track, the other hand is all that lies to one side of what was played.
    aside = below if hand == "right hand" else ~below
    apart = np.abs(pitch[unplayed] - beside)[aside]
    return (hand, aside) if aside.mean() >= 0.9 and np.median(apart) >= 7 else none
