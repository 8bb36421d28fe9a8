"""Make the pre-training examples: `python -m scripts.rating.examples DATA OUT.pickle`."""

import argparse
import pickle
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scripts.rating import corpora
from scripts.rating.degrade import END, ONSET, PITCH, START, degrade, vary
from scripts.rating.primer import primer
from sideman.models.rating import WINDOW_FRAMES, is_too_short
from sideman.models.rating.frames import frames
from sideman.music.performance import Performance
from sideman.music.touch import chord_indices
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference


class Example(NamedTuple):
    """`marks` are overall, rhythm and expressiveness; NaN where there is no label."""

    frames: np.ndarray
    marks: tuple[float, ...]
    source: str
    held_out: bool


def degraded(source: corpora.Aligned, chance: np.random.Generator) -> Example | None:
    notes = np.column_stack([corpora.rows_of(source.played), source.start])
    chord = chord_indices(notes[:, ONSET], 0.05)
    length = chance.integers(WINDOW_FRAMES // 3, WINDOW_FRAMES + 16)
    first = chance.integers(max(1, chord[-1] - length))
    notes = notes[(chord >= first) & (chord < first + length)]
    low, high = np.nanmin(notes[:, START]), np.nanmax(notes[:, START])
    score = [note for note in source.score.tracks[0].notes if low <= note.start <= high]
    if chance.random() < 0.2:
        floor = np.percentile(notes[:, PITCH], chance.uniform(40, 75))
        notes, score = notes[notes[:, PITCH] >= floor], [n for n in score if n.pitch >= floor]
    if np.isfinite(notes[:, START]).sum() < 16 or chord_indices(notes[:, ONSET], 0.06)[-1] < 12:
        return None
    notes = vary(notes, chance)
    # The written tempo is only roughly the played one, and tempo is left for teachers to judge.
    bpm = 60 * (high - low) / np.ptp(notes[:, ONSET]) * np.exp(chance.normal(0.1, 0.3))
    notes, marks = degrade(notes, chance)
    played = corpora.performance(notes, _pedalling(notes, chance))
    if is_too_short(played):
        return None
    faults = compare(played, Reference.of(corpora.score_of(score, bpm))).faults()
    held_out = zlib.crc32(source.work.encode()) % 8 == 0
    return Example(frames(played, faults).astype(np.float16), tuple(marks), "degraded", held_out)


def _pedalling(notes: np.ndarray, chance: np.random.Generator) -> np.ndarray | None:
    """On half of the takes, a pedal that is changed every second or two."""
    if chance.random() < 0.5:
        return None
    changes_s = np.arange(notes[0, ONSET], notes[:, END].max(), chance.uniform(0.8, 2.5))
    return np.column_stack([changes_s[:-1] + 0.1, changes_s[1:]])


def rated(data: Path) -> list[Example]:
    """PercePiano's pianists are professionals, so its scales are laid over the upper marks."""
    excerpts = [item for item in corpora.percepiano(data) if not is_too_short(item.played)]
    scales = np.array([(item.overall, item.expressiveness) for item in excerpts])
    marks = np.clip(4.1 + 0.6 * (scales - scales.mean(axis=0)) / scales.std(axis=0), 1, 5)
    return [
        Example(
            _frames(item.played, item.score and Reference.of(item.score)).astype(np.float16),
            (overall, np.nan, expressiveness),
            "percepiano",
            item.work == "Schubert_D935",
        )
        for item, (overall, expressiveness) in zip(excerpts, marks, strict=True)
    ]


def _frames(played: Performance, reference: Reference | None) -> np.ndarray:
    return frames(played, compare(played, reference).faults() if reference else None)


def load(path: Path) -> list[Example]:
    return [Example(*fields) for fields in pickle.loads(path.read_bytes())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=16_000)
    args = parser.parse_args()
    chance = np.random.default_rng(0)
    sets = [corpora.asap(args.data), corpora.vienna(args.data), corpora.pop909(args.data, 150)]
    sets.append(primer(args.data, chance))
    sources = [list(items) for items in sets]
    examples = rated(args.data)
    for pool in chance.choice(4, args.count, p=(0.25, 0.15, 0.2, 0.4)):
        if example := degraded(sources[pool][chance.integers(len(sources[pool]))], chance):
            examples.append(example)
    args.out.write_bytes(pickle.dumps(list(map(tuple, examples))))
    print(f"{len(examples)} examples, {sum(len(item.frames) for item in examples)} frames")


if __name__ == "__main__":
    main()
