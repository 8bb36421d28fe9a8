"""The paper's comparison on our songs, and what the two heads and the link add.

Prints, for each corpus's validation songs, the cross-entropy and the share of sung beats with the
right triad. The checkpoint is that of a trained progression network.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from hmmlearn.hmm import CategoricalHMM
from torch import Tensor, nn

from scripts.chords import examples
from scripts.chords.examples import Example
from scripts.chords.progression_network import Heads, Progression
from scripts.chords.train_progression import add_arguments, fit
from scripts.chords.transformer import drop_channels
from sideman.models.chords.features import WIDTH
from sideman.models.chords.progression import OUTPUTS
from sideman.models.chords.triads import TRIADS, turned

_REST = 12


class Lstm(nn.Module):
    """Two bidirectional layers over the same input, with about as many weights."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.out = nn.Linear(WIDTH, 128), nn.Linear(256, OUTPUTS)
        self.lstm = nn.LSTM(128, 128, 2, batch_first=True, bidirectional=True)

    def forward(self, features: Tensor, *_: Tensor) -> tuple[Tensor]:
        x = self.lstm(self.embed(drop_channels(features, 0.05) if self.training else features))[0]
        return (self.out(drop_channels(x, 0.1) if self.training else x),)


class NewHeads(nn.Module):
    """Heads trained afresh on a frozen trunk."""

    def __init__(self, trained: Progression, heads: int, link: bool) -> None:
        super().__init__()
        self.trained, self.heads = trained.requires_grad_(False), Heads(128, 0.1, heads, link)

    def forward(self, features: Tensor, distance: Tensor, chorus: Tensor) -> tuple[Tensor, Tensor]:
        x, _ = self.trained.trunk(features, distance, chorus)
        return self.heads(features, x, distance, chorus, None)


def _symbols(song: Example) -> tuple[np.ndarray, np.ndarray]:
    """Each beat's main pitch class and its triad, both within the scale."""
    chroma, scale = song.roll.chroma, song.whole.scale
    tones = np.where(chroma.any(1), (chroma.argmax(1) - scale) % 12, _REST)
    return tones, turned(song.triads, -scale)


def hmm_figures(training: list[Example], validation: list[Example]) -> dict[str, list[float]]:
    moves, emissions = np.full((TRIADS, TRIADS), 0.1), np.full((TRIADS, _REST + 1), 0.1)
    for tones, triads in map(_symbols, (song for song in training if song.weight == 1)):
        tones, triads = tones[triads >= 0], triads[triads >= 0]
        np.add.at(moves, (triads[:-1], triads[1:]), 1)
        np.add.at(emissions, (triads, tones), 1)
    model = CategoricalHMM(TRIADS, n_features=_REST + 1)
    model.startprob_ = moves.sum(1) / moves.sum()
    model.transmat_, model.emissionprob_ = (c / c.sum(1, keepdims=True) for c in (moves, emissions))
    figures: dict[str, list[tuple[float, float]]] = {}
    for song in validation:
        tones, triads = _symbols(song)
        counted = song.sung & (triads >= 0)
        odds, truth = model.predict_proba(tones[:, None])[counted], triads[counted]
        pair = -np.log(odds[range(len(truth)), truth]).mean(), np.mean(odds.argmax(1) == truth)
        figures.setdefault(song.corpus, []).append(pair)
    return {name: np.mean(pairs, 0).round(3).tolist() for name, pairs in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--head-steps", type=int, default=400)
    args = parser.parse_args()
    torch.set_flush_denormal(True)
    print("HMM", hmm_figures(*examples.load(args.data)), flush=True)
    trained = Progression(depth=3)
    trained.load_state_dict(torch.load(args.checkpoint)[1][0])
    rivals = {
        "one head": (lambda: NewHeads(trained, 1, link=False), args.head_steps),
        "two heads": (lambda: NewHeads(trained, 2, link=False), args.head_steps),
        "two heads and the link": (lambda: NewHeads(trained, 2, link=True), args.head_steps),
        "LSTM": (Lstm, args.steps),
    }
    for name, (build, args.steps) in rivals.items():
        print(name, flush=True)
        torch.manual_seed(args.seed)
        with tempfile.TemporaryDirectory() as folder:
            fit(build(), args.data, Path(folder, "checkpoint.pt"), args, live_share=0)
