import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scripts.grading.fitting import Graded, fit
from scripts.grading.herd import herd_search, random_search
from sideman.models.grading import BORDERS, GRADES, shipped, within
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.takes.playing import fumbled, play, shaken, study

REFERENCE = Reference.of(study())
CLEAN = play(study().pitched_notes)


def test_the_grade_falls_as_the_playing_worsens():
    takes = [CLEAN, fumbled(CLEAN, 40), shaken(fumbled(CLEAN, 12)), shaken(fumbled(CLEAN, 6), 0.12)]
    results = [review(take, REFERENCE) for take in takes]
    ranks = [GRADES.index(result.grade) for result in results]
    assert ranks == sorted(ranks, reverse=True)
    assert (results[0].grade, results[-1].grade) == ("good", "poor")
    assert [np.digitize(result.marks.overall, BORDERS) for result in results] == ranks


def test_there_is_no_grade_without_the_music_or_for_another_piece():
    assert review(CLEAN).grade is None
    assert review(play(study(1).pitched_notes), REFERENCE).grade is None


@given(st.floats(1, 5), st.floats(0.001, 1), st.sampled_from(GRADES))
def test_the_mark_on_screen_agrees_with_the_grade_and_better_stays_better(mark, more, grade):
    shown = within(mark, grade)
    assert GRADES[np.digitize(round(shown, 1), BORDERS)] == grade
    assert within(mark + more, grade) > shown


@given(st.integers(0, 2**32))
def test_mending_a_fault_never_turns_good_into_poor(seed):
    network, rng = shipped(), np.random.default_rng(seed)
    before = rng.uniform(network.low, network.high)
    after = before.copy()
    mended = rng.integers(len(after))
    after[mended] = network.high[mended]
    (poor, _, good), (still_poor, _, now_good) = map(network.chances, (before, after))
    assert now_good / still_poor >= 0.9 * good / poor


def test_the_herd_finds_a_hollow_better_than_chance_does():
    def cost(place):
        return ((place - 0.3) ** 2).sum()

    herd, chance = (
        cost(search(cost, 12, 900, np.random.default_rng(0)))
        for search in (herd_search, random_search)
    )
    assert herd < chance / 2


def test_the_network_learns_which_feature_matters():
    rng = np.random.default_rng(0)
    classes = np.arange(120) % 3
    features = np.column_stack([classes + rng.normal(0, 0.2, 120), rng.normal(size=(120, 3))])
    graded = Graded(features, classes, np.arange(120) // 12)
    network = fit(graded.only(slice(60)), herd_search, rng)
    assert network.weights.argmax() == 0
    assert (network.chances(features[60:]).argmax(axis=1) == classes[60:]).mean() > 0.9
