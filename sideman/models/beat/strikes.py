"""Two-handed playing as a run of strikes, and how strong a beat each one sounds like.

A waltz's tune may fit 4/4 well enough, but its bass notes and changes of harmony don't. A small
network reads those cues, all measured against the playing around them so that tempo doesn't matter.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.music.melody import top_line
from sideman.music.notes import Note
from sideman.music.performance import Performance
from sideman.music.touch import around, chord_indices

WEIGHTS = Path(__file__).with_name("strikes.npz")
# Learners' hands land this far apart.
_TOGETHER_S = 0.08
_AROUND = 8
_HARMONY_SPANS = (2, 4, 8)


class Strikes(NamedTuple):
    """One row for each note or chord."""

    onset_s: np.ndarray
    velocity: np.ndarray
    cues: np.ndarray


def is_accompanied(notes: Sequence[Note]) -> bool:
    return len(notes) > 1.3 * len(top_line(notes))


def strikes_of(played: Performance) -> Strikes:
    strike = chord_indices(played.onset_s, _TOGETHER_S)
    first = np.flatnonzero(np.diff(strike, prepend=-1))
    counts = np.bincount(strike)
    onset_s = np.bincount(strike, played.onset_s) / counts
    step_s = np.median(around(np.diff(onset_s, append=onset_s[-1] + 1), _AROUND), axis=1)
    held = np.clip((played.end_s - played.onset_s) / step_s[strike], 0.5, 12)
    by_pitch = np.lexsort((played.pitch, strike))
    low, high = by_pitch[first], by_pitch[np.cumsum(counts) - 1]
    bass = played.pitch[low]
    near = around(bass, _AROUND)
    # How far the playing stays above this bass note, before and after it.
    above = near > bass[:, None] + 2
    clear = [
        np.cumprod(side, 1).sum(1) for side in (above[:, _AROUND - 1 :: -1], above[:, -_AROUND:])
    ]
    chroma = np.zeros((len(first), 12))
    np.add.at(chroma, (strike, played.pitch % 12), np.sqrt(held))
    own = np.column_stack(
        [
            np.log([counts, held[low], held[high], np.bincount(strike, held)]).T,
            np.log1p(clear).T,
            np.column_stack([bass, played.pitch[high]]) / 12,
            (near > bass[:, None]).mean(1),
            *(_novelty(chroma, span) for span in _HARMONY_SPANS),
        ]
    )
    own -= around(own, _AROUND).mean(-1)
    cues = around(own, _AROUND)[..., _AROUND - 1 : _AROUND + 2].reshape(len(own), -1)
    return Strikes(onset_s, np.maximum.reduceat(played.velocity, first), cues)


def _novelty(chroma: np.ndarray, span: int) -> np.ndarray:
    """How unlike the `span` strikes from each one on are to those before it."""
    near = around(chroma, _AROUND)
    sides = near[..., _AROUND - span : _AROUND].sum(-1), near[..., _AROUND : _AROUND + span].sum(-1)
    before, after = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in sides)
    return 2 - 2 * (before * after).sum(1)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as file:
        return dict(file)


def strength_odds(cues: np.ndarray) -> np.ndarray:
    """[strike, strength]: the log-likelihood of each strength of beat, but for a constant."""
    weights = _weights()
    hidden = np.maximum(cues @ weights["hidden"] + weights["hidden_bias"], 0)
    logits = hidden @ weights["out"] + weights["out_bias"]
    return logits - logits.max(1, keepdims=True)
