import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.errors import SidemanError
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.takes.advice import advise
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.takes.playing import fumbled, in_bars, one_after_another, play, study

STUDY = study()
NOTES = STUDY.pitched_notes
REFERENCE = Reference.of(STUDY)


def places(comparison):
    return sorted((note.reference_start, note.pitch) for note in comparison.notes())


def written(*stretches):
    return sorted((note.start, note.pitch) for stretch in stretches for note in stretch)


@pytest.mark.parametrize("beat_s", [0.2, 0.6, 2.5])
def test_a_clean_take_is_all_correct_at_any_tempo(beat_s):
    comparison = compare(play(NOTES, lambda beats: beat_s * beats), REFERENCE)
    assert comparison.accuracy == 1
    assert places(comparison) == written(NOTES)


def test_wrong_extra_and_missed_notes_are_told_apart():
    slip, left_out, beside = NOTES[20], NOTES[40], NOTES[60]
    notes = [note for note in NOTES if note not in (slip, left_out)]
    notes += [slip._replace(pitch=slip.pitch + 1), beside._replace(pitch=94)]
    comparison = compare(play(notes), REFERENCE)
    assert [note[2:3] + note[4:7] for note in comparison.notes() if note.verdict != "correct"] == [
        (slip.pitch + 1, "wrong", slip.start, slip.pitch),
        (94, "extra", None, None),
    ]
    assert [note[:2] for note in comparison.missed_notes()] == [(left_out.start, left_out.pitch)]


@pytest.mark.parametrize(
    "bars",
    [[(7, 12)], [(1, 8), (5, 16)], [(1, 4), (11, 16)], [(5, 6)] * 4, [(9, 16), (1, 8)]],
    ids=["the middle", "going back", "skipping", "drilling", "the end first"],
)
def test_practising_in_pieces_is_no_mistake(bars):
    stretches = [in_bars(STUDY, *span) for span in bars]
    comparison = compare(play(one_after_another(*stretches)), REFERENCE)
    assert comparison.accuracy == 1
    assert places(comparison) == written(*stretches)


def test_skipping_a_repeat_misses_nothing():
    first, second = in_bars(STUDY, 1, 8), in_bars(STUDY, 9, 16)
    repeated = Piece((Track("", tuple(one_after_another(first, first, second, pause=0))),))
    assert compare(play(NOTES), Reference.of(repeated)).accuracy == 1


def test_a_da_capo_after_a_skipped_repeat_is_not_going_back():
    first, second = in_bars(STUDY, 1, 8), in_bars(STUDY, 9, 16)
    piece = Piece((Track("", tuple(one_after_another(first, second, second, first, pause=0))),))
    comparison = compare(
        play(one_after_another(first, second, first, pause=0)), Reference.of(piece)
    )
    assert (comparison.accuracy, comparison.alignment.broken_off()) == (1, [])


@pytest.mark.parametrize("staves", [1, 2])
@pytest.mark.parametrize(("part", "hand"), [(0, "right hand"), (1, "left hand")])
def test_one_hand_alone_is_not_blamed_for_the_other(part, hand, staves):
    piece = STUDY if staves == 2 else Piece((Track("", tuple(NOTES)),))
    comparison = compare(play(STUDY.tracks[part].notes), Reference.of(piece))
    assert (comparison.alone, comparison.accuracy) == (hand, 1)


def test_a_keyboard_set_an_octave_down_is_understood():
    take = play(NOTES)
    comparison = compare(replace(take, pitch=take.pitch - 12), REFERENCE)
    assert (comparison.octaves, comparison.accuracy) == (-1, 1)


def test_someone_elses_playing_can_be_the_reference():
    model = play(NOTES, lambda beats: 0.5 * beats + 0.3 * np.sin(beats / 4))
    notes = tuple(map(Note, 2 * model.onset_s, 2 * model.end_s, model.pitch, model.velocity))
    assert compare(play(NOTES), Reference.of(Piece((Track("", notes),)))).accuracy == 1


@pytest.mark.parametrize("seed", range(1, 6))
def test_another_piece_in_the_same_key_is_called_that(seed):
    result = review(play(study(seed).pitched_notes), REFERENCE)
    assert (result.marks, result.unmarked, result.bars) == (None, "another piece", [])


def test_a_very_poor_take_is_still_the_same_piece():
    assert review(fumbled(play(NOTES), every=5), REFERENCE).marks


def test_a_reference_needs_notes():
    with pytest.raises(SidemanError, match="no notes"):
        Reference.of(Piece(()))


def test_a_long_piece_is_followed_through_leaps_in_little_memory():
    piece = study(bars=900)
    stretches = [in_bars(piece, *span) for span in ((400, 700), (20, 200), (850, 900))]
    take, reference = play(one_after_another(*stretches)), Reference.of(piece)
    tracemalloc.start()
    comparison = compare(take, reference)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert places(comparison) == written(*stretches)
    assert peak < 30e6


notes = st.builds(
    lambda start, length, pitch: Note(start / 4, (start + length) / 4, pitch),
    st.integers(0, 60),
    st.integers(0, 8),
    st.sampled_from((0, 60, 61, 62, 64, 127)),
)


@given(st.lists(notes, min_size=1, max_size=40), st.lists(notes, min_size=1, max_size=40))
def test_any_playing_against_any_music_gets_a_consistent_answer(played, music):
    take, reference = play(played), Reference.of(Piece((Track("", tuple(sorted(music))),)))
    comparison = compare(take, reference)
    assert len(comparison.notes()) == len(played)
    for note in comparison.notes():
        assert (note.verdict == "correct") == (note.pitch == note.reference_pitch)
    for one_pass in comparison.alignment.passes:
        found = [index for index in comparison.alignment.written[one_pass.played] if index >= 0]
        assert len(found) == len(set(found))
    result = review(take, reference)
    assert advise(result)
    assert all(np.isfinite(figure) for bar in result.bars for figure in bar if figure is not None)
