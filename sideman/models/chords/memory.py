"""What a listener remembers of the playing so far, and so expects to hear next."""

import numpy as np

from sideman.models.chords.features import AHEAD, BEHIND, Views
from sideman.models.chords.roll import SLOTS
from sideman.models.chords.scales import follow_scale

# About ten minutes of playing.
_REACH = 1024
# The weight that a pulse loses with each pulse after it, in matching passages and in the key.
_MATCH_FADE, _HISTOGRAM_FADE = 0.85, 0.995


class Memory:
    """Hears one pulse at a time. Its arrays run from the oldest pulse to the newest.

    They are replaced and never written to, so a shallow copy is a snapshot.
    """

    def __init__(self) -> None:
        self._slots = np.zeros((BEHIND, SLOTS, 12), np.float32)
        self._pitch = np.zeros((BEHIND, SLOTS))
        self._places = np.full(BEHIND, -1)
        self._shapes = np.zeros((BEHIND, 13 * SLOTS), np.float32)
        # For each pulse: how well the playing up to it matches the playing up to now.
        self._matches = np.zeros(BEHIND, np.float32)
        self._totals = np.zeros(12)
        self._pitch_total = self._pitch_count = 0.0
        self._scale_fits = np.zeros(12)
        self._bars_in = -1

    def hear(self, slots: np.ndarray, pitch: np.ndarray, place: int) -> None:
        """Take in a finished pulse: one row of a roll, and its place in the bar."""
        sounding = slots.any(1)
        self._pitch_total = _HISTOGRAM_FADE * self._pitch_total + pitch[sounding].sum()
        self._pitch_count = _HISTOGRAM_FADE * self._pitch_count + sounding.sum()
        height = (pitch - self._pitch_total / max(self._pitch_count, 1)) * sounding
        # Notes blur over their pulse, so that a phrase sung a little differently still matches.
        shape = np.append(slots + slots.mean(0), 0.4 * ~sounding).astype(np.float32)
        shape /= np.linalg.norm(shape)
        likeness = self._shapes @ shape
        matches = _MATCH_FADE * self._matches[:-1] + (1 - _MATCH_FADE) * likeness[1:]
        self._slots = np.concatenate([self._slots[-_REACH:], [slots]])
        self._pitch = np.concatenate([self._pitch[-_REACH:], [height]])
        self._places = np.append(self._places[-_REACH:], place)
        self._shapes = np.concatenate([self._shapes[-_REACH:], [shape]])
        self._matches = np.concatenate([[0], matches, [0]])[-1 - _REACH :]
        if sounding.any():
            self._totals = _HISTOGRAM_FADE * self._totals + slots.mean(0)
            self._scale_fits = follow_scale(self._scale_fits, slots.mean(0))
        if self._pitch_count:
            self._bars_in += self._bars_in < 0 or place == 0

    def view(self, place: int, count: int, compound: bool) -> Views:
        """The view from the coming pulse."""
        # Only a passage that went on for AHEAD pulses from this same place in the bar will do.
        usable = self._places[1 : 1 - AHEAD] == place
        matches = self._matches[:-AHEAD] * usable
        best = len(matches) - 1 - int(matches[::-1].argmax())
        ahead, known = slice(best + 1, best + 1 + AHEAD), bool(matches[best] > 0)
        return Views(
            slots=np.concatenate([self._slots[-BEHIND:], self._slots[ahead] * known])[None],
            pitch=np.concatenate([self._pitch[-BEHIND:], self._pitch[ahead] * known])[None],
            histogram=(self._totals / (self._totals.sum() + 2))[None],
            scale=self._scale_fits.argmax(0, keepdims=True),
            place=np.array([place]),
            count=np.array([count]),
            compound=np.array([compound]),
            bars_in=np.array([self._bars_in + (place == 0 and self._bars_in >= 0)]),
            trust=matches[best : best + 1],
        )
