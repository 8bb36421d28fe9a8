"""Harmonising a whole melody: form, then progression, then colour."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from sideman.models.chords.colouring import coloured, shades
from sideman.models.chords.decoding import Decoder
from sideman.models.chords.features import UNKNOWN
from sideman.models.chords.form import bar_spans, find_repeats, find_sections
from sideman.models.chords.idioms import PHRASE_BARS, led_by_neighbours
from sideman.models.chords.progression import Beliefs, believe
from sideman.models.chords.repeats import leaders, pooled
from sideman.models.chords.triads import (
    TONES,
    TRIADS,
    chord_of,
    key_index,
    key_of,
    triads_on,
    turned,
)
from sideman.models.chords.tune import Tune, tune_of
from sideman.models.chords.viterbi import best_path
from sideman.music.chords import Chord, ChordSpan, merged, overlaid
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.sections import Section

Chart = tuple[ChordSpan, ...]

_FORCED = 100.0
# The share of its probability that a chord keeps where it is to be avoided.
_AVOIDED = 0.04
# In nats over all the pulses that it lasts.
_KEY_CHANGE_COST = 60.0
# Each takes a run of the colouring network, and the rest are too unlikely to be worth one.
_SHADED_TRIADS = 8


@dataclass(frozen=True)
class Taste:
    """Each from 0 to 1: `colour` from triads to rich chords, `pace` from slow changes to busy."""

    colour: float = 0.5
    pace: float = 0.5


@dataclass(frozen=True)
class Harmony:
    """`key` is the one that lasts longest of the (start, key) pairs in `keys`.

    `repeats[i]` is the index of the first section that section i repeats, or i itself.
    """

    key: Key
    keys: tuple[tuple[float, Key], ...]
    sections: tuple[Section, ...]
    chords: Chart
    alternatives: tuple[Chart, ...]
    repeats: tuple[int, ...]


def harmonize(
    melody: Melody,
    *,
    fixed: Sequence[ChordSpan] = (),
    avoid: Sequence[ChordSpan] = (),
    key: Key | None = None,
    taste: Taste = Taste(),
    seed: int = 0,
    alternatives: int = 0,
) -> Harmony:
    """Chords from 0 to the melody's end. Seed 0 gives the model's best guess.

    The `fixed` spans come back as they are, and the rest fits around them. The answer steers away
    from the spans in `avoid`. Sections are found if the melody names none.
    """
    tune = tune_of(melody)
    sections = melody.sections or find_sections(tune)
    repeats = find_repeats(tune, sections)
    given, avoided = (triads_on(tune.grid, chart, tune.origin) for chart in (fixed, avoid))
    leader, own = leaders(tune, sections, repeats, given >= 0), np.arange(len(given))
    # A bar that is being rewritten mustn't copy its old self from a repeat.
    leader = np.where((avoided >= 0) & (given[leader] >= 0), own, leader)
    known = turned(given[leader], tune.views.scale - tune.views.scale[leader])
    beliefs = pooled(tune, _beliefs(tune, sections, known, key), known < 0)
    if avoid:
        odds = beliefs.triads * _AVOIDED ** (avoided[:, None, None] == np.arange(TRIADS))
        beliefs = replace(beliefs, triads=odds / odds.sum(2, keepdims=True))
    keys = best_path(np.log(beliefs.keys + 1e-6), np.full(len(given), -_KEY_CHANGE_COST))
    if key is not None:
        keys[:] = key_index(key, tune.origin)
    bias = _FORCED * (known[:, None] == np.arange(TRIADS))
    # The closing cadence is the last repeat's own, unless an earlier one's was fixed.
    ending = _cadence(tune, int(keys[-1]), bias)
    leader = np.where((own >= ending) & (known < 0), own, leader)
    decoder = Decoder(tune, beliefs, bias, _phrases(tune, sections), leader, taste.pace)
    charts = [
        _chart(tune, path, leader, fixed, taste.colour)
        for path in islice(decoder.progressions(seed), 1 + alternatives)
    ]
    changes = np.flatnonzero(np.diff(keys, prepend=-1))
    lines = tune.grid.edges[tune.grid.bar_starts[tune.grid.bar[changes]]]
    return Harmony(
        key=key_of(int(np.bincount(keys).argmax()), tune.origin),
        keys=tuple(
            (float(at), key_of(int(keys[i]), tune.origin))
            for at, i in zip(lines, changes, strict=True)
        ),
        sections=sections,
        chords=charts[0],
        alternatives=tuple(charts[1:]),
        repeats=repeats,
    )


def rank_chords(
    melody: Melody,
    chart: Sequence[ChordSpan],
    start: float,
    end: float,
    *,
    key: Key | None = None,
    colour: float = Taste.colour,
) -> list[tuple[Chord, float]]:
    """Chords in root position for `start` to `end` of the chart, best first, with probabilities:
    that of the triad, times that of its colour between these neighbours."""
    tune = tune_of(melody)
    given = triads_on(tune.grid, chart, tune.origin)
    first = min(int(tune.grid.nearest(start)), len(given) - 1)
    spot = slice(first, max(first + 1, int(tune.grid.nearest(end))))
    given[spot] = UNKNOWN
    beliefs = _beliefs(tune, melody.sections or find_sections(tune), given, key)
    odds = beliefs.triads[spot, 0].mean(0)
    path = np.where(given < 0, beliefs.triads[:, 0].argmax(1), given)
    chances: dict[Chord, float] = defaultdict(float)
    for rank, triad in enumerate(np.argsort(-odds, kind="stable").tolist()):
        path[spot] = triad
        plain = [(chord_of(triad).transposed(tune.origin), 1.0)]
        for chord, share in shades(tune, path, first, colour) if rank < _SHADED_TRIADS else plain:
            chances[chord] += share * float(odds[triad])
    return sorted(chances.items(), key=lambda pair: -pair[1])


def _beliefs(
    tune: Tune, sections: tuple[Section, ...], given: np.ndarray, key: Key | None
) -> Beliefs:
    views, named, chorus = tune.views, np.full(len(given), UNKNOWN), np.zeros(len(given))
    if key is not None:
        named[:] = key_index(key, tune.origin)
        views = replace(views, scale=np.full(len(given), (key.relative_major - tune.origin) % 12))
    for start, end, name in sections:
        chorus[tune.grid.nearest(start) : tune.grid.nearest(end)] = name == "chorus"
    beliefs = believe(views, tune.bpm, chorus if chorus.any() else chorus + 0.5, given, named)
    return replace(beliefs, triads=led_by_neighbours(beliefs.triads, given, views.scale))


def _phrases(tune: Tune, sections: tuple[Section, ...]) -> list[range]:
    """Every bar, in runs of up to four that begin with each section."""
    lines = sorted({0, *(span.start for span in bar_spans(tune, sections)), len(tune.sung)})
    return [
        range(first, min(first + PHRASE_BARS, stop))
        for start, stop in pairwise(lines)
        for first in range(start, stop, PHRASE_BARS)
    ]


def _cadence(tune: Tune, key: int, bias: np.ndarray) -> int:
    """Add to `bias` what closes the song, and return the pulse from which that holds.

    The last note gets the tonic if it can, and else the dominant. Before a tonic come the
    dominant or the subdominant, where the tune allows.
    """
    grid, last = tune.grid, tune.melody.notes[-1]
    tone, tonic = (last.pitch - tune.origin) % 12, key % 12
    dominant, subdominant = (tonic + 7) % 12, int(turned(np.array(key), 5))
    final = next((triad for triad in (key, dominant) if TONES[triad, tone]), None)
    # A last note that is pushed ahead of its beat belongs to that beat.
    arrival = min(int(np.searchsorted(grid.edges, last.start - 0.1)), len(grid) - 1)
    if final is None:
        return len(grid)
    bias[arrival:, final] += 1.5
    bar_start = int(grid.bar_starts[grid.bar[arrival]])
    if TONES[final] @ tune.roll.chroma[bar_start : arrival + 1].sum(0) > 0.6 * (
        arrival - bar_start
    ):
        arrival = bar_start
        bias[arrival:, final] += 0.5
    approach = max(0, arrival - 2)
    if final == key:
        bias[approach:arrival, [dominant, subdominant]] += 0.3, 0.2
    return int(grid.bar_starts[grid.bar[approach]])


def _chart(
    tune: Tune, path: np.ndarray, leader: np.ndarray, fixed: Sequence[ChordSpan], colour: float
) -> Chart:
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    chords: list[Chord | None] = list(coloured(tune, starts, path[starts], colour))
    if colour and TONES[path[-1], (tune.melody.notes[-1].pitch - tune.origin) % 12]:
        # A suspension or an inversion would leave the ending open.
        chords[-1] = chord_of(int(path[-1])).transposed(tune.origin)
    edges = tune.grid.edges.tolist()
    by_pulse = [chords[index] for index in np.cumsum(np.diff(path, prepend=path[0]) != 0).tolist()]
    for start, end, chord in fixed:
        pulses = range(int(tune.grid.nearest(start)), int(tune.grid.nearest(end)))
        by_pulse[pulses.start : pulses.stop] = [chord] * len(pulses)
    spans, scale = [], tune.views.scale.tolist()
    for pulse, source in enumerate(leader.tolist()):
        # Colour changes only with the triad, or where a fixed chord is copied.
        chord, shift = by_pulse[source], scale[pulse] - scale[source]
        chord = chord.transposed(shift) if chord and shift else chord
        spans.append(ChordSpan(edges[pulse], edges[pulse + 1], chord))
    return overlaid(merged(spans), fixed)
