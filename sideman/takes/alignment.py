"""Pairing each played note with the written note that it was meant to be.

The take is cut into passes wherever the player leapt. Within a pass, the chords that were found
say when each written note was due; notes of one pitch are then paired in order, and what is
left over is paired across pitches as wrong notes.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sideman.music.performance import Performance
from sideman.music.touch import medians
from sideman.takes.following import follow
from sideman.takes.reference import Reference

_WIDEST_SLIP = 12
_REACH_S = 1.0
_SLIP_REACH_S = 0.25


class Pass(NamedTuple):
    """Playing that goes straight on: a range of played notes and the written ones it covers."""

    played: range
    written: range


@dataclass(frozen=True, eq=False)
class Alignment:
    """For each played note, `written` is its index in the reference or -1 for an extra note,
    and `correct` is whether it also has the written pitch."""

    written: np.ndarray
    correct: np.ndarray
    passes: tuple[Pass, ...]

    def unplayed(self, one_pass: Pass) -> np.ndarray:
        covered = np.arange(one_pass.written.start, one_pass.written.stop)
        return np.setdiff1d(covered, self.written[one_pass.played.start : one_pass.played.stop])

    def broken_off(self) -> list[Pass]:
        """The passes after which the player went back."""
        return [a for a, b in pairwise(self.passes) if b.written.start < a.written.stop]


class _Due(NamedTuple):
    """For each written note: when it was due, the room there is either side of that because none
    of its chord was heard, and the time from there to the nearest other chord."""

    at_s: np.ndarray
    earliest_s: np.ndarray
    latest_s: np.ndarray
    gap_s: np.ndarray


def align(take: Performance, reference: Reference) -> Alignment:
    written, passes = np.full(len(take), -1), []
    if len(take):
        path = follow(take, reference)
        cuts = sorted({0, *np.flatnonzero(path.leapt).tolist(), len(take)})
        for first, stop in pairwise(cuts):
            played = slice(first, stop)
            found = _align_pass(
                take.onset_s[played], take.pitch[played], path.chord[played], reference
            )
            written[played] = found
            if len(chords := reference.chord[found[found >= 0]]):
                covered = reference.first_notes[[chords.min(), chords.max() + 1]]
                passes.append(Pass(range(first, stop), range(*covered)))
    correct = (written >= 0) & (reference.notes.pitch[written] == take.pitch)
    return Alignment(written, correct, tuple(passes))


def _align_pass(
    onset_s: np.ndarray, pitch: np.ndarray, path: np.ndarray, reference: Reference
) -> np.ndarray:
    edges = np.clip([path.min() - 1, path.max() + 2], 0, len(reference.chord_s))
    first, stop = reference.first_notes[edges]
    chord, written_pitch = reference.chord[first:stop] - edges[0], reference.notes.pitch[first:stop]
    chord_s, path = reference.chord_s[slice(*edges)], path - edges[0]
    heard = np.isin(128 * path + pitch, 128 * chord + written_pitch)
    found = np.full(len(pitch), -1)
    for _ in range(2):
        if not heard.any():
            return found
        due = _Due(*(times[chord] for times in _chord_times(onset_s[heard], path[heard], chord_s)))
        found = _same_pitches(onset_s, pitch, written_pitch, due)
        heard, path = found >= 0, chord[found]
    _add_wrong_notes(found, onset_s, pitch, written_pitch, due)
    return np.where(found >= 0, found + first, -1)


def _chord_times(onset_s: np.ndarray, chord: np.ndarray, chord_s: np.ndarray) -> _Due:
    known, known_s = medians(chord, onset_s)
    # Hands drift apart, so the chords may not have come in order.
    known_s = (np.maximum.accumulate(known_s) + np.minimum.accumulate(known_s[::-1])[::-1]) / 2
    written_s = chord_s[known]
    span_s = written_s[-1] - written_s[0]
    pace = (known_s[-1] - known_s[0]) / span_s if span_s else 1.0
    outside_s = chord_s - np.clip(chord_s, written_s[0], written_s[-1])
    at_s = np.interp(chord_s, written_s, known_s) + pace * outside_s
    everyone, bounds_s = np.arange(len(chord_s)), np.r_[-np.inf, known_s, np.inf]
    earliest_s = bounds_s[np.searchsorted(known, everyone, side="right")]
    latest_s = bounds_s[np.searchsorted(known, everyone) + 1]
    gaps_s = np.diff(at_s, prepend=-np.inf, append=np.inf)
    return _Due(
        at_s,
        np.where(np.isfinite(earliest_s), earliest_s, at_s),
        np.where(np.isfinite(latest_s), latest_s, at_s),
        np.minimum(np.minimum(gaps_s[:-1], gaps_s[1:]), 2.0),
    )


def _candidates(
    onset_s: np.ndarray, due: _Due, among: np.ndarray, reach_s: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of a played note and one of the written notes `among`, and how far apart they are."""
    firsts = np.searchsorted(np.maximum.accumulate(due.latest_s[among]), onset_s - reach_s)
    stops = np.searchsorted(np.maximum.accumulate(due.earliest_s[among]), onset_s + reach_s)
    counts = np.clip(stops - firsts, 0, 64)
    played = np.repeat(np.arange(len(onset_s)), counts)
    written = among[np.arange(len(played)) + np.repeat(firsts - np.cumsum(counts) + counts, counts)]
    at_s = onset_s[played]
    outside_s = np.abs(at_s - np.clip(at_s, due.earliest_s[written], due.latest_s[written]))
    return (
        played,
        written,
        0.7 * outside_s + 0.3 * np.minimum(np.abs(at_s - due.at_s[written]), outside_s + 0.3),
    )


