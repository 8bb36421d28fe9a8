"""Fit the `overall` heads to instructors' ratings, and report figures for players held out.

python -m scripts.rating.fit DATA EXAMPLES.pickle PRETRAINED.pt [--baselines] [--export OUT.onnx]

The recurrent layers stay as pre-trained, and so do the heads for rhythm and expressiveness.
"""

import argparse
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.stats import spearmanr

from scripts.rating import corpora
from scripts.rating.examples import Example, load
from scripts.rating.heads import Head, Rated, Start, by_player, fit
from scripts.rating.network import Rater, level_shares, without_reference
from sideman.models.rating import LEVELS, windows
from sideman.models.rating.frames import CUES, KEYS, Faults, frames
from sideman.models.runtime import Network
from sideman.music.performance import Performance
from sideman.takes.comparison import SAME_PIECE, compare
from sideman.takes.reference import Reference

ERROR_COUNTS = ("wrong", "extra", "missed", "stopped", "badly_held", "untimely")
BLIND, RHYTHM, EXPRESSIVENESS, GUIDED = range(4)
# Enough that on other music a fumbled or shaken take is marked below the clean one.
REHEARSAL = {GUIDED: 0.3, BLIND: 3.0}


def pretrained(path: Path) -> Rater:
    saved = torch.load(path)
    network = Rater(saved["kind"]).eval()
    network.load_state_dict(saved["weights"])
    return network


def to_rehearse(path: Path) -> list[Example]:
    return [example for example in load(path) if not example.held_out][::25]


def rated_by_instructors(takes: list[corpora.LearnerTake], summaries: list[np.ndarray]) -> Rated:
    shares = np.array([np.bincount(take.ratings, minlength=6)[1:] / 4 for take in takes])
    return Rated(np.array(summaries), shares, np.array([take.player for take in takes]))


@torch.no_grad()
def pooled(network: Rater, table: np.ndarray) -> np.ndarray:
    """What the heads read: states and cues, averaged over time."""
    parts = [torch.from_numpy(window[None]).float() for window in windows(table)]
    return np.mean([network.states(part).mean(dim=1)[0].double().numpy() for part in parts], axis=0)


def summary(network: Rater, take: Performance, faults: Faults | None = None) -> np.ndarray:
    return pooled(network, frames(take, faults))


def start_of(network: Rater, which: int, examples: list[Example]) -> Start:
    view = without_reference if which == BLIND else np.copy
    summaries = np.array([pooled(network, view(example.frames)) for example in examples])
    shares = level_shares(np.array([example.marks[0] for example in examples]))
    rehearsed = Rated(summaries, shares, np.zeros(len(examples)))
    heads = heads_of(network, which, RHYTHM, EXPRESSIVENESS)
    return Start(heads, np.ones(summaries.shape[1]), rehearsed, REHEARSAL[which])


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


def within_pieces(values: np.ndarray, works: np.ndarray) -> np.ndarray:
    """Less each piece's mean: hard pieces get low marks, and a network can learn to know them."""
    return values - [values[works == work].mean() for work in works]


def report_agreement(
    start: Start, rated: Rated, works: np.ndarray, unmarked: np.ndarray | bool, *, baselines: bool
) -> list[Head]:
    """Returns each take's held-out head. A take that is `unmarked` counts as the lowest."""
    held_out = {"players held out": by_player(start, rated)}
    if baselines:
        held_out["pieces held out"] = by_player(start, rated._replace(players=works))
        columns = ["state"] * (len(start.read) - len(CUES)) + list(CUES)
        nothing = Head(*(part[:0] for part in start.heads))
        for title, cues in (("cues alone", CUES), ("error counts alone", ERROR_COUNTS)):
            read = np.isin(columns, cues)
            if rated.summaries[:, read].any():
                held_out[title] = by_player(Start(nothing, read, start.rehearsed, 0), rated)
    systems = {title: marks(heads, rated.summaries) for title, heads in held_out.items()}
    systems["before fitting"] = start.heads.marks(rated.summaries)[:, 0]
    for title, said in systems.items():
        said = np.where(unmarked, 1, said)
        within = spearmanr(within_pieces(said, works), within_pieces(rated.shares @ LEVELS, works))
        print(f"  {title}: {agreement(said, rated)}, within pieces {within[0]:.3f}", flush=True)
    return held_out["players held out"]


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
    parser.add_argument("examples", type=Path)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--baselines", action="store_true", help="also fit without the network")
    parser.add_argument("--export", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    network, takes = pretrained(args.pretrained), list(corpora.learners(args.data))
    works = np.array([take.work for take in takes])
    comparisons = [compare(take.played, Reference.of(take.score)) for take in takes]
    # Without the score, the pedal is withheld too: many keyboards have none.
    dry = [replace(take.played, pedal_s=np.empty((0, 2))) for take in takes]
    summaries = {
        GUIDED: [summary(network, item.take, item.faults()) for item in comparisons],
        BLIND: [summary(network, take) for take in dry],
    }
    rehearsed = to_rehearse(args.examples)
    starts = {which: start_of(network, which, rehearsed) for which in summaries}
    rated = {which: rated_by_instructors(takes, rows) for which, rows in summaries.items()}
    if args.export:
        fitted = {which: fit(starts[which], rated[which]) for which in summaries}
        export(deepcopy(network), fitted, args.export)
    print("With a reference")
    unmarked = np.array([item.fit < SAME_PIECE for item in comparisons])
    report_agreement(starts[GUIDED], rated[GUIDED], works, unmarked, baselines=args.baselines)
    print("Without")
    blind = report_agreement(starts[BLIND], rated[BLIND], works, False, baselines=args.baselines)
    report_changes(network, dry, blind)


if __name__ == "__main__":
    main()
