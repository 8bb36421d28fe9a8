"""The tune of a piece: which track has it, and its single line of notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from sideman.errors import SidemanError
from sideman.music.meter import Bar, MeterMap
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Section, sections_from
from sideman.music.tempo import TempoMap

# Notes of one chord, as fingers play it, start within this many quarter notes.
_TOGETHER = 0.08
# A last note that spills this far over a bar line doesn't make another bar.
_SPILL = 0.25
_NAME_HINTS = (
    (r"back|harmon|counter|chord|pad|accomp|left|\blh\b|bass(?!oon)|drum|perc|click", -1.5),
    (r"melod|vocal|voice|vox|\btune|sopran|\bsing|gesang|chant|メロ|旋律", 2.0),
    (r"lead|right|\brh\b", 0.7),
)


@dataclass(frozen=True)
class Melody:
    """One line of notes on a grid of bars. `sections` are those that the user has named."""

    notes: tuple[Note, ...]
    tempo: TempoMap = field(default_factory=TempoMap)
    meters: MeterMap = field(default_factory=MeterMap)
    sections: tuple[Section, ...] = ()

    @cached_property
    def bars(self) -> list[Bar]:
        """From 0 to the end of the last note or named section."""
        ends = [max(note.start + _TOGETHER, note.end - _SPILL) for note in self.notes]
        return self.meters.bars(max([0, *ends, *(section.end for section in self.sections)]))

    @property
    def end(self) -> float:
        return self.bars[-1].end


def melody_of(piece: Piece, track: Track) -> Melody:
    """The top line of `track`, with the sections that the piece's markers name."""
    bare = Melody(top_line(track.notes), piece.tempo, piece.meters)
    return Melody(bare.notes, bare.tempo, bare.meters, sections_from(piece.markers, bare.end))


def top_line(notes: Sequence[Note]) -> tuple[Note, ...]:
    """The highest voice of notes in order of start. A single line comes back whole."""
    tops: list[Note] = []
    for note in notes:
        if not tops or note.start - tops[-1].start >= _TOGETHER:
            tops.append(note)
        elif note.pitch > tops[-1].pitch:
            tops[-1] = note
    line: list[Note] = []
    for note in tops:
        if line and line[-1].end > note.start:
            held = line[-1]
            covered = held.end - note.start > max(_SPILL, (note.end - note.start) / 2)
            if covered and held.pitch - note.pitch > 4:
                continue
            line[-1] = held._replace(end=note.start)
        line.append(note)
    return tuple(line)


def choose_track(piece: Piece, wanted: str | None = None) -> int:
    """The index of the melody's track. `wanted` is a number from 1, or part of a name."""
    pitched = [i for i, track in enumerate(piece.tracks) if track.notes and not track.is_drums]
    if not pitched:
        cause = "only drums" if any(track.notes for track in piece.tracks) else "no notes"
        raise SidemanError(f"there is no melody to harmonise: the file has {cause}")
    if wanted is not None:
        names = {index: piece.tracks[index].name.casefold() for index in pitched}
        matches = (
            [index for index in pitched if str(index + 1) == wanted]
            or [index for index in pitched if names[index] == wanted.casefold()]
            or [index for index in pitched if wanted.casefold() in names[index]]
        )
        if not matches:
            choices = ", ".join(f"{i + 1} {piece.tracks[i].name!r}" for i in pitched)
            raise SidemanError(f"no track with a melody matches {wanted!r}; there are: {choices}")
        pitched = matches
    if len(pitched) == 1:
        return pitched[0]
    bars = {i: len({note.start // 4 for note in piece.tracks[i].notes}) for i in pitched}
    return max(pitched, key=lambda i: _tunefulness(piece.tracks[i], bars[i] / max(bars.values())))


def _tunefulness(track: Track, coverage: float) -> float:
    """High for a well-named, single, stepwise line in a singer's range that plays throughout."""
    line = top_line(track.notes)
    pitches = [note.pitch for note in line]
    leaps = [abs(b - a) for a, b in pairwise(pitches)] or [0]
    height = sum(pitches) / len(pitches)
    hint = next((worth for words, worth in _NAME_HINTS if re.search(words, track.name, re.I)), 0)
    return (
        hint
        + len(line) / len(track.notes)
        + 1.5 * coverage
        + sum((0 < leap <= 4) - (leap > 7) for leap in leaps) / len(leaps)
        + 0.5 * min(len(set(pitches)), 7) / 7
        - max(0, 62 - height, height - 84) / 10
        + height / 100
    )
