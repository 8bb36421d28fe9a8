"""Fit the `overall` heads to instructors' ratings, and report figures for players held out.

python -m scripts.rating.fit DATA PRETRAINED.pt [--baselines] [--export OUT.onnx]

The recurrent layers stay as pre-trained, and so do the heads for rhythm and expressiveness.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.stats import spearmanr

from scripts.rating import corpora
from scripts.rating.heads import Head, Rated, by_player, fit
from scripts.rating.network import Rater
from sideman.models.rating import LEVELS, windows
from sideman.models.rating.frames import CUES, KEYS, Faults, frames
from sideman.models.runtime import Network
from sideman.music.performance import Performance
from sideman.takes.comparison import SAME_PIECE, compare
from sideman.takes.reference import Reference

ERROR_COUNTS = ("wrong", "extra", "missed", "stopped", "badly_held", "untimely")
BLIND, RHYTHM, EXPRESSIVENESS, GUIDED = range(4)


@torch.no_grad()
def summary(network: Rater, take: Performance, faults: Faults | None = None) -> np.ndarray:
    parts = [torch.from_numpy(window[None]) for window in windows(frames(take, faults))]
    return torch.cat([network.states(part).mean(dim=1) for part in parts]).mean(dim=0).numpy()


def heads_of(network: Rater, *which: int) -> Head:
    weights, bias = (part.detach().double().numpy() for part in network.heads.parameters())
    return Head(weights.reshape(4, 5, -1)[list(which)], bias.reshape(4, 5)[list(which)])


def marks(heads: list[Head], summaries: np.ndarray) -> np.ndarray:
    return np.array([head.marks(row) for head, row in zip(heads, summaries, strict=True)])


def agreement(said: np.ndarray, rated: Rated) -> str:
    """Spearman's rho with the instructors' mean, and its 90% interval over resampled players."""
    truth, chance = rated.shares @ LEVELS, np.random.default_rng(0)
    players = [np.flatnonzero(rated.players == name) for name in np.unique(rated.players)]
    draws = chance.integers(len(players), size=(1000, len(players)))
    samples = (np.concatenate([players[index] for index in draw]) for draw in draws)
    low, high = np.percentile([spearmanr(said[at], truth[at])[0] for at in samples], (5, 95))
    return f"{spearmanr(said, truth)[0]:.3f} ({low:.2f} to {high:.2f})"


def report_changes(network: Rater, takes: list[Performance], overall: list[Head]) -> None:
    """Whether the marks move when they should, and only then."""
    chance, others = np.random.default_rng(0), heads_of(network, RHYTHM, EXPRESSIVENESS)

    def changed(change: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        played = [corpora.performance(change(corpora.rows_of(take))) for take in takes]
        summaries = np.array([summary(network, take) for take in played])
        return np.column_stack([marks(overall, summaries), others.marks(summaries)])

    plain = changed(lambda rows: rows)
    shaken = changed(lambda rows: rows + chance.normal(0, 0.06, (len(rows), 1)) * [1, 1, 0, 0])
    flat = changed(lambda rows: rows * [1, 1, 1, 0] + [0, 0, 0, 72])
    moved = changed(lambda rows: np.add(rows, [1.37, 1.37, 2, 0]))
    print(f"steadier {np.mean(plain[:, 1] > shaken[:, 1]):.3f}")
    print(f"livelier {np.mean(plain[:, 2] > flat[:, 2]):.3f}")
    print(f"drift {np.abs(plain - moved).mean(axis=0).max():.3f}")


def export(network: Rater, fitted: dict[int, Head], path: Path) -> None:
    with torch.no_grad():
        for which, head in fitted.items():
            for part, values in zip(network.heads.parameters(), head, strict=True):
                part[5 * which : 5 * which + 5] = torch.from_numpy(values)
    sample = torch.rand(1, 20, KEYS + len(CUES))
    names = {"input_names": ["frames"], "output_names": ["logits"]}
    axes = {"frames": {1: "time"}}
    torch.onnx.export(network, (sample,), path, dynamic_axes=axes, dynamo=False, **names)
    for length in (12, 64, 95):
        sample = torch.rand(1, length, KEYS + len(CUES))
        exported = Network(path)(frames=sample.numpy())["logits"]
        np.testing.assert_allclose(exported, network(sample).detach(), atol=1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--baselines", action="store_true", help="also fit without the network")
    parser.add_argument("--export", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    saved = torch.load(args.pretrained)
    network = Rater(saved["kind"]).eval()
    network.load_state_dict(saved["weights"])

    takes = list(corpora.learners(args.data))
    shares = np.array([np.bincount(take.ratings, minlength=6)[1:] / 4 for take in takes])
    players = np.array([take.player for take in takes])
    comparisons = [compare(take.played, Reference.of(take.score)) for take in takes]
    # Without the score, the pedal is withheld too: many keyboards have none.
    dry = [replace(take.played, pedal_s=np.empty((0, 2))) for take in takes]
    summaries = {
        GUIDED: [summary(network, item.take, item.faults()) for item in comparisons],
        BLIND: [summary(network, take) for take in dry],
    }
    columns = np.array(["state"] * (network.heads.in_features - len(CUES)) + list(CUES))
    everything, fitted = np.ones(len(columns)), {}
    for which, name in ((GUIDED, "spearman"), (BLIND, "blind_spearman")):
        rated = Rated(np.array(summaries[which], dtype=float), shares, players)
        heads = heads_of(network, which, RHYTHM, EXPRESSIVENESS)
        held_out = by_player(heads, rated, everything)
        systems = {name: marks(held_out, rated.summaries)}
        systems["  before fitting"] = heads.marks(rated.summaries)[:, 0]
        for title, cues in (("  cues alone", CUES), ("  error counts alone", ERROR_COUNTS)):
            if args.baselines and (which == GUIDED or cues is CUES):
                plain = by_player(heads_of(network), rated, np.isin(columns, cues))
                systems[title] = marks(plain, rated.summaries)
        # A take that gets no mark counts as the lowest.
        unmarked = [which == GUIDED and item.fit < SAME_PIECE for item in comparisons]
        for title, said in systems.items():
            print(title, agreement(np.where(unmarked, 1, said), rated), flush=True)
        fitted[which] = fit(heads, rated, everything)
    report_changes(network, dry, held_out)
    if args.export:
        export(network, fitted, args.export)


if __name__ == "__main__":
    main()
