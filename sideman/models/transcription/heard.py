"""The notes in a recording, with how sure we are of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sideman.errors import SidemanError
from sideman.music.notes import Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap

# The chance from which a note is reported, and that below which it is forgotten.
LIKELY, POSSIBLE = 0.65, 0.03
_VOICE_PROGRAM = 53


@dataclass(frozen=True, eq=False)
class Heard:
    """`rows` has the onset, end, pitch, velocity and chance of every possible note, in order of
    onset. A note ends when its sound does, whether a finger or the pedal held it.
    `cents` is how far the instrument was above A = 440 Hz."""

    rows: np.ndarray
    cents: float = 0.0
    sung: bool = False

    @property
    def chance(self) -> np.ndarray:
        return self.rows[:, 4]

    @cached_property
    def notes(self) -> Performance:
        return self.only(self.chance >= LIKELY)

    def only(self, chosen: np.ndarray) -> Performance:
        onset_s, end_s, pitch, velocity, _ = self.rows[chosen].T
        by_key = np.argsort(pitch, kind="stable")
        again = np.flatnonzero(np.diff(pitch[by_key]) == 0)
        end_s[by_key[again]] = np.minimum(end_s[by_key[again]], onset_s[by_key[again + 1]])
        return Performance(onset_s, end_s, pitch.astype(int), velocity.astype(int))

    def piece(self) -> Piece:
        """The likely notes, each at its second in the recording. The bars mean nothing."""
        notes, tempo = self.notes, TempoMap()
        if not len(notes):
            raise SidemanError("no notes were heard in the recording")
        columns = (*map(tempo.beats_at, (notes.onset_s, notes.end_s)), notes.pitch, notes.velocity)
        played = tuple(sorted(map(Note, *(column.tolist() for column in columns))))
        name, program = ("Voice", _VOICE_PROGRAM) if self.sung else ("Piano", 0)
        return Piece((Track(name, played, program=program),), tempo, recorded=True)


def note_rows(
    onset_s: np.ndarray,
    end_s: np.ndarray,
    pitch: np.ndarray,
    level_db: np.ndarray,
    chance: np.ndarray,
) -> np.ndarray:
    """Rows for Heard. How near the microphone stood is unknown, so the usual note is made mezzo."""
    likely = chance >= LIKELY
    usual_db = np.median(level_db[likely]) if likely.any() else 0
    # General MIDI's velocity curve.
    velocity = np.clip(68 * 10 ** ((level_db - usual_db) / 40), 8, 127).round()
    times_s = np.maximum([onset_s, end_s], 0).astype(float).round(3)
    return np.column_stack([*times_s, pitch, velocity, chance])[np.lexsort((pitch, times_s[0]))]
