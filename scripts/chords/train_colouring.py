"""Train the colouring network, and measure it against simple rules on the validation songs."""

from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from scripts.chords import corpora, taggers
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.chords import colouring
from sideman.models.chords.attention import tag_steps
from sideman.models.chords.triads import TONES, chord_of, triad_of
from sideman.models.chords.tune import Tune, tune_of
from sideman.music.chords import Chord


def chords_of(song: LeadSheet) -> tuple[Tune, np.ndarray, list[Chord]]:
    """The first chord on each new triad, counted from the tune's origin, with its pulse."""
    tune = tune_of(song.melody)
    found: dict[int, Chord] = {}
    last = None
    for start, _, chord in song.chords:
        pulse = int(tune.grid.nearest(start))
        if chord and triad_of(chord) != last and pulse < len(tune.grid):
            found[pulse], last = chord.transposed(-tune.origin), triad_of(chord)
    return tune, np.array(list(found)), list(found.values())


def richness(chords: list[Chord]) -> float:
    return float(np.mean([c.intervals != chord_of(triad_of(c)).intervals for c in chords]))


def pair_of(song: LeadSheet, chance: np.random.Generator) -> taggers.Pair:
    tune, starts, chords = chords_of(song)
    triads = np.array(list(map(triad_of, chords)))
    targets = np.zeros((len(chords), 14), np.float32)
    for index, chord in enumerate(chords):
        tones = np.isin(range(12), list(replace(chord, inversion=0).pitch_classes))
        # Now and then the network is given a seventh chord's upper triad, and must find the root.
        within = np.flatnonzero((tones >= TONES).all(1))
        if len(within) > 1 and chance.random() < 0.15:
            triads[index] = chance.choice(within)
        root = triads[index] % 12
        targets[index] = *np.roll(tones, -root), (chord.root - root) % 12, (chord.bass - root) % 12
    asked = np.clip(richness(chords) + chance.normal(0, 0.08), 0, 1)
    return colouring.colouring_features(tune, starts, triads, asked), targets


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    return (
        12 * binary_cross_entropy_with_logits(logits[:, colouring.TONE_LOGITS], targets[:, :12])
        + cross_entropy(logits[:, colouring.ROOT_LOGITS], targets[:, 12].long())
        + cross_entropy(logits[:, colouring.BASS_LOGITS], targets[:, 13].long())
    )


def diatonic_seventh(triad: int, scale: int) -> Chord:
    chord = chord_of(triad)
    major = triad < 12 and (triad - scale) % 12 in (0, 5)
    return replace(chord, intervals=chord.intervals | {11 if major else 10})


def measure(songs: list[LeadSheet]) -> None:
    """Each system is given the true triads, and the network and one rule the song's richness."""
    right: dict[str, list[tuple[bool, bool]]] = {}
    for song in songs:
        tune, starts, chords = chords_of(song)
        triads, share = np.array(list(map(triad_of, chords))), richness(chords)
        rows = colouring.colouring_features(tune, starts, triads, share)
        plain = list(map(chord_of, triads))
        sevenths = list(map(diatonic_seventh, triads, tune.views.scale[starts]))
        for name, guesses in {
            "triads": plain,
            "diatonic sevenths": sevenths,
            "the better for the song": sevenths if share > 0.5 else plain,
            "network": colouring.choose_colours(tag_steps("colouring", rows), rows, triads, 0),
        }.items():
            right.setdefault(name, []).extend(
                (guess.pitch_classes == chord.pitch_classes, guess.bass == chord.bass)
                for guess, chord in zip(guesses, chords, strict=True)
            )
    for name, pairs in right.items():
        print("  {}: notes {:.3f}, bass {:.3f}".format(name, *np.mean(pairs, 0)))


if __name__ == "__main__":
    args = taggers.arguments(__doc__, steps=1500)
    training, validation = corpora.load(args.data)
    chance = np.random.default_rng(0)
    pairs = [pair_of(song, chance) for song in training if any(c for *_, c in song.chords)]
    taggers.train("colouring", pairs, loss_of, outputs=36, width=64, window=32, steps=args.steps)
    for corpus in dict.fromkeys(song.corpus for song in validation):
        print(corpus)
        measure([song for song in validation if song.corpus == corpus])
