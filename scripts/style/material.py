"""The clips that models are trained and measured on."""

import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from scripts.style.corpus import STYLES, Entry
from scripts.style.exercises import KINDS, exercise
from sideman.models.style.model import OTHER
from sideman.models.style.note_frames import note_frames
from sideman.models.style.passages import MIN_NOTES, excerpt, find_flaw
from sideman.models.style.training.fitting import Clip
from sideman.models.style.training.variation import varied_passage
from sideman.models.style.windows import PASSAGE_S
from sideman.music.performance import Performance

CLASSES = (*STYLES, OTHER)
Kept = TypeVar("Kept")
Content = TypeVar("Content")


class Item(NamedTuple, Generic[Content]):
    """A clip as notes, sound or frames. None stands for one that is too short to judge."""

    content: Content
    style: str | None
    source: str
    fold: str | None


def training_passages(
    corpus: list[Entry], each: int, rng: np.random.Generator
) -> Iterator[Item[Performance]]:
    """`each` variations of a labelled piece, and more of the few rags."""
    for entry in corpus:
        count = {None: rng.random() < each / 10, "ragtime": 3 * each}.get(entry.style, each)
        for _ in range(int(count)):
            passage = varied_passage(entry.performance, rng)
            yield Item(passage, entry.style, entry.source, entry.fold)
    yield from exercises(20 * each, rng)


def exercises(each: int, rng: np.random.Generator) -> Iterator[Item[Performance]]:
    for kind in KINDS:
        for _ in range(each):
            yield Item(varied_passage(exercise(kind, rng), rng), OTHER, kind.__name__, None)


def held_out_passages(corpus: list[Entry]) -> Iterator[Item[Performance]]:
    """Two clips from each piece that some fold holds out, as they are in the file."""
    for entry in corpus:
        for share in (0.25, 0.6) if entry.fold else ():
            start_s = share * entry.performance.end_s.max()
            clip = excerpt(entry.performance, start_s, start_s + PASSAGE_S)
            if len(clip) >= MIN_NOTES:
                yield Item(clip, entry.style, entry.source, entry.fold)


def framed(item: Item[Performance]) -> Item[np.ndarray | None]:
    return Item(None if find_flaw(item.content) else note_frames(item.content), *item[1:])


def note_material(corpus: list[Entry]) -> tuple[list[Item], list[Item]]:
    """Frames to train on and frames to measure with."""
    training = training_passages(corpus, 10, np.random.default_rng(0))
    return list(map(framed, training)), list(map(framed, held_out_passages(corpus)))


def clips_without(items: list[Item], fold: str | None) -> list[Clip]:
    return [
        Clip(item.content, item.style, item.source)
        for item in items
        if item.content is not None and (fold is None or item.fold != fold)
    ]


def cached(path: Path, make: Callable[[], Kept]) -> Kept:
    """Delete the file when the features change."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())
