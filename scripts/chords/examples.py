"""Lead sheets as arrays for the progression network, and random batches of them."""

import pickle
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from scripts.chords import corpora
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.chords.attention import WINDOW
from sideman.models.chords.features import AHEAD, BEHIND, UNKNOWN, WIDTH, Views, features, views_of
from sideman.models.chords.memory import Memory
from sideman.models.chords.roll import Grid, Roll
from sideman.models.chords.triads import key_index, triads_on, turned
from sideman.music.melody import Melody
from sideman.music.meter import Meter, MeterMap

# Each corpus's usual share of the training windows.
SHARES = {"pop909": 0.44, "cocopops": 0.27, "standards": 0.22, "hymns": 0.07}
# Few songs are in other metres, so bars of 4/4 are bent into them: where each quarter lands.
_BENDS = {
    Meter(3, 4): (0, 1, 2, 2.5, 3),
    Meter(2, 4): (0, 0.5, 1, 1.5, 2),
    Meter(6, 8): (0, 1, 1.5, 2.5, 3),
}


@dataclass(frozen=True, eq=False)
class Example:
    """One row a pulse, with triads and keys counted from the melody's first note."""

    corpus: str
    weight: float
    bpm: float
    roll: Roll
    grid: Grid
    live: Views
    triads: np.ndarray
    keys: np.ndarray
    chorus: np.ndarray
    sung: np.ndarray

    @cached_property
    def whole(self) -> Views:
        return views_of(self.roll, self.grid)


def example_of(song: LeadSheet, weight: float = 1.0) -> Example:
    grid, origin = Grid.of(song.melody.bars), song.melody.notes[0].pitch
    roll = Roll.of(song.melody.notes, grid, origin)
    keys, chorus = np.full(len(grid), UNKNOWN), np.full(len(grid), 0.5)
    for start, key in song.keys:
        keys[grid.nearest(start) :] = key_index(key, origin)
    if any(section.name == "chorus" for section in song.melody.sections):
        for start, end, name in song.melody.sections:
            chorus[grid.nearest(start) : grid.nearest(end)] = name == "chorus"
    memory, heard = Memory(), []
    for at in range(len(grid)):
        heard.append(vars(memory.view(grid.place[at], grid.count[at], grid.compound[at])))
        memory.hear(roll.slots[at], roll.pitch[at], grid.place[at])
    live = Views(**{name: np.concatenate([view[name] for view in heard]) for name in heard[0]})
    return Example(
        corpus=song.corpus,
        weight=weight,
        bpm=song.melody.tempo.mean_bpm(0, song.melody.end),
        roll=Roll(roll.pitch, roll.sounding, roll.onset),
        grid=grid,
        live=replace(
            live, slots=live.slots.astype(np.float16), pitch=live.pitch.astype(np.float16)
        ),
        triads=triads_on(grid, song.chords, origin),
        keys=keys,
        chorus=chorus,
        sung=np.add.reduceat(roll.sounding.any(1), grid.bar_starts)[grid.bar] > 0,
    )


def _bent(song: LeadSheet, meter: Meter, quarters: tuple[float, ...]) -> LeadSheet:
    def bend(span: tuple) -> tuple:
        bars, within = np.divmod(span[:2], 4)
        start, end = bars * quarters[-1] + np.interp(within, range(5), quarters)
        return span._replace(start=start, end=end)

    old = song.melody
    notes, sections = tuple(map(bend, old.notes)), tuple(map(bend, old.sections))
    melody = Melody(notes, old.tempo, MeterMap.constant(meter), sections)
    return replace(song, melody=melody, chords=tuple(map(bend, song.chords)), keys=song.keys[:1])


def _variants(song: LeadSheet, chance: np.random.Generator) -> list[Example]:
    examples = [example_of(song)]
    if song.melody.meters == MeterMap() and len(song.keys) <= 1:
        if song.corpus in ("standards", "hymns"):
            bends = [(meter, quarters, 0.12) for meter, quarters in _BENDS.items()]
            bends += [(Meter(3, 4), (0, 2, 3, 5, 6), 0.2), (Meter(4, 4), (0, 2, 4, 6, 8), 0.15)]
        else:
            bends = [(*bend, 0.2) for bend in _BENDS.items() if chance.random() < 0.1]
        examples += [example_of(_bent(song, m, quarters), share) for m, quarters, share in bends]
    return examples