def _same_pitches(
    onset_s: np.ndarray, pitch: np.ndarray, written_pitch: np.ndarray, due: _Due
) -> np.ndarray:
    found = np.full(len(pitch), -1)
    for key in np.intersect1d(pitch, written_pitch):
        notes = np.flatnonzero(pitch == key)
        among = np.flatnonzero(written_pitch == key)
        played, written, apart_s = _candidates(onset_s[notes], due, among, _REACH_S)
        gains = 1 - apart_s / np.clip(0.2 + 0.8 * due.gap_s[written], 0, _REACH_S)
        good = gains > 0
        for index, match in _best_in_order(played[good], written[good], gains[good]):
            found[notes[index]] = match
    return found


def _best_in_order(
    played: np.ndarray, written: np.ndarray, gains: np.ndarray
) -> list[tuple[int, int]]:
    """The pairs of most total gain that keep both sides in order."""
    # The best chain that ends at each written note, kept only while totals rise.
    ends: list[int] = [-1]
    chains: list[tuple] = [(0.0, None, None)]
    order = np.lexsort((-written, played))
    for index, match, gain in zip(
        *(a[order].tolist() for a in (played, written, gains)), strict=True
    ):
        at = bisect_right(ends, match - 1)
        chain = (chains[at - 1][0] + gain, (index, match), chains[at - 1])
        if at < len(ends) and ends[at] == match and chains[at][0] >= chain[0]:
            continue
        stop = at
        while stop < len(ends) and chains[stop][0] <= chain[0]:
            stop += 1
        ends[at:stop], chains[at:stop] = [match], [chain]
    pairs, (_, pair, before) = [], chains[-1]
    while pair:
        pairs.append(pair)
        _, pair, before = before
    return pairs


def _add_wrong_notes(
    found: np.ndarray, onset_s: np.ndarray, pitch: np.ndarray, written_pitch: np.ndarray, due: _Due
) -> None:
    spare = np.flatnonzero(found < 0)
    unplayed = np.setdiff1d(np.arange(len(written_pitch)), found)
    played, written, apart_s = _candidates(onset_s[spare], due, unplayed, _REACH_S)
    played = spare[played]
    semitones = np.abs(pitch[played] - written_pitch[written])
    costs = apart_s / (_SLIP_REACH_S + 0.4 * due.gap_s[written]) + 0.06 * np.minimum(semitones, 8)
    taken = set()
    for pair in np.argsort(costs, kind="stable"):
        if (
            costs[pair] < 1
            and semitones[pair] <= _WIDEST_SLIP
            and found[played[pair]] < 0
            and written[pair] not in taken
        ):
            found[played[pair]] = written[pair]
            taken.add(written[pair])
