"""Placing freely played notes on a grid of sixteenths.

A hidden Markov model whose state is a place in the bar and a tempo. Tempo drifts slowly, and a
*feel*, counted from real melodies, says how likely each gap between notes is from each place.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.music.meter import Meter

FEELS = Path(__file__).with_name("feels.npz")
# In sixteenths. Longer gaps are all as likely as this one.
LONGEST_GAP = 32
_SLOWEST_BPM, _FASTEST_BPM = 48, 200
_TEMPO_STEP = 0.03
# Nats for a drift of one step from note to note.
_DRIFT_COST = 2.5
# Log-odds against a metre, before any note is heard.
_RARITY = {Meter(3, 4): 2.0, Meter(6, 8): 3.0}
# The feel is judged on this many notes, and the rest only follow it.
_JUDGED_NOTES = 120


class Feel(NamedTuple):
    """`gaps` [place, sixteenths - 1] are log-probabilities, of a tune or of both hands."""

    meter: Meter
    usual_bpm: float
    gaps: np.ndarray
    two_handed: bool = False


class Beat(NamedTuple):
    """`starts` count quarter notes from the bar line before the first note."""

    meter: Meter
    starts: np.ndarray
    log_odds: float


def strengths(meter: Meter) -> np.ndarray:
    """For each sixteenth of a bar: 0 off the eighths, up to 4 on the downbeat."""
    at = np.arange(max(1, round(4 * meter.length))) / 4
    middle = meter.length / 2 if len(meter.pulses) % 2 == 0 else -1
    return np.select(
        [at == 0, at == middle, np.isin(at, meter.pulses), at % 0.5 == 0], [4, 3, 2, 1]
    )


def plain_feel(meter: Meter) -> Feel:
    """For a metre that no corpus has: notes simply prefer strong beats."""
    chance = np.array([0.05, 0.35, 0.7, 0.8, 0.9])[strengths(meter)]
    ahead = chance[(np.arange(len(chance))[:, None] + np.arange(1, LONGEST_GAP + 1)) % len(chance)]
    silent = np.cumsum(np.log1p(-ahead), axis=1) - np.log1p(-ahead)
    return Feel(meter, 100, np.log(ahead) + np.maximum(silent, -4))


@cache
def _feels() -> list[Feel]:
    with np.load(FEELS) as file:
        return [
            Feel(Meter(int(numerator), int(denominator)), bpm, file[f"gaps{index}"], bool(hands))
            for index, (numerator, denominator, bpm, hands) in enumerate(file["index"])
        ]


def find_beat(
    onsets_s: np.ndarray,
    velocities: np.ndarray,
    meter: Meter | None,
    bpm: float | None,
    odds: np.ndarray | None = None,
) -> Beat:
    """The likeliest reading of two notes or more, in `meter` and near `bpm` if those are given.

    Two-handed playing comes with `odds` [note, strength], which are log-likelihoods.
    """
    loudness = np.clip((velocities - np.median(velocities)) / 15, -1, 1)
    loudness[0] = 0
    accents = 0.25 * np.outer(loudness, range(-2, 3)) + (0 if odds is None else odds)
    feels = [
        feel
        for feel in _feels()
        if meter in (None, feel.meter) and feel.two_handed == (odds is not None)
    ]
    tries = [
        (_follow(onsets_s[:_JUDGED_NOTES], accents[:_JUDGED_NOTES], feel, bpm), feel)
        for feel in feels or [plain_feel(meter or Meter())]
    ]
    beat, feel = max(tries, key=lambda pair: pair[0].log_odds - _RARITY.get(pair[1].meter, 0))
    return beat if len(onsets_s) <= _JUDGED_NOTES else _follow(onsets_s, accents, feel, bpm)


def _follow(onsets_s: np.ndarray, accents: np.ndarray, feel: Feel, bpm: float | None) -> Beat:
    strength = strengths(feel.meter)[:, None]
    places = np.arange(len(strength))
    low, high = (0.8 * bpm, 1.25 * bpm) if bpm else (_SLOWEST_BPM, _FASTEST_BPM)
    log_bpm = np.arange(np.log(low), np.log(high), _TEMPO_STEP)
    sixteenth_s, tempi = 15 / np.exp(log_bpm), np.arange(len(log_bpm))
    drifts = np.arange(-3, 4)[:, None]
    sources = np.clip(tempi + drifts, 0, len(tempi) - 1)
    tempo_odds = -0.5 * ((log_bpm - np.log(bpm or feel.usual_bpm)) / (0.08 if bpm else 0.25)) ** 2
    scores = 0.4 * (strength - 2) + (places == 0)[:, None] + accents[0][strength] + tempo_odds
    trail = []
    for gap_s, accent in zip(np.diff(onsets_s), accents[1:], strict=True):
        drifted = scores[:, sources] - _DRIFT_COST * np.abs(drifts) / np.sqrt(max(1, gap_s))
        # [choice, tempo]: the gap in sixteenths, a few either side of the nearest.
        steps = np.maximum(1, np.round(gap_s / sixteenth_s).astype(int) + np.arange(-2, 3)[:, None])
        error = (gap_s - steps * sixteenth_s) / (0.025 + 0.03 * gap_s)
        origin = (places[:, None, None] - steps) % len(places)
        rhythm = feel.gaps[origin, np.minimum(steps, LONGEST_GAP) - 1]
        options = drifted.max(1)[origin, tempi] + rhythm - 3.5 * np.log1p(error**2 / 6)
        scores = options.max(1) + accent[strength] + 0.25 * tempo_odds
        taken = steps[options.argmax(1), tempi].astype(np.int32)
        trail.append((taken, sources[drifted.argmax(1), tempi].astype(np.int8)))
    scores += 0.4 * (strength - 2)
    place, tempo = divmod(int(scores.argmax()), len(tempi))
    gaps = []
    for taken, before in reversed(trail):
        gaps.append(int(taken[place, tempo]))
        place = (place - gaps[-1]) % len(places)
        tempo = before[place, tempo]
    return Beat(feel.meter, np.cumsum([place, *reversed(gaps)]) / 4, float(scores.max()))
