"""The notes of a piano, from blocks of samples."""

from collections.abc import Iterable

import numpy as np

from sideman.models.transcription import networks, tuning
from sideman.models.transcription.heard import POSSIBLE, Heard, note_rows
from sideman.models.transcription.spectrogram import (
    FRAME_S,
    HOP,
    KEYS,
    LEVEL_FRAMES,
    LOWEST_KEY,
    bin_hz,
    spectra,
    spectrogram,
)
from sideman.models.transcription.stretches import stretches
from sideman.models.transcription.taps import REACH_FRAMES

_STRETCH_FRAMES = 1280
_MARGIN_FRAMES = LEVEL_FRAMES + 2 * REACH_FRAMES
# No key can be struck twice within this.
_REPEAT_FRAMES = 2.2
_SHORTEST_FRAMES = 2
# The scout's belief, out of 255, below which a note is over. It says so a little late.
_SILENT, _LATE_FRAMES = 128, 1.5


def hear_piano(blocks: Iterable[np.ndarray]) -> Heard:
    strokes, silences, pulled = [], [], 0j
    for number, samples in enumerate(stretches(blocks, HOP, _STRETCH_FRAMES, _MARGIN_FRAMES)):
        levels = spectra(samples)
        pulled += tuning.pull(levels[2], bin_hz(2))
        rows, top_db = spectrogram(levels, tuning.cents_of(pulled))
        scouted = networks.scout(rows)
        frames, keys = scouted.suspects()
        # A note on the very first sample may be seen a frame or two before it.
        first = _MARGIN_FRAMES - 2 * (number == 0)
        own = (frames >= first) & (frames < len(rows) - _MARGIN_FRAMES)
        frames, keys = frames[own], keys[own]
        chance, later, harder_db = networks.judge(scouted, frames, keys)
        onset = number * _STRETCH_FRAMES - _MARGIN_FRAMES + frames + np.clip(later, -2, 2)
        found = np.column_stack([onset, keys, top_db[frames] + harder_db, chance])
        strokes.append(found[chance >= POSSIBLE])
        # A dip of one frame is two strings beating, not a damper.
        louder = np.maximum(scouted.sounding[:-1], scouted.sounding[1:])
        silences.append(np.packbits(louder[_MARGIN_FRAMES : 1 - _MARGIN_FRAMES] < _SILENT, axis=1))
    onset, keys, level_db, chance = _once_each(np.vstack(strokes)).T
    onset = np.maximum(onset, 0)
    end = _ends(onset, keys, np.vstack(silences))
    rows = note_rows(onset * FRAME_S, end * FRAME_S, keys + LOWEST_KEY, level_db, chance)
    return Heard(rows, tuning.cents_of(pulled))


def _once_each(strokes: np.ndarray) -> np.ndarray:
    """Of two sightings of one stroke, the surer."""
    strokes = strokes[np.lexsort((strokes[:, 0], strokes[:, 1]))]
    after, other_key, _, surer = np.diff(strokes, axis=0).T
    twice = np.flatnonzero((other_key == 0) & (after < _REPEAT_FRAMES))
    return np.delete(strokes, twice + (surer[twice] <= 0), axis=0)


def _ends(onset: np.ndarray, keys: np.ndarray, silences: np.ndarray) -> np.ndarray:
    """`silences` has a row a frame, with a bit for each key."""
    end = onset + _SHORTEST_FRAMES
    for key in range(KEYS):
        silent = np.flatnonzero(np.append(silences[:, key // 8] & 128 >> key % 8, 1))
        own = keys == key
        following = np.minimum(np.searchsorted(silent, end[own]), len(silent) - 1)
        end[own] = np.maximum(end[own], silent[following] - _LATE_FRAMES)
    return end
