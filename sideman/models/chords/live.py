"""The progression network with the future masked: the coming chord, from what has been played."""

from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sideman.models.chords.attention import WINDOW, distances
from sideman.models.chords.features import UNKNOWN, features
from sideman.models.chords.memory import Memory
from sideman.models.chords.progression import Beliefs, network, no_past
from sideman.models.chords.roll import Grid, Roll
from sideman.models.chords.triads import TONES, chord_of, key_index, key_of, triad_of
from sideman.music.chords import Chord
from sideman.music.keys import Key
from sideman.music.meter import Bar
from sideman.music.notes import Note

# The constants were chosen on the validation songs, with `scripts.chords.evaluate --live`.
# By how much a new triad's probability must beat the sounding one's: on a downbeat, in the middle
# of a bar, and on any other beat.
MARGINS = (0.02, 0.03, 0.08)
# A seventh or sixth is added where the chords that hold it have this much probability between them.
HEDGE = 0.3
_ADDED = ((9, 10, 11), (10,), (10,))
_KEY_FADE = 0.9


class Forecast(NamedTuple):
    chord: Chord | None
    key: Key | None


@dataclass(frozen=True, eq=False)
class _Heard:
    """All that is known up to the pulse at `start`, which is the `place`th of its bar."""

    start: float
    place: int
    origin: int
    memory: Memory
    past: np.ndarray
    chorus: np.ndarray
    keys: np.ndarray


class Listener:
    """Follows one stretch of playing. Not for use from two threads at once."""

    def __init__(self, key: Key | None = None) -> None:
        self._key = key
        self._no_past = no_past()
        self._before: _Heard | None = None
        self._latest: _Heard | None = None

    def predict(
        self,
        notes: Sequence[Note],
        bar: Bar,
        start: float,
        bpm: float,
        playing: Chord | None,
        section: str | None = None,
    ) -> Forecast:
        """The chord for the pulse of `bar` at `start`; none until a note has been heard.

        Call for every pulse in order, on a timeline that only goes forward. Asking again about the
        same pulse, with more notes, replaces the first answer. `notes` must cover the pulse before
        `start`; any from `start` on are passed over.
        """
        if self._latest and start > self._latest.start:
            self._before = self._latest
        pulses = bar.pulses
        place = max(0, bisect_left(pulses, start + 1e-6) - 1)
        notes = [note for note in notes if note.start < start and note.end > start - 2]
        if self._before is None and not notes:
            return Forecast(None, self._key)
        before = self._before or _Heard(
            start=start - (1.5 if bar.meter.is_compound else 1),
            place=(place - 1) % len(pulses),
            origin=notes[0].pitch,
            memory=Memory(),
            past=self._no_past,
            chorus=np.zeros((1, 0), np.float32),
            keys=np.zeros(24),
        )
        self._latest, odds = self._listen(before, notes, bar, start, place, bpm, section)
        likeliest, origin = int(self._latest.keys.argmax()), before.origin
        key = self._key or key_of(likeliest, origin)
        strength = 0 if place == 0 else 1 if 2 * place == len(pulses) else 2
        return Forecast(_choose(odds, origin, playing, MARGINS[strength]), key)

    def _listen(
        self,
        before: _Heard,
        notes: Sequence[Note],
        bar: Bar,
        start: float,
        place: int,
        bpm: float,
        section: str | None,
    ) -> tuple[_Heard, np.ndarray]:
        """What is known at `start`, and each triad's probability there."""
        roll = Roll.of(notes, Grid.of_pulse(max(before.start, start - 2), start), before.origin)
        memory = copy(before.memory)
        memory.hear(roll.slots[0], roll.pitch[0], before.place)
        view = memory.view(place, len(bar.pulses), bar.meter.is_compound)
        unknown = named = np.array([UNKNOWN])
        if key := self._key:
            named = np.array([key_index(key, before.origin)])
            view = replace(view, scale=np.array([(key.relative_major - before.origin) % 12]))
        share = 0.5 if section is None else section == "chorus"
        chorus = np.concatenate([before.chorus, [[share]]], axis=1, dtype=np.float32)
        answer = network()(
            features=features(view, np.array([bpm]), unknown, named, live=True)[None],
            distance=distances(1, before.past.shape[2]),
            chorus=chorus,
            past=before.past,
        )
        beliefs = Beliefs.of(answer["logits"][0], view.scale)
        past = np.concatenate([before.past[:, :, 2 - WINDOW :], answer["present"]], axis=2)
        keys = _KEY_FADE * before.keys + beliefs.keys[0]
        heard = _Heard(start, place, before.origin, memory, past, chorus[:, 1 - WINDOW :], keys)
        return heard, beliefs.triads[0, 0]


def _choose(odds: np.ndarray, origin: int, playing: Chord | None, margin: float) -> Chord:
    """Between C and A minor, A minor seventh is right either way: doubt chooses the added note."""
    best = int(odds.argmax())
    if playing and odds[best] - odds[triad_of(playing.transposed(-origin))] <= margin:
        return playing
    chord, tones = chord_of(best), odds @ TONES
    added = max(_ADDED[best // 12], key=lambda step: tones[(chord.root + step) % 12])
    if tones[(chord.root + added) % 12] > HEDGE:
        chord = replace(chord, intervals=chord.intervals | {added})
    return chord.transposed(origin)
