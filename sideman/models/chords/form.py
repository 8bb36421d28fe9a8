"""Finding verses and choruses in a bare melody.

A small Transformer reads each bar's height, pace and repeats, and says how likely it is to be in a
chorus and to begin a section. The sections are the best cut of those into likely lengths.
"""

from itertools import pairwise

import numpy as np

from sideman.models.chords.attention import tag_steps
from sideman.models.chords.tune import Tune, around
from sideman.music.sections import Section

_LONGEST = 32
# Log-odds for a section of each length in bars, from 1.
_LENGTHS = np.arange(1, _LONGEST + 1)
_LENGTH_ODDS = np.select([_LENGTHS % n == 0 for n in (8, 4, 2)], [2.1, 1.2, 0], -0.7)
_LENGTH_ODDS[:3] -= 1.5
_LABEL_WEIGHT = 0.35
_SUNG = ("verse", "chorus")
_REPEAT = 0.72
_CERTAIN = 10
# So few empty bars before a tune are a count-in, and no part of its first section.
_LONGEST_COUNT_IN = 3


def form_features(tune: Tune) -> np.ndarray:
    """[bar, feature], measured against the song's own habits."""
    roll, sung = tune.roll, tune.sung > 0
    sounding = tune.by_bar(roll.sounding.mean(1)) + 1e-9
    onsets = tune.by_bar(roll.onset.mean(1))
    top = np.maximum.reduceat(np.where(roll.sounding, roll.pitch, -99).max(1), tune.grid.bar_starts)
    traits = np.column_stack(
        [
            tune.by_bar((roll.pitch * roll.sounding).mean(1)) / sounding / 3,
            top / 3,
            8 * onsets,
            4 * sounding,
            np.log((sounding + 0.1) / (onsets + 0.05)) * 2,
        ]
    )
    traits = (traits - traits[sung].mean(0)) * sung[:, None]
    progress = (np.cumsum(sung) - sung) / sung.sum()
    passage = np.clip((tune.passage_likeness(1, 2) - 0.6) / 0.25, 0, 1) * sung[:, None]
    middle = passage.shape[1] // 2
    heard_at = np.where(passage > 0.5, progress[tune.others], progress[:, None])
    weight = passage.sum(1, keepdims=True) + 1
    behind, ahead = (np.clip(tune.passage_likeness(*span) - 0.5, 0, 1) for span in ((2, 0), (0, 2)))
    behind = np.roll(behind, 1, axis=0)
    lags = np.clip(middle + np.array([-16, -8, -4, -2, -1, 1, 2, 4, 8, 16]), 0, 2 * middle)
    scale = tune.views.scale[tune.grid.bar_starts]
    first, last = tune.grid.bar_starts, tune.grid.bar_starts + tune.pulse_counts - 1
    bars_in = np.arange(len(sung)) - (tune.sung > 0.3).argmax()
    columns = [
        traits,
        around(traits, 1, 2) / 4,
        (around(traits, 0, 3) - np.roll(around(traits, 3, 0), 1, axis=0)) / 4,
        (np.einsum("bl,blt->bt", passage, traits[tune.others]) + traits) / weight,
        np.take_along_axis(tune.by_bar(roll.chroma), (np.arange(12) + scale[:, None]) % 12, 1) * 2,
        np.column_stack([sung, np.ones(len(sung)), progress, heard_at.min(1), heard_at.max(1)]),
        np.log1p([passage[:, :middle].sum(1), passage[:, middle:].sum(1)]).T,
        np.log(weight) - np.log(weight[sung]).mean(),
        np.column_stack([(ahead - behind).max(1), (behind - ahead).max(1), ahead.max(1)]) * 3,
        tune.likeness[:, lags],
        np.column_stack([roll.onset[first, 0], roll.sounding[first].mean(1)]),
        np.column_stack([roll.onset[last].mean(1), roll.sounding[last].mean(1)]),
        np.column_stack([bars_in % 4 == 0, bars_in % 8 == 0, np.clip(bars_in / 16, -1, 2)]),
        np.tile(np.log2([sung.sum() / 64, tune.bpm.mean() / 100]).clip(-3, 1) / 2, (len(sung), 1)),
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32)


