"""Fit the grading network to instructors' ratings, and report figures for players held out.

python -m scripts.grading.train DATA EXAMPLES.pickle PRETRAINED.pt [--seeds 5] [--export OUT.npz]

The second and third are the rating network's, as for scripts.rating.fit. Its overall mark is a
feature, so its head is fitted again without each player, as is the search.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.stats import spearmanr

from scripts.grading.fitting import Graded, Search, fit, untuned
from scripts.grading.herd import herd_search, random_search
from scripts.rating import corpora, degrade, heads
from scripts.rating import fit as rating
from sideman.models.grading import BORDERS, GRADES, within
from sideman.models.rating import rate
from sideman.takes.bars import review_bars
from sideman.takes.comparison import SAME_PIECE, Comparison, compare
from sideman.takes.grading import merits
from sideman.takes.reference import Reference

MARK_WEIGHT = 3
# The usual rating within each grade.
_LEVELS = np.array([2.25, 3.4, 4.4])
_SPOILT_COPIES = 4


def features_of(comparison: Comparison) -> list[float]:
    return list(merits(comparison, review_bars(comparison)).values())


def held_out(
    graded: Graded, search: Search, seed: int, marks: np.ndarray | None = None
) -> np.ndarray:
    """Each take's chances. Row i of `marks` has every take's, by a head that never saw player i."""
    chances, rng = np.zeros((len(graded.classes), 3)), np.random.default_rng(seed)
    for player in np.unique(graded.players):
        own = graded.players == player
        fold = graded if marks is None else with_marks(graded, marks[own.argmax()])
        network = fit(fold.only(~own), search, rng, 1 if marks is None else MARK_WEIGHT)
        chances[own] = network.chances(fold.features[own])
    return chances


def with_marks(graded: Graded, overall: np.ndarray) -> Graded:
    return graded._replace(features=np.column_stack([overall, graded.features]))


def blstm_marks(
    args: argparse.Namespace, takes: list[corpora.LearnerTake], comparisons: list[Comparison]
) -> np.ndarray:
    network, rehearsed = rating.pretrained(args.pretrained), rating.to_rehearse(args.examples)
    summaries = [rating.summary(network, item.take, item.faults()) for item in comparisons]
    rated = rating.rated_by_instructors(takes, summaries)
    fitted = heads.by_player(rating.start_of(network, rating.GUIDED, rehearsed), rated)
    return np.array([head.marks(rated.summaries) for head in fitted])


def report_other_outputs(takes: list[corpora.LearnerTake]) -> None:
    """Nobody rated rhythm or expressiveness, so takes are spoilt by rule and labelled by rule."""
    rng, rows = np.random.default_rng(0), []
    for take in takes * _SPOILT_COPIES:
        notes = np.column_stack([corpora.rows_of(take.played), np.full(len(take.played), np.nan)])
        notes, label = degrade.degrade(notes, rng)
        played = corpora.performance(notes)
        found = compare(played, Reference.of(take.score))
        if found.fit >= SAME_PIECE:
            marks = rate(played, found.faults())
            rows.append((features_of(found), label, marks, take.player))
    features, labels, marks, players = map(np.array, zip(*rows, strict=True))
    for column, name in ((1, "rhythm"), (2, "expressiveness")):
        truth = labels[:, column]
        classes = np.digitize(truth, np.quantile(truth, (1 / 3, 2 / 3)))
        ipnn = held_out(Graded(features, classes, players), herd_search, 0) @ _LEVELS
        ours, theirs = (spearmanr(said, truth)[0] for said in (ipnn, marks[:, column]))
        print(f"{name}, {len(truth)} spoilt takes: spearman {ours:.3f}, the BLSTM's {theirs:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("examples", type=Path)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--export", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    takes = list(corpora.learners(args.data))
    comparisons = [compare(take.played, Reference.of(take.score)) for take in takes]
    truth = np.array([np.mean(take.ratings) for take in takes])
    features = np.array(list(map(features_of, comparisons)))
    graded = Graded(features, np.digitize(truth, BORDERS), np.array([t.player for t in takes]))
    if args.export:
        overall = np.array([rate(item.take, item.faults()).overall for item in comparisons])
        network = fit(
            with_marks(graded, overall), herd_search, np.random.default_rng(0), MARK_WEIGHT
        )
        np.savez(args.export, **network._asdict())
    marks = blstm_marks(args, takes, comparisons)
    # A take that gets no mark counts as 1, and as poor.
    marked = np.array([item.fit >= SAME_PIECE for item in comparisons])

    def rho(said: np.ndarray) -> float:
        return spearmanr(np.where(marked, said, 1), truth)[0]

    def figures(chances: np.ndarray) -> list[float]:
        said = chances.argmax(axis=1) * marked
        shown = [within(mark, GRADES[at]) for mark, at in zip(own, said, strict=True)]
        off = abs(said - graded.classes)
        return [(off == 0).mean(), (off == 2).mean(), rho(chances @ _LEVELS), rho(np.array(shown))]

    own = marks.diagonal()
    right = (np.digitize(own, BORDERS) * marked == graded.classes).mean()
    print(f"the BLSTM's mark alone: grade_accuracy {right:.3f}, spearman {rho(own):.3f}")
    print("grade_accuracy, two grades out, spearman, spearman of the mark as shown")
    for search, given in (
        *((search, marks) for search in (herd_search, random_search, untuned)),
        (herd_search, None),
    ):
        runs = np.array([figures(held_out(graded, search, n, given)) for n in range(args.seeds)])
        name = search.__name__ + ", without the mark" * (given is None)
        print(name, runs.mean(axis=0).round(3), f"accuracy {np.sort(runs[:, 0]).round(3)}")
    ratings = np.array([take.ratings for take in takes]).T
    others = (ratings.sum(axis=0) - ratings) / 3
    agreed = (np.digitize(ratings, BORDERS) == np.digitize(others, BORDERS)).mean(axis=1)
    print("each instructor against the other three:", agreed.round(3))
    report_other_outputs(takes)


if __name__ == "__main__":
    main()
