"""Measure the style model for notes with each source held out, then train and ship it on all."""

import argparse
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from scripts.style.corpus import FOLDS, Entry, read_corpus
from scripts.style.figures import figures, pooled_evidence, show, temperature
from scripts.style.material import (
    CLASSES,
    cached,
    clips_without,
    exercises,
    framed,
    held_out_passages,
    note_material,
)
from scripts.style.shipping import ship
from sideman.models.style import SteadyTagger, tag
from sideman.models.style.taggers import Tagger
from sideman.models.style.training.fitting import Recipe, fit

_WHOLE_PIECES_A_SOURCE = 30
_LIVE_LENGTH_S, _LIVE_STEP_S = 150, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds styles, pop909, vienna4x22")
    parser.add_argument("work", type=Path, help="a folder to keep features in")
    args = parser.parse_args()
    corpus = cached(args.work / "corpus.pickle", lambda: read_corpus(args.data))
    training, tests = cached(args.work / "notes.pickle", lambda: note_material(corpus))
    rng = np.random.default_rng(0)

    models = {fold: fit(clips_without(training, fold), CLASSES, Recipe(), rng) for fold in FOLDS}
    scorers = {fold: model.evidence for fold, model in models.items()}
    evidence = pooled_evidence(scorers, tests)
    moved = [
        framed(item._replace(content=replace(notes, pitch=notes.pitch + 2, velocity=flat)))
        for item in held_out_passages(corpus)
        for notes, flat in [(item.content, np.full(len(item.content), 80))]
    ]
    same = evidence[:, :-1].argmax(axis=1) == pooled_evidence(scorers, moved)[:, :-1].argmax(axis=1)
    show(f"{len(tests)} clips", {**figures(evidence, tests), "stable": same.mean()})
    taggers = {
        fold: Tagger(replace(model, temperature=temperature(evidence, tests, without=fold)))
        for fold, model in models.items()
    }
    _measure_pieces(corpus, taggers)

    clips = clips_without(training, None)
    model = replace(fit(clips, CLASSES, Recipe(), rng), temperature=temperature(evidence, tests))
    ship(model, clips, "notes", rng)
    unsure = [tag(item.content, Tagger(model)).known is None for item in exercises(40, rng)]
    show("shipped", {"temperature": model.temperature, "new_exercises_unsure": np.mean(unsure)})


def _measure_pieces(corpus: list[Entry], taggers: dict[str, Tagger]) -> None:
    """Whole held-out pieces, as files and as if played live."""
    held_out = [entry for entry in corpus if entry.fold]
    pieces = [
        entry
        for source in dict.fromkeys(entry.source for entry in held_out)
        for entry in [e for e in held_out if e.source == source][:_WHOLE_PIECES_A_SOURCE]
    ]
    tags = [(tag(e.performance, taggers[e.fold]).known, e.style) for e in pieces]
    right = [style == truth for style, truth in tags if style]
    show(f"{len(pieces)} pieces", {"answered": len(right) / len(tags), "precision": np.mean(right)})

    changes, right, steps = 0, [], 0
    for entry in pieces[::2]:
        steady = SteadyTagger(taggers[entry.fold])
        times_s = np.arange(0, min(entry.performance.onset_s[-1], _LIVE_LENGTH_S), _LIVE_STEP_S)
        heard = [style for now_s in times_s if (style := steady.update(entry.performance, now_s))]
        changes += sum(before != after for before, after in pairwise(heard))
        right += [style == entry.style for style in heard]
        steps += len(times_s)
    minutes = steps * _LIVE_STEP_S / 60
    live = {"changes": changes, "answered": len(right) / steps, "precision": np.mean(right)}
    show(f"{minutes:.0f} minutes live", live)


if __name__ == "__main__":
    main()
