"""What the rating network reads, in training and in use: a frame for each chord or single note.

A frame is a piano roll of 88 keys, centred on the take's middle pitch, followed by `CUES`. Frames
follow the notes and not a clock, so neither transposing a take nor starting it later changes them.
"""

from typing import NamedTuple

import numpy as np

from sideman.models.rating.rubato import straightened
from sideman.music.performance import Performance
from sideman.music.touch import around, chord_indices, pedal_lifts_s

KEYS = 88
HEARD_CUES = (
    *("wait", "change", "spread", "unlike", "off_grid", "gap", "level", "swell", "bump"),
    *("balance", "legato", "pedal", "clash", "foreign", "size"),
)
REFERENCE_CUES = ("guided", "wrong", "extra", "missed", "stopped", "badly_held", "untimely", "slow")
CUES = HEARD_CUES + REFERENCE_CUES

_TOGETHER_S = 0.09
_SIMPLE_RATIOS = np.log([1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4, 6, 8])
_DIATONIC = np.array([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1])


class Faults(NamedTuple):
    """What a reference shows about each played note. `missed` counts written notes left out
    there, and `stretch` is played seconds for each written one, or 0 if unknown."""

    wrong: np.ndarray
    extra: np.ndarray
    missed: np.ndarray
    stopped: np.ndarray
    badly_held: np.ndarray
    onset_error_s: np.ndarray
    stretch: np.ndarray


class _Chords:
    def __init__(self, take: Performance) -> None:
        self.of_note = chord_indices(take.onset_s, _TOGETHER_S)
        self.firsts = np.flatnonzero(np.diff(self.of_note, prepend=-1))
        self.sizes = np.bincount(self.of_note)
        self.tops = np.lexsort((take.pitch, self.of_note))[self.firsts + self.sizes - 1]
        waits_s = np.diff(self.mean(take.onset_s))
        self.wait_s = np.append(waits_s, np.median(waits_s[-8:]) if len(waits_s) else 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_note, values)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(values) / self.sizes


def count_frames(take: Performance) -> int:
    return int(chord_indices(take.onset_s, _TOGETHER_S).max(initial=-1)) + 1


def frames(take: Performance, faults: Faults | None = None) -> np.ndarray:
    take = take if faults else straightened(take)
    chords = _Chords(take)
    middle = int(np.floor(np.median(take.pitch)))
    # Keyboards differ in how hard they must be struck, so only the differences count.
    loudness = (take.velocity - take.velocity.mean()) / 16
    table = np.zeros((len(chords.sizes), KEYS + len(CUES)), dtype=np.float32)
    key = np.clip(take.pitch - middle + KEYS // 2, 0, KEYS - 1)
    table[chords.of_note, key] = np.clip(0.5 + loudness / 6, 0.1, 1)
    cues = _time_cues(take, chords) | _touch_cues(take, chords, loudness, middle)
    cues |= _pitch_cues(take, chords) | (_reference_cues(faults, chords) if faults else {})
    for name, values in cues.items():
        table[:, KEYS + CUES.index(name)] = values
    return table


def _time_cues(take: Performance, chords: _Chords) -> dict[str, np.ndarray]:
    wait = np.log(np.clip(chords.wait_s, 0.03, 8))
    nearby = around(wait, 8)
    ratio = wait - np.median(nearby, axis=1)
    spread_s = take.onset_s[chords.firsts + chords.sizes - 1] - take.onset_s[chords.firsts]
    return {
        "wait": np.clip(wait + 1, -1.5, 2),
        "change": np.clip(np.diff(wait, prepend=wait[0]), -2, 2),
        "spread": spread_s / 0.04,
        # Steady playing, swung or straight, comes back to the same few intervals.
        "unlike": 6 * np.minimum(np.sort(np.abs(nearby - wait[:, None]), axis=1)[:, 2], 0.35),
        "off_grid": 8 * np.minimum(np.abs(ratio[:, None] - _SIMPLE_RATIOS).min(axis=1), 0.25),
        "gap": 3 * np.clip(wait - np.percentile(around(wait, 16), 85, axis=1), 0, 1),
    }


def _touch_cues(
    take: Performance, chords: _Chords, loudness: np.ndarray, middle: int
) -> dict[str, np.ndarray]:
    level = chords.mean(loudness)
    tune = np.zeros(len(take), dtype=bool)
    tune[chords.tops] = take.pitch[chords.tops] >= middle

    def lately(chosen: np.ndarray) -> np.ndarray:
        total, count = (around(chords.total(x), 4).sum(axis=1) for x in (loudness * chosen, chosen))
        return np.where(count > 0, total / np.maximum(count, 1), np.nan)

    onset_s = take.onset_s[chords.firsts]
    sounding_s = np.maximum.reduceat(pedal_lifts_s(take, take.end_s), chords.firsts) - onset_s
    halfway_s = onset_s + chords.wait_s / 2
    top = loudness[chords.tops]
    return {
        "level": level,
        "swell": 2 * np.abs(around(level, 5).mean(axis=1)),
        "bump": np.minimum(np.abs(np.diff(top, prepend=top[0])), 2.5),
        "balance": np.clip(np.nan_to_num(lately(tune) - lately(~tune)), -2, 2),
        "legato": 2 * np.clip(sounding_s / chords.wait_s, 0, 1) - 1,
        "pedal": pedal_lifts_s(take, halfway_s) > halfway_s,
    }


def _pitch_cues(take: Performance, chords: _Chords) -> dict[str, np.ndarray]:
    # Counted from the first note, so that ties fall the same way in every key.
    degree = (take.pitch - take.pitch[0]) % 12
    struck = np.zeros((len(chords.sizes), 12))
    struck[chords.of_note, degree] = 1
    scales = np.array([np.roll(_DIATONIC, step) for step in range(12)])
    fits = np.column_stack([around(fit, 16).sum(axis=1) for fit in scales @ struck.T])
    return {
        "clash": 2 * (struck * np.roll(struck, 1, axis=1)).any(axis=1),
        "foreign": 2 * (struck * (1 - scales[fits.argmax(axis=1)])).any(axis=1),
        "size": np.log(chords.sizes),
    }


def _reference_cues(faults: Faults, chords: _Chords) -> dict[str, np.ndarray]:
    counted = ("wrong", "extra", "missed", "stopped", "badly_held")
    cues = {
        name: 2 * np.sqrt(np.minimum(chords.total(getattr(faults, name)), 4)) for name in counted
    }
    beat_s = np.clip(np.median(around(chords.wait_s, 8), axis=1), 0.2, 1)
    stretch = np.maximum.reduceat(faults.stretch, chords.firsts)
    return cues | {
        "guided": np.ones(len(beat_s)),
        "untimely": 5 * np.minimum(chords.mean(np.abs(faults.onset_error_s)) / beat_s, 0.6),
        "slow": 2 * np.log(np.clip(stretch, 1, 2)),
    }