def find_sections(tune: Tune) -> tuple[Section, ...]:
    return cut_sections(tune, tag_steps("form", form_features(tune)))


def cut_sections(tune: Tune, logits: np.ndarray) -> tuple[Section, ...]:
    """From the form network's [bar, (chorus, beginning)] logits."""
    sung, beginning = tune.sung > 0, logits[:, 1].copy()
    entry = int(tune.roll.sounding.any(1).argmax())
    opening = tune.grid.bar[entry]
    if 3 * tune.grid.place[entry] >= 2 * tune.grid.count[entry] and sung[opening + 1 :].any():
        # The tune's first notes are a pickup: its first section begins with the next bar.
        sung[opening], beginning[opening + 1] = False, _CERTAIN
    elif opening <= _LONGEST_COUNT_IN:
        beginning[opening] = _CERTAIN
    # A passage and its repeats pool their evidence.
    echo = np.clip((tune.passage_likeness(1, 2) - 0.7) / 0.2, 0, 1)
    chorus = (logits[:, 0] + (echo * logits[tune.others, 0]).sum(1)) / (1 + echo.sum(1))
    evidence = np.append(0, np.cumsum(chorus * sung))
    best, lengths = np.zeros(len(sung) + 1), np.zeros(len(sung) + 1, int)
    for end in range(1, len(sung) + 1):
        starts = end - _LENGTHS[:end]
        scores = best[starts] + beginning[starts] * (starts > 0) + _LENGTH_ODDS[:end]
        scores += _LABEL_WEIGHT * np.maximum(evidence[end] - evidence[starts], 0)
        best[end], lengths[end] = scores.max(), scores.argmax() + 1
    cuts = [len(sung)]
    while cuts[0]:
        cuts.insert(0, cuts[0] - lengths[cuts[0]])
    sections: list[Section] = []
    bars, heard = tune.melody.bars, False
    for first, stop in pairwise(cuts):
        # A bar or two of pickup doesn't make an instrumental stretch a verse.
        quiet = np.mean((tune.sung * sung)[first:stop]) < 0.3 * np.mean(tune.sung[sung])
        if quiet and sung[first:stop].sum() < sung.sum() / 2:
            name = "intro" if not heard else "interlude" if sung[stop:].any() else "outro"
        else:
            name, heard = "chorus" if evidence[stop] > evidence[first] else "verse", True
        before = sections[-1].name if sections else None
        # A single bar is the end of the last verse or chorus, and not one of its own.
        tail = stop - first == 1 and before in _SUNG and name in _SUNG
        if tail or (before == name and name not in _SUNG):
            sections[-1] = sections[-1]._replace(end=bars[stop - 1].end)
        else:
            sections.append(Section(bars[first].start, bars[stop - 1].end, name))
    if all(section.name != "verse" for section in sections):
        # A chorus is only that by contrast.
        return tuple(s._replace(name="verse") if s.name == "chorus" else s for s in sections)
    return tuple(sections)


def bar_spans(tune: Tune, sections: tuple[Section, ...]) -> list[range]:
    """The bars of each section, to the nearest bar line."""
    lines = tune.grid.edges[[*tune.grid.bar_starts, -1]]
    nearest = np.interp([section[:2] for section in sections], lines, range(len(lines)))
    return [range(first, stop) for first, stop in nearest.round().astype(int).tolist()]


def find_repeats(tune: Tune, sections: tuple[Section, ...]) -> tuple[int, ...]:
    """For each section, the first of the same name with the same tune: itself, if none has."""
    spans, repeats = bar_spans(tune, sections), list(range(len(sections)))
    middle = tune.likeness.shape[1] // 2
    for index, span in enumerate(spans):
        for earlier in range(index - 1, -1, -1):
            lag = span.start - spans[earlier].start
            if lag > middle:
                break
            size = min(len(span), len(spans[earlier]))
            bars = slice(span.start, span.start + size)
            weight = tune.sung[bars] + tune.sung[span.start - lag :][:size]
            alike = tune.likeness[bars, middle - lag] @ weight > _REPEAT * weight.sum() > 0
            if alike and sections[earlier].name == sections[index].name and 2 * size >= len(span):
                repeats[index] = repeats[earlier]
    return tuple(repeats)
