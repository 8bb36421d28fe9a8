from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.models.style import UNSURE, SteadyTagger, tag
from sideman.models.style.tagging import keyboard_part
from sideman.music.performance import Performance
from tests.models.style import playing
from tests.models.style.playing import STYLES, humanize, piece, play


@pytest.mark.parametrize("style", STYLES)
def test_each_style_is_named_whether_sequenced_or_played(style):
    assert tag(play(style)).style == style.__name__
    assert tag(humanize(play(style, pace=0.9), seed=1)).style == style.__name__


@given(st.sampled_from(STYLES), st.integers(-12, 12), st.integers(1, 127))
def test_key_and_touch_change_nothing(style, shift, velocity):
    moved = play(style, shift=shift)
    moved = replace(moved, velocity=np.full(len(moved), velocity))
    assert tag(moved).scores == pytest.approx(tag(play(style)).scores, abs=1e-4)


@pytest.mark.parametrize(
    ("performance", "reason"),
    [
        (play(), "too short"),
        (play(playing.ragtime, length_s=3), "too short"),
        (play(playing.melody, length_s=60), "a bare melody"),
        (play(playing.scales), "like none of the styles"),
        (play(playing.drums), "like none of the styles"),
        (play(playing.hymn, playing.ragtime, length_s=45), "between styles"),
    ],
)
def test_it_says_why_it_is_unsure(performance, reason):
    result = tag(performance)
    assert (result.style, result.known, result.reason) == (UNSURE, None, reason)
    assert max(result.scores.values()) < 0.6


def test_one_accompanied_passage_does_not_name_a_long_melody():
    assert tag(play(*[playing.melody] * 4, playing.hymn)).reason == "a bare melody"


def test_a_medley_gets_a_timeline():
    timeline = tag(play(playing.hymn, playing.ragtime, playing.jazz, length_s=45)).timeline
    assert [stretch.style for stretch in timeline] == ["hymn", "ragtime", "jazz"]
    assert [stretch.end_s for stretch in timeline] == pytest.approx([45, 90, 135], abs=1)


def test_a_band_is_judged_by_its_pianist_and_an_organ_by_itself():
    rag, organ = piece(playing.ragtime), piece(playing.hymn, program=19)
    assert tag(keyboard_part(replace(rag, tracks=rag.tracks + organ.tracks))).style == "ragtime"
    assert tag(keyboard_part(organ)).style == "hymn"


@given(
    st.sampled_from([0.01, 8, 40, 1e7]),
    st.integers(1, 300),
    st.sampled_from([(0, 128), (0, 1), (127, 128), (50, 70)]),
    st.sampled_from([0, 0.2, 1e4]),
    st.integers(0, 99),
)
def test_any_notes_at_all_give_probabilities(span_s, count, keys, held_s, seed):
    rng = np.random.default_rng(seed)
    onset_s = np.sort(rng.uniform(0, span_s, count))
    scores = tag(
        Performance(onset_s, onset_s + held_s, rng.integers(*keys, count), np.full(count, 80))
    ).scores
    assert sum(scores.values()) == pytest.approx(1)
    assert list(scores.values()) == sorted(scores.values(), reverse=True)


def follow(performance, until_s):
    """The style at each change, with its time."""
    steady, changes = SteadyTagger(), {}
    for now_s in range(0, until_s, 2):
        before = steady.style
        if steady.update(performance, now_s) != before:
            changes[now_s] = steady.style
    return changes


def test_the_band_follows_a_real_change_of_style_once():
    changes = follow(play(playing.ragtime, playing.hymn, length_s=45), 90)
    assert list(changes.values()) == ["ragtime", "hymn"]
    first_s, second_s = changes
    assert first_s <= 14 and 45 < second_s <= 75


def test_a_short_quotation_a_solo_line_and_a_rest_leave_the_groove_alone():
    parts = [*[playing.hymn] * 6, playing.ragtime, *[playing.hymn] * 3, *[playing.melody] * 4]
    assert list(follow(play(*parts, length_s=7), 150).values()) == ["hymn"]
