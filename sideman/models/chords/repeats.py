"""Making the most of repeats: pooled evidence going in, and the same harmony coming out."""

from dataclasses import replace

import numpy as np

from sideman.models.chords.form import bar_spans
from sideman.models.chords.progression import Beliefs
from sideman.models.chords.triads import TRIADS, turned
from sideman.models.chords.tune import Tune
from sideman.music.sections import Section

_POOLED = 5
# A bar of a repeat that is less like its model than this is a variation, and gets its own chords.
_SAME_BAR = 0.45


def pooled(tune: Tune, beliefs: Beliefs, free: np.ndarray) -> Beliefs:
    """Each pulse's beliefs averaged with those at the `free` pulses where its passage recurs."""
    grid, scale = tune.grid, tune.views.scale
    alike = np.minimum(tune.passage_likeness(1, 1), tune.likeness + 0.1)
    alike = np.clip((alike - 0.7) / 0.25, 0, 1) * (tune.sung > 0)[:, None]
    lags = np.argsort(-alike, axis=1, kind="stable")[:, :_POOLED]
    weights = np.take_along_axis(alike, lags, axis=1)[grid.bar].astype(np.float32)
    own = np.arange(len(grid))
    bars = np.take_along_axis(tune.others, lags, axis=1)[grid.bar]
    echoes = grid.bar_starts[bars] + (own - grid.bar_starts[grid.bar])[:, None]
    echoes = np.where(weights > 0, echoes, own[:, None])
    weights *= free[echoes]
    triads, change, readings = beliefs.triads.copy(), beliefs.change.copy(), beliefs.readings.copy()
    for echo, weight in zip(echoes.T, weights.T[:, :, None], strict=True):
        there = beliefs.triads[echo]
        moved = np.flatnonzero(scale[echo] != scale)
        turn = turned(np.arange(TRIADS)[None], (scale[echo] - scale)[moved, None])
        there[moved] = np.take_along_axis(there[moved], turn[:, None], axis=2)
        triads += weight[:, None] * there
        change += weight[:, 0] * beliefs.change[echo]
        readings += weight * beliefs.readings[echo]
    total = 1 + weights.sum(1, keepdims=True)
    return replace(
        beliefs,
        triads=triads / total[:, None],
        change=change / total[:, 0],
        readings=readings / total,
    )


def leaders(
    tune: Tune, sections: tuple[Section, ...], repeats: tuple[int, ...], fixed: np.ndarray
) -> np.ndarray:
    """For each pulse, the pulse whose chord it takes: its place in the section that it repeats,
    or in a repeat where that place is `fixed`. Most pulses lead themselves."""
    grid, spans = tune.grid, bar_spans(tune, sections)
    own = np.arange(len(grid))
    first = own.copy()
    for span, model in zip(spans, repeats, strict=True):
        for bar, source in zip(span, spans[model], strict=False):
            count = tune.pulse_counts[bar]
            if (
                count == tune.pulse_counts[source]
                and tune.shapes[bar] @ tune.shapes[source] > _SAME_BAR
            ):
                first[grid.bar_starts[bar] :][:count] = grid.bar_starts[source] + np.arange(count)
    leader = own.copy()
    leader[first[fixed][::-1]] = own[fixed][::-1]
    return np.where(fixed, own, leader[first])
