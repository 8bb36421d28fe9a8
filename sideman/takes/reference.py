"""The music that a take is compared with: a score, or someone's playing of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from sideman.errors import SidemanError, describe
from sideman.music.meter import Bar
from sideman.music.midi_events import NotMidiError
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.reading import read_piece
from sideman.music.touch import chord_indices

# Notes that begin within this of each other are heard as one chord.
_TOGETHER_S = 0.03


@dataclass(frozen=True, eq=False)
class Reference:
    """`notes` holds each key press once, in order; `start` (quarter notes), `part` (a track's
    index) and `chord` (an index, counting single notes as chords) have an entry for each."""

    piece: Piece
    notes: Performance
    start: np.ndarray
    part: np.ndarray
    chord: np.ndarray
    bars: list[Bar]

    @classmethod
    def of(cls, piece: Piece) -> "Reference":
        rows = [
            (*note, part)
            for part, track in enumerate(piece.tracks)
            if not track.is_drums
            for note in track.notes
        ]
        if not rows:
            raise SidemanError("the reference has no notes")
        # Two voices may share a key. The longer note is the one to hold.
        rows.sort(key=lambda row: (row[0], row[2], -row[1]))
        table = np.array(rows, dtype=float)
        table = table[np.append(True, np.diff(table[:, [0, 2]], axis=0).any(axis=1))]
        start, end = table[:, 0], table[:, 1]
        bars = piece.meters.bars(float(start[-1]) + 0.01)
        pitch, velocity, part = table[:, 2:].astype(int).T
        seconds = piece.tempo.seconds_at
        pedal_s = Performance.of(piece).pedal_s
        notes = Performance(seconds(start), seconds(end), pitch, velocity, pedal_s)
        return cls(piece, notes, start, part, chord_indices(notes.onset_s, _TOGETHER_S), bars)

    @cached_property
    def first_notes(self) -> np.ndarray:
        """Where each chord's notes begin, and then the number of notes."""
        return np.searchsorted(self.chord, np.arange(self.chord[-1] + 2))

    @cached_property
    def chord_s(self) -> np.ndarray:
        return self.notes.onset_s[self.first_notes[:-1]]

    @cached_property
    def bar(self) -> np.ndarray:
        """Each note's index in `bars`. A played downbeat may come a little early."""
        starts = [bar.start for bar in self.bars]
        return np.searchsorted(starts, self.start + 0.05, side="right") - 1

    def bar_number(self, index: int) -> int:
        """As printed in a score. A MIDI file's bars are counted, and a pickup is bar 0."""
        if index < len(self.piece.bar_numbers):
            return self.piece.bar_numbers[index]
        first, second = (*self.bars[:2], self.bars[0])[:2]
        return index + (first.end - first.start >= second.end - second.start)


def is_written(piece: Piece) -> bool:
    """A score, or MIDI that keeps to sixteenths and triplets more exactly than any player."""
    twelfths = 12 * np.array([note.start for track in piece.tracks for note in track.notes])
    exact = np.abs(twelfths - twelfths.round()) < 0.02
    return bool(piece.bar_numbers or exact.sum() > 0.9 * len(exact))


def read_reference(path: Path) -> Reference:
    """An error names the file, so that it isn't blamed on the take."""
    try:
        return Reference.of(read_piece(path))
    except NotMidiError as error:
        raise SidemanError(
            f"{path}: a reference must be a MIDI or MusicXML file; `sideman song FILE -o OUT.mid` "
            "makes one of a song, and `sideman transcribe FILE` of a recording"
        ) from error
    except (SidemanError, OSError) as error:
        raise SidemanError(f"{path}: {describe(error)}") from error
