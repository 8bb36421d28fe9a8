"""From written strokes to played notes: accents, and a player's small unevenness."""

from collections.abc import Iterable

from sideman.music.notes import Note
from sideman.presets.cues import Band, Cue
from sideman.presets.players import Hit
from sideman.presets.rhythm import energy

_ACCENTS = {"X": 10, "o": -16, "R": 4, "r": -8}
_BALANCE = {"keys": -4, "bass": 10, "drums": 6}
# POP909's pianists lean on the beat, and are softest half-way through it.
_BEAT_ACCENTS = {0.0: 3, 0.5: -4}
_OFFBEAT_ACCENT = -2
_VELOCITY_SPREAD = 4
# In quarter notes: under half of the shortest step, so that strokes never change places.
MOST_SLIP = 0.03
_ROLL_MS = 25


def played(band: Band, cue: Cue, part: str, hits: Iterable[Hit], bpm: float) -> list[Note]:
    """Downbeats and changes of chord are exactly on time, and no note on a beat is early."""
    beats_per_ms = bpm / 60_000
    level = band.groove.velocity + _BALANCE[part] + 44 * (energy(band, cue) - 0.5)
    notes = []
    for (start, end, sign, phase), pitches, earliest in hits:
        dice = band.dice(f"{part} {sign}", start)
        reach = min(MOST_SLIP, (end - start) / 4)
        slip = dice.gauss(0, band.groove.looseness_ms) * beats_per_ms
        slip = max(-reach, min(reach, slip if phase else abs(slip) / 2))
        onset = start if start <= earliest else max(earliest, start + slip)
        force = level + _ACCENTS.get(sign, 0) + _BEAT_ACCENTS.get(phase, _OFFBEAT_ACCENT)
        force += dice.gauss(0, _VELOCITY_SPREAD)
        rolled = cue.ending and end - start >= 2
        roll = min(_ROLL_MS * beats_per_ms, 0.05) if rolled else 0
        for index, pitch in enumerate(pitches):
            # The top of a chord sings out over its inner notes.
            voiced = force + (dice.gauss(-6, 2) if pitch != pitches[-1] else 0)
            notes.append(Note(onset + index * roll, end, pitch, max(1, min(127, round(voiced)))))
    return notes


def released(notes: Iterable[Note], one_at_a_time: bool = False) -> tuple[Note, ...]:
    """In order of start, with each key let go before it is struck again."""
    kept: list[Note] = []
    next_start: dict[int, float] = {}
    for note in sorted(notes, reverse=True):
        line = 0 if one_at_a_time else note.pitch
        end = min(note.end, next_start.get(line, note.end))
        next_start[line] = note.start
        # Both hands may reach for one key at once.
        if end - note.start > min(2 * MOST_SLIP, (note.end - note.start) / 2):
            kept.append(note._replace(end=end))
    return tuple(sorted(kept))
