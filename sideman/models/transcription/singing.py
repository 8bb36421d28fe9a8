"""The notes of a tune that is hummed, sung or whistled, and telling one from a piano.

A voice has no hammers. It slides between notes, wavers around them, and drifts out of tune.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from sideman.models.transcription.heard import Heard, note_rows
from sideman.models.transcription.pitch import FRAME_S, contour
from sideman.models.transcription.tuning import cents_of
from sideman.music.touch import around

_ROUGHEST, _QUIETEST_DB, _RANGE_DB = 0.3, -80, 30
_SHORTEST_FRAMES = 7
# A fall and rise in energy of this much, within this many frames each way, is a new syllable.
_DIP_DB, _DIP_FRAMES = 4, 8
# What a change of note must save, in semitones of misfit summed over frames.
_CHANGE_COST = 3.0
_LEAST_STEP = 0.6
_DRIFT_NOTES = 8
_OPENING_FRAMES = 600


def is_voice(blocks: Iterable[np.ndarray]) -> bool:
    """Whether the first few seconds of sound have one pitch at a time, which wavers and is held
    without dying away."""
    tables = []
    for table in contour(blocks, 256):
        tables.append(table)
        pitch, rough, level_db = np.vstack(tables := tables[-10:]).T
        loud = level_db > max(level_db.max() - 20, _QUIETEST_DB)
        if (loud & (rough < 2 * _ROUGHEST)).sum() > _OPENING_FRAMES:
            break
    clear = loud & (rough < 0.15)
    moved = abs(pitch[4:] - pitch[:-4])
    held = clear[4:] & clear[:-4] & (moved < 0.7)
    if held.sum() < max(20, 0.4 * loud.sum()):
        return False
    fading_db = np.median((level_db[:-4] - level_db[4:])[held])
    return bool(np.median(moved[held]) > 0.03 + 0.2 * max(0, fading_db))


def hear_voice(blocks: Iterable[np.ndarray]) -> Heard:
    pitch, rough, level_db = np.vstack(list(contour(blocks))).T
    floor_db = max(np.percentile(level_db, 99) - _RANGE_DB, _QUIETEST_DB)
    voiced = (rough < _ROUGHEST) & (level_db > floor_db) & ~_dips(level_db)
    edges = np.flatnonzero(np.diff(voiced, prepend=False, append=False)).reshape(-1, 2).tolist()
    notes = [
        (start + first, start + stop, sung, level_db[start + first : start + stop].max())
        for start, end in edges
        if end - start >= _SHORTEST_FRAMES
        for first, stop, sung in _steps(pitch[start:end])
    ]
    if not notes:
        return Heard(np.empty((0, 5)), sung=True)
    onset, end, sung, peak_db = np.array(notes).T
    pulls = np.minimum(end - onset, 40) * np.exp(2j * np.pi * sung)
    keys = np.round(sung - _sharp_by(pulls))
    rows = note_rows((onset - 1) * FRAME_S, end * FRAME_S, keys, peak_db, np.ones(len(keys)))
    return Heard(rows, cents_of(pulls.sum()), sung=True)


def _dips(level_db: np.ndarray) -> np.ndarray:
    nearby = around(level_db, _DIP_FRAMES)
    lower_side = np.minimum(nearby[:, :_DIP_FRAMES].max(1), nearby[:, _DIP_FRAMES:].max(1))
    return (level_db <= around(level_db, 3).min(axis=1)) & (lower_side - level_db > _DIP_DB)


def _steps(pitch: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """The first frame, the end and the pitch of each note in one breath."""
    # A mean over one turn of a vibrato, after a median that clears slips of an octave away.
    pitch = np.median(around(pitch, 2), axis=1)
    calm = around(pitch, 7)
    smooth = np.where(np.ptp(calm, axis=1) < 1.6, calm.mean(axis=1), pitch)
    runs = [len(list(run)) for _, run in groupby(_levels(smooth))]
    cuts = [0]

    def middle(first: int, stop: int) -> float:
        return float(np.median(pitch[first + (stop - first) // 4 : stop]))

    # What is too short to be a note is a slide into the next one.
    for cut, stop in pairwise(np.cumsum(runs).tolist()):
        lasting = min(cut - cuts[-1], len(pitch) - cut) > _SHORTEST_FRAMES
        if lasting and abs(middle(cuts[-1], cut) - middle(cut, stop)) > _LEAST_STEP:
            cuts.append(cut)
    for first, stop in pairwise([*cuts, len(pitch)]):
        yield first, stop, middle(first, stop)


def _levels(pitch: np.ndarray) -> list[int]:
    """The staircase of quarter tones that fits best, by Viterbi's method."""
    levels = np.unique(np.round(2 * pitch)) / 2
    cost, trail = np.zeros(len(levels)), []
    for value in pitch:
        changed = cost.min() + _CHANGE_COST
        trail.append((int(cost.argmin()), cost > changed))
        cost = np.minimum(cost, changed) + np.minimum(abs(levels - value), 1.5)
    path = [int(cost.argmin())]
    for best, changes in trail[:0:-1]:
        path.append(best if changes[path[-1]] else path[-1])
    return path[::-1]


def _sharp_by(pulls: np.ndarray) -> np.ndarray:
    """Semitones at each note, following a singer who drifts."""
    weights = np.hanning(2 * _DRIFT_NOTES + 3)[1:-1]
    return np.unwrap(np.angle(around(pulls, _DRIFT_NOTES) @ weights)) / (2 * np.pi)