def load(data: Path) -> tuple[list[Example], list[Example]]:
    """Training and validation examples. They are kept in the data folder."""
    kept = data / "examples.pickle"
    if not kept.exists():
        training, validation = corpora.load(data)
        chance = np.random.default_rng(0)
        varied = [example for song in training for example in _variants(song, chance)]
        with kept.open("wb") as file:
            pickle.dump((varied, list(map(example_of, validation))), file)
    with kept.open("rb") as file:
        return pickle.load(file)


def window(
    example: Example, rows: slice, live: bool, chance: np.random.Generator | None = None
) -> dict[str, np.ndarray]:
    """The network's input and targets for `rows`; varied at random if there is a `chance`."""
    views = (example.live if live else example.whole)[rows]
    views = replace(views, slots=views.slots.astype(np.float32))
    triads, keys, chorus = example.triads[rows], example.keys[rows], example.chorus[rows]
    size, bpm = len(views), example.bpm
    given, named = np.full(size, UNKNOWN), np.full(size, UNKNOWN)
    if chance is None:
        chorus = np.full(size, 0.5) if live else chorus
    else:
        bpm *= np.exp(chance.normal(0, 0.25 if example.corpus == "standards" else 0.1))
        if chance.random() < (0.8 if live else 0.15):
            chorus = np.full(size, 0.5)
        if chance.random() < 0.1 and keys.min() >= 0:
            named, views = keys, replace(views, scale=(keys + 3 * (keys // 12)) % 12)
        elif chance.random() < 0.25:
            views = replace(views, scale=(views.scale + chance.choice((5, 7))) % 12)
        if not live and chance.random() < 0.2:
            run = np.cumsum((views.place == 0) & (chance.random(size) < 0.4))
            given = np.where(chance.random(size + 1)[run] < chance.random(), triads, UNKNOWN)
        if chance.random() < 0.5:
            # With some beats of the tune missing, a song can't be learnt by heart.
            heard = chance.random(size + BEHIND + AHEAD - 1) > 0.2 * chance.random()
            heard = np.lib.stride_tricks.sliding_window_view(heard, BEHIND + AHEAD)[..., None]
            views = replace(views, slots=views.slots * heard[..., None], pitch=views.pitch * heard)
        # Nor can it be known by its histogram.
        noise = chance.lognormal(0, 0.3, 12)
        views = replace(views, histogram=views.histogram * noise)
        if chance.random() < 0.3:
            views = replace(
                views, bars_in=views.bars_in + chance.integers(4) * (views.bars_in > 16)
            )
    known = (triads >= 0) & (given < 0) & (views.bars_in >= (0 if live else -1000))
    return {
        "features": features(views, np.full(size, bpm), given, named, live=live),
        "chorus": chorus.astype(np.float32),
        "triads": turned(triads, -views.scale),
        "change": (np.diff(triads, prepend=triads[0]) != 0).astype(np.float32),
        "keys": turned(keys, -views.scale),
        "weight": (known * np.where(example.sung[rows], 1, 0.3)).astype(np.float32),
    }


def stacked(windows: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Padded to one length, with a negative `chorus` and no weight in the padding."""
    size = max(len(rows["chorus"]) for rows in windows)
    batch = {
        name: np.zeros((len(windows), size, WIDTH)[: column.ndim + 1], column.dtype)
        for name, column in windows[0].items()
    }
    batch["chorus"] -= 1
    for index, rows in enumerate(windows):
        for name, column in rows.items():
            batch[name][index, : len(column)] = column
    return batch


class Batches:
    def __init__(self, examples: list[Example], seed: int, shares: list[float]) -> None:
        self.examples, self.chance = examples, np.random.default_rng(seed)
        weights = np.array([e.weight for e in examples])
        corpus = np.array([e.corpus for e in examples])
        for name, share in zip(SHARES, shares, strict=True):
            weights[corpus == name] *= share / weights[corpus == name].sum()
        self.odds = weights / weights.sum()

    def draw(self, count: int, size: int, live: bool) -> dict[str, np.ndarray]:
        windows = []
        for index in self.chance.choice(len(self.examples), count, p=self.odds):
            example = self.examples[index]
            sung = np.flatnonzero(example.sung)
            start = self.chance.integers(
                sung[0] - size // 3, max(sung[0] + 1, sung[-1] - size // 2)
            )
            start = max(0, min(start, len(example.sung) - size))
            start = max(0, start - example.whole.place[start])
            windows.append(window(example, slice(start, start + size), live, self.chance))
        return stacked(windows)

    def next(self, live_share: float) -> tuple[dict[str, np.ndarray], bool]:
        """A batch, and whether it is for live play."""
        live = self.chance.random() < live_share
        size = WINDOW if self.chance.random() < 0.5 else WINDOW // 2
        return self.draw(12 * WINDOW // size, size, live), live
