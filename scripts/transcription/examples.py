"""Inputs and targets for the two networks, from a file of rendered clips."""

from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from sideman.models.transcription.networks import DB_PER_UNIT, scout
from sideman.models.transcription.spectrogram import FRAME_S, KEYS, LEVEL_FRAMES, LOWEST_KEY
from sideman.models.transcription.taps import JUDGE, SCOUT, with_margins

Examples = tuple[np.ndarray, np.ndarray]
_CONFUSABLE = (-24, -19, -12, -12, -7, -5, -2, -1, -1, 1, 1, 2, 5, 7, 12, 12, 19, 24, 28)
_SAME_STROKE_FRAMES = 1.9
_ALWAYS_KEPT = 100
_PIECE_FRAMES = 2048


class Clips:
    """Times are in frames. For each frame and key, `later` is how far off the nearest stroke is."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.rows, notes = stored["rows"], stored["notes"]
        self.onset, self.end = notes[:, :2].T / FRAME_S
        self.key = notes[:, 2].astype(int) - LOWEST_KEY
        self.later = np.full((len(self.rows), KEYS), 9, np.float32)
        self.harder_db, self.sounding = np.zeros((2, *self.later.shape), np.float32)
        nearest = self.onset.round().astype(int)
        # General MIDI's velocity curve.
        level_db, hardest = 40 * np.log10(notes[:, 3]), np.zeros(len(self.rows))
        np.maximum.at(hardest, nearest, level_db)
        hardest = maximum_filter1d(hardest, 2 * LEVEL_FRAMES + 1)
        level_db -= uniform_filter1d(hardest, 2 * LEVEL_FRAMES + 1)[nearest]
        for step in (-2, 2, -1, 1, 0):
            self.later[nearest + step, self.key] = self.onset - nearest - step
            self.harder_db[nearest + step, self.key] = level_db
        for first, last, key in zip(nearest, self.end.round().astype(int), self.key, strict=True):
            self.sounding[first : last + 1, key] = 1


def for_scout(path: Path, rng: np.random.Generator) -> Examples:
    """Cells at strokes, at keys that could be taken for them, along notes, and anywhere."""
    clips = Clips(path)
    onset, end, key, count = clips.onset, clips.end, clips.key, len(clips.key)
    cells = [
        (onset + rng.normal(0, 0.6, count), key),
        (onset + rng.normal(0, 2.5, count), key),
        (onset + rng.normal(0, 1, count), key + rng.choice(_CONFUSABLE, count)),
        (onset + rng.normal(0, 1, count), key + rng.choice(_CONFUSABLE, count)),
        (onset + rng.normal(0, 1, count), key + rng.integers(-30, 31, count)),
        (onset + rng.normal(0, 1, count), np.roll(key, 1)),
        (rng.uniform(onset, end), key),
        (end + rng.normal(3, 5, count), key),
        (rng.uniform(0, len(clips.rows), 2 * count), rng.integers(0, KEYS, 2 * count)),
    ]
    frames, keys = np.hstack(cells).round().astype(int)
    frames, keys = np.clip(frames, 0, len(clips.rows) - 1), keys % KEYS
    struck = np.clip(1.4 - abs(clips.later[frames, keys]), 0, 1)
    targets = np.column_stack([struck, clips.sounding[frames, keys]])
    return SCOUT.at(with_margins(clips.rows), frames, keys), targets


def for_judge(path: Path, weights: Path, rng: np.random.Generator) -> Examples:
    """Every stroke that the scout suspects, and false alarms in proportion to its belief in them.

    The last target is what that thinning adds to the log odds, which the loss takes off again.
    """
    clips, inputs, targets = Clips(path), [], []
    for first in range(0, len(clips.rows), _PIECE_FRAMES):
        scouted = scout(clips.rows[first : first + _PIECE_FRAMES], weights)
        frames, keys = scouted.suspects()
        later, harder_db = (table[first + frames, keys] for table in (clips.later, clips.harder_db))
        struck = abs(later) < _SAME_STROKE_FRAMES
        share = np.minimum(1, scouted.struck[frames, keys] / _ALWAYS_KEPT)
        kept = struck | (rng.random(len(share)) < share)
        inputs.append(JUDGE.at(scouted.rows, frames[kept], keys[kept]))
        wanted = np.column_stack([struck, later, harder_db / DB_PER_UNIT, -np.log(share)])
        targets.append(wanted[kept])
    return np.vstack(inputs), np.vstack(targets)
