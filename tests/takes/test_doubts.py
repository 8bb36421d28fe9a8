import numpy as np
import pytest

from sideman.errors import SidemanError
from sideman.models.transcription import Heard
from sideman.models.transcription.piano import hear_piano
from sideman.takes.doubts import pack_doubts, with_doubts
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.models.transcription.sounds import sound_of
from tests.takes.playing import fumbled, play, study

REFERENCE = Reference.of(study(bars=8))
TAKE = play(study(bars=8).pitched_notes)
LOW = int(TAKE.pitch[:20].argmin())


def heard_with(chance, *others):
    """The take, with one bass note in doubt and others (semitones above it, chance) beside it."""
    rows = np.column_stack(
        [TAKE.onset_s, TAKE.end_s, TAKE.pitch, TAKE.velocity, TAKE.pitch * 0 + 1]
    )
    rows[LOW, 4] = chance
    beside = [[*rows[LOW, :2], rows[LOW, 2] + above, 60, sure] for above, sure in others]
    return Heard(np.insert(rows, LOW, np.reshape(beside, (-1, 5)), axis=0))


def faults(heard):
    found = review(heard, REFERENCE).comparison
    return found.wrong.sum(), found.extra.sum(), len(found.missed)


def test_a_written_note_that_was_only_just_heard_is_not_called_missed():
    assert len(heard_with(0.1).notes) == len(TAKE) - 1
    assert faults(heard_with(0.1)) == (0, 0, 0)


def test_a_doubtful_octave_is_forgiven_and_a_clear_one_is_not():
    assert faults(heard_with(1, (12, 0.7))) == (0, 0, 0)
    assert faults(heard_with(1, (12, 0.99))) == (0, 1, 0)


def test_the_written_note_never_replaces_a_wrong_one():
    assert faults(heard_with(0.3, (1, 0.8))) == (1, 0, 0)


def test_a_saved_take_keeps_its_doubts():
    heard = heard_with(0.1, (12, 0.7))
    again = with_doubts(heard.notes, pack_doubts(heard))
    assert np.sort(again.chance) == pytest.approx(np.sort(heard.chance))
    assert faults(again) == (0, 0, 0)
    with pytest.raises(SidemanError, match="damaged"):
        with_doubts(heard.notes, "not what was saved")


def test_wrong_and_left_out_notes_are_found_in_the_sound():
    notes = study(bars=8).pitched_notes
    left_out = notes.pop(30)
    take = fumbled(play(notes))
    found = review(hear_piano([sound_of(take)]), REFERENCE).comparison
    planted = take.onset_s[np.arange(len(take)) % 9 == 4]
    assert found.take.onset_s[found.wrong] == pytest.approx(planted, abs=0.05)
    assert [note[:2] for note in found.missed_notes()] == [(left_out.start, left_out.pitch)]


def test_notes_that_ring_on_under_the_pedal_are_not_called_too_long():
    rows = heard_with(1).rows + np.array([0, 1.5, 0, 0, 0])
    assert "long" in {note.held for note in review(Heard(rows).notes, REFERENCE).comparison.notes()}
    assert {note.held for note in review(Heard(rows), REFERENCE).comparison.notes()} == {None}
