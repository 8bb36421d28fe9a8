"""Compare audio features on renderings with each source held out, then ship the audio model."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.fft import dct
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score

from scripts.style.corpus import FOLDS, read_corpus
from scripts.style.figures import figures, pooled_evidence, show, temperature
from scripts.style.material import (
    CLASSES,
    Item,
    cached,
    clips_without,
    held_out_passages,
    training_passages,
)
from scripts.style.renderings import noises, recorded
from scripts.style.selection import select
from scripts.style.shipping import ship
from sideman.audio.spectra import MOODS
from sideman.models.style.audio_frames import EAR, Ear, Sound
from sideman.models.style.training.dbn import train_rbm
from sideman.models.style.training.fitting import Recipe, fit, standard
from sideman.storage import write_atomically

_RECIPE = Recipe(units=(128, 64), pretraining_steps=200, tuning_steps=700, hmm_clips=40)
_EAR_UNITS = 32
_MFCCS = 13
_ROUNDS = 2
SHIPPED = "MPC + RBM + MOOD + notes"
Features = Callable[[Ear, Sound], np.ndarray]


def _mfcc(sound: Sound) -> np.ndarray:
    return dct(sound.mpc, norm="ortho")[:, :_MFCCS]


def _with_moods(ear: Ear, sound: Sound, rows: np.ndarray) -> np.ndarray:
    return sound.summary(np.hstack([rows, sound.moods[:, ear.chosen]]))


FEATURES: dict[str, Features] = {
    SHIPPED: Ear.frames,
    "MFCC": lambda _, sound: sound.summary(_mfcc(sound)),
    "MPC": lambda _, sound: sound.summary(sound.mpc),
    "MOOD": lambda ear, sound: sound.summary(sound.moods[:, ear.chosen]),
    "MFCC + MOOD": lambda ear, sound: _with_moods(ear, sound, _mfcc(sound)),
    "MPC + MOOD": lambda ear, sound: _with_moods(ear, sound, sound.mpc),
    "MPC + RBM + MOOD": lambda ear, sound: _with_moods(ear, sound, ear.refine(sound.mpc)),
    "notes": lambda _, sound: sound.habits,
}


def sounds(data: Path, work: Path, soundfont: Path) -> tuple[list[Item], list[Item]]:
    """Renderings to train on and to measure with. They take minutes, so each round is kept."""
    corpus = cached(work / "corpus.pickle", lambda: read_corpus(data))

    def render_round(seed: int) -> list[Item]:
        rng = np.random.default_rng(seed)
        return [*recorded(training_passages(corpus, 1, rng), rng), *noises(30, rng)]

    def render_tests() -> list[Item]:
        clips = list(held_out_passages(corpus))[::2]
        return recorded(clips, np.random.default_rng(_ROUNDS), soundfont)

    rounds = [cached(work / f"sounds-{n}.pickle", partial(render_round, n)) for n in range(_ROUNDS)]
    return list(chain(*rounds)), cached(work / "sounds-test.pickle", render_tests)


def fit_ear(items: list[Item], fold: str | None, rng: np.random.Generator) -> Ear:
    """The RBM and the choice of moods, from the training side of a fold only."""
    kept = [i for i in items if i.content is not None and (fold is None or i.fold != fold)]
    mpc = np.vstack([item.content.mpc[::40] for item in kept])
    mean, scale = standard(mpc)
    layer = train_rbm((mpc - mean) / scale, _EAR_UNITS, 800, rng, gaussian=True)
    labelled = [item for item in kept if item.style is not None]
    moods = np.array([i.content.summary(i.content.moods).mean(axis=0) for i in labelled])
    moods = moods.reshape(len(labelled), 2, len(MOODS))
    labels = [CLASSES.index(item.style) for item in labelled]

    def merit(chosen: frozenset[int]) -> float:
        inputs = moods[..., sorted(chosen)].reshape(len(labels), -1)
        classifier = LinearDiscriminantAnalysis(priors=np.full(len(CLASSES), 1 / len(CLASSES)))
        return cross_val_score(classifier, inputs, labels, cv=3, scoring="recall_macro").mean()

    return Ear(mean, scale, layer, np.array(select(len(MOODS), merit)))


def heard(items: list[Item], ear: Ear, features: Features) -> list[Item]:
    return [i if i.content is None else i._replace(content=features(ear, i.content)) for i in items]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds styles, pop909, vienna4x22")
    parser.add_argument("work", type=Path, help="a folder to keep features in")
    parser.add_argument("soundfont", type=Path, help="for the test clips; not the built-in one")
    parser.add_argument("--compare", action="store_true", help="measure the other features too")
    args = parser.parse_args()
    training, tests = sounds(args.data, args.work, args.soundfont)
    rng = np.random.default_rng(0)
    ears = {fold: fit_ear(training, fold, rng) for fold in (*FOLDS, None)}
    for name in FEATURES if args.compare else [SHIPPED]:
        scorers = {}
        for fold in FOLDS:
            ear, features = ears[fold], FEATURES[name]
            model = fit(clips_without(heard(training, ear, features), fold), CLASSES, _RECIPE, rng)
            scorers[fold] = lambda sound, m=model, e=ear, f=features: m.evidence(f(e, sound))
        evidence = pooled_evidence(scorers, tests)
        show(f"{name}, {len(tests)} clips", figures(evidence, tests))
        if name == SHIPPED:
            clips = clips_without(heard(training, ears[None], Ear.frames), None)
            model = fit(clips, CLASSES, _RECIPE, rng)
            ship(replace(model, temperature=temperature(evidence, tests)), clips, "audio", rng)
            write_atomically(EAR, ears[None].to_bytes())
            print("moods kept:", *(MOODS[index] for index in ears[None].chosen))


if __name__ == "__main__":
    main()
