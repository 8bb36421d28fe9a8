"""Hearing a trill, turn, mordent or tremolo as the one note that is written.

How many notes an ornament has, how fast they go and which comes first are the player's choice.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sideman.music.performance import Performance
from sideman.takes.following import follow
from sideman.takes.reference import Reference

_WHOLE_TONE = 2


def fold_ornaments(take: Performance, reference: Reference) -> tuple[Performance, np.ndarray]:
    """The take with one note for each ornament, and the index in that of each played note."""
    first = np.arange(len(take))
    if not (reference.piece.ornaments and len(take)):
        return take, first
    end_s, pitch, velocity = take.end_s.copy(), take.pitch.copy(), take.velocity.copy()
    for main, run in _runs(take, reference):
        # A trill on other keys altogether is a mistake.
        if main in take.pitch[run]:
            first[run] = run[0]
            end_s[run[0]], pitch[run[0]] = take.end_s[run].max(), main
            velocity[run[0]] = round(take.velocity[run].mean())
    kept, folded_into = np.unique(first, return_inverse=True)
    plain = Performance(take.onset_s[kept], end_s[kept], pitch[kept], velocity[kept], take.pedal_s)
    return plain, folded_into


def _runs(take: Performance, reference: Reference) -> Iterator[tuple[int, list[int]]]:
    """Each time that an ornament was played: its written pitch, and the notes that made it up."""
    owners = _owners(reference)
    path = follow(take, reference, owners >= 0)
    owner, leaps = owners[take.pitch, path.chord], np.cumsum(path.leapt)
    runs = defaultdict(list)
    for note in np.flatnonzero(owner >= 0).tolist():
        runs[leaps[note], owner[note]].append(note)
    return ((reference.notes.pitch[written], run) for (_, written), run in runs.items())


def _owners(reference: Reference) -> np.ndarray:
    """By key and chord: the written note whose ornament may strike that key there, or -1."""
    notes, ornamented = reference.notes, _ornamented(reference)
    owners = np.full((128, len(reference.chord_s)), -1, dtype=np.int32)
    stops = np.searchsorted(reference.chord_s, notes.end_s - 0.01)
    for index, keys in ornamented.items():
        owners[list(keys), reference.chord[index] : stops[index]] = index
    # A key that is written in the chord is there for its own sake.
    owners[notes.pitch, reference.chord] = -1
    for index in ornamented:
        owners[notes.pitch[index], reference.chord[index] : stops[index]] = index
    return owners


def _ornamented(reference: Reference) -> dict[int, set[int]]:
    """For each written note that has an ornament, the keys that it may be played with."""
    # The two halves of a tremolo are written one after the other, and played in turn.
    shaken_at = defaultdict(set)
    for start, end, pitch, sign in reference.piece.ornaments:
        for edge in (start, end) if sign == "tremolo" else ():
            shaken_at[round(edge, 3)].add(pitch)
    order = np.lexsort((reference.start, reference.notes.pitch))
    places = list(zip(reference.notes.pitch[order], reference.start[order], strict=True))
    found: dict[int, set[int]] = defaultdict(set)
    for start, end, pitch, sign in reference.piece.ornaments:
        keys = set(range(max(0, pitch - _WHOLE_TONE), min(128, pitch + _WHOLE_TONE + 1)))
        if sign == "tremolo":
            keys = shaken_at[round(start, 3)] | shaken_at[round(end, 3)]
        # The sign may stand on the second of two tied notes.
        found[int(order[bisect_right(places, (pitch, start + 1e-6)) - 1])] |= keys
    return found
