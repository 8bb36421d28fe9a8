from dataclasses import replace

import numpy as np
import pytest

from sideman.models.rating import rate
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.takes.playing import fumbled, in_bars, one_after_another, play, shaken, study


@pytest.fixture(params=range(3))
def piece(request):
    return study(request.param)


def test_good_playing_gets_good_marks(piece):
    assert min(rate(play(piece.pitched_notes))) > 3.7


def test_shaky_timing_costs_rhythm_and_the_more_the_worse(piece):
    marks = [rate(shaken(play(piece.pitched_notes), by_s)) for by_s in (0, 0.03, 0.08)]
    assert marks[0].rhythm > marks[1].rhythm > marks[2].rhythm
    assert marks[0].overall > marks[2].overall + 0.5


def test_flat_playing_costs_expressiveness_and_not_rhythm(piece):
    take = play(piece.pitched_notes)
    lively, flat = rate(take), rate(replace(take, velocity=np.full(len(take), 72)))
    assert flat.expressiveness < lively.expressiveness - 1.5
    assert flat.rhythm == pytest.approx(lively.rhythm, abs=0.4)


def test_wrong_notes_and_stops_cost_overall(piece):
    reference, take = Reference.of(piece), play(piece.pitched_notes)
    halting = one_after_another(*(in_bars(piece, bar, bar + 1) for bar in range(1, 16, 2)), pause=2)
    clean, few, many, stopped = (
        review(played, reference).marks.overall
        for played in (take, fumbled(take, 25), fumbled(take, 7), play(halting))
    )
    assert clean > few > many
    assert clean > max(many, stopped) + 0.5


def test_deep_rubato_costs_nothing_even_with_no_reference(piece):
    free = play(piece.pitched_notes, lambda beats: 0.6 * beats + 0.3 * np.sin(beats * np.pi / 8))
    assert rate(free) == pytest.approx(rate(play(piece.pitched_notes)), abs=0.2)


def test_wrong_notes_cost_overall_even_with_no_reference(piece):
    take = play(piece.pitched_notes)
    assert rate(take).overall > rate(fumbled(take)).overall


def test_key_start_and_keyboard_loudness_change_nothing(piece):
    take = play(piece.pitched_notes)
    moved = Performance(take.onset_s + 7.3, take.end_s + 7.3, take.pitch + 5, take.velocity + 15)
    assert rate(moved) == pytest.approx(rate(take), abs=0.001)


def test_length_alone_does_not_change_the_marks():
    short, long = (rate(play(study(bars=bars).pitched_notes)) for bars in (8, 200))
    assert long == pytest.approx(short, abs=0.4)


def test_too_little_playing_gets_no_mark():
    assert rate(Performance.of(Piece(()))) is None
    assert rate(play(in_bars(study(), 1, 2))) is None
