"""From written strokes to played notes: accents, and a player's small unevenness."""

from collections.abc import Iterable
from functools import lru_cache

from sideman.music.notes import Note
from sideman.presets.cues import Band, Cue, dice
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
    beats_per_ms, looseness_ms = bpm / 60_000, band.groove.looseness_ms
    level = band.groove.velocity + _BALANCE[part] + 44 * (energy(band, cue) - 0.5)
    notes = []
    for (start, end, sign, phase), pitches, earliest in hits:
        late, hard, *inner = _unevenness(band.seed, f"{part} {sign}", start, 1 + len(pitches))
        onset = start
        if start > earliest:
            reach = min(MOST_SLIP, (end - start) / 4)
            slip = late * looseness_ms * beats_per_ms
            onset = max(earliest, start + max(-reach, min(reach, slip if phase else abs(slip) / 2)))
        force = level + _ACCENTS.get(sign, 0) + _BEAT_ACCENTS.get(phase, _OFFBEAT_ACCENT)
        force += hard * _VELOCITY_SPREAD
        roll = min(_ROLL_MS * beats_per_ms, 0.05) if cue.ending and end - start >= 2 else 0
        for index, pitch in enumerate(pitches):
            # The top of a chord sings out over its inner notes.
            velocity = round(force + (2 * inner[index] - 6 if pitch != pitches[-1] else 0))
            notes.append(Note(onset + index * roll, end, pitch, max(1, min(127, velocity))))
    return notes


@lru_cache(maxsize=256)
def _unevenness(seed: int, purpose: str, at: float, count: int) -> tuple[float, ...]:
    """Normal deviates. Seeding is the costly part, and drums that strike together share it."""
    gauss = dice(seed, purpose, at).gauss
    return tuple([gauss() for _ in range(count)])


def released(notes: Iterable[Note], one_at_a_time: bool = False) -> tuple[Note, ...]:
    """In order of start, with each key let go before it is struck again."""
    kept: list[Note] = []
    next_start: dict[int, float] = {}
    for note in sorted(notes, reverse=True):
        start, end, pitch, velocity = note
        line = 0 if one_at_a_time else pitch
        struck_again, next_start[line] = next_start.get(line, end), start
        if start < end <= struck_again:
            kept.append(note)
        # Both hands may reach for one key at once.
        elif end > start and struck_again - start > min(2 * MOST_SLIP, (end - start) / 2):
            kept.append(Note(start, struck_again, pitch, velocity))
    return tuple(sorted(kept))
