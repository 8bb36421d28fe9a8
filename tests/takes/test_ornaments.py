import random
from dataclasses import replace

import numpy as np
import pytest

from sideman.models.transcription import Heard
from sideman.music.notes import Note, Ornament, Track
from sideman.music.piece import Piece
from sideman.takes.advice import advise
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.takes.playing import SCALE, play, study

QUICK = 0.15


def neighbours(pitch):
    keys = (59, *SCALE, 83)
    return keys[keys.index(pitch) + 1], keys[keys.index(pitch) - 1]


def spelt_out(note, how):
    main, (above, below) = note.pitch, neighbours(note.pitch)
    turns = int((note.end - note.start) / QUICK / 2)
    keys = {
        "trill": [main, above] * turns,
        "trill from above": [above, main] * turns,
        "trill with a close": [above, main] * (turns - 1) + [below, main],
        "mordent": [main, below, main],
        "turn": [above, main, below, main],
        "delayed turn": [main, above, main, below, main],
    }[how]
    starts = note.start + QUICK * np.arange(len(keys))
    if how == "delayed turn":
        starts[1:] += note.end - starts[-1] - QUICK
    return list(map(Note, starts, [*starts[1:], note.end], keys))


def ornamented(piece, how, seed=0):
    """The piece with signs on a dozen of the tune's notes, and its notes as they are played."""
    longer = [note for note in piece.tracks[0].notes if note.end - note.start >= 1]
    chosen = sorted(random.Random(seed).sample(longer, 12))
    signs = tuple(Ornament(*note[:3], "trill-mark") for note in chosen)
    notes = [note for note in piece.pitched_notes if note not in chosen]
    notes += [part for note in chosen for part in spelt_out(note, how)]
    return Reference.of(replace(piece, ornaments=signs)), notes


WAYS = ["trill", "trill from above", "trill with a close", "mordent", "turn", "delayed turn"]


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("hands", [1, 2])
def test_written_ornaments_cost_nothing(how, hands):
    piece = replace(study(), tracks=study().tracks[:hands])
    reference, notes = ornamented(piece, how)
    result, plain = review(play(notes), reference), review(play(piece.pitched_notes), reference)
    assert "every note right" in advise(result)[0]
    assert "Practise" not in " ".join(advise(result))
    assert result.grade == plain.grade == "good"
    assert result.marks.overall > plain.marks.overall - 0.15
    assert [note.verdict for note in result.comparison.notes()] == ["correct"] * len(notes)


def test_ornaments_that_are_not_written_are_extra_notes():
    _, notes = ornamented(study(), "mordent")
    assert compare(play(notes), Reference.of(study())).extra.sum() == 24


def test_slips_beside_a_trill_and_a_trill_on_the_wrong_keys_are_still_found():
    trilled = next(note for note in study().tracks[0].notes[9:] if note.end - note.start == 2)
    reference = Reference.of(replace(study(), ornaments=(Ornament(*trilled[:3], "trill-mark"),)))
    others = [note for note in study().pitched_notes if note != trilled]
    trill = spelt_out(trilled, "trill")

    def faults(*notes):
        return compare(play([*others, *notes]), reference).extra.sum()

    assert faults(*trill, trill[3]._replace(pitch=trilled.pitch + 5)) == 1
    assert faults(*(note._replace(pitch=note.pitch + 1) for note in trill)) == len(trill) - 1


def test_a_trill_is_understood_an_octave_up_and_in_a_recording():
    reference, notes = ornamented(study(), "trill from above")
    take = play(notes)
    comparison = compare(replace(take, pitch=take.pitch + 12), reference)
    assert (comparison.octaves, comparison.accuracy) == (1, 1)
    columns = (take.onset_s, take.end_s, take.pitch, take.velocity, np.full(len(take), 0.7))
    assert len(review(Heard(np.column_stack(columns)), reference).comparison.notes()) == len(take)


def test_a_tremolo_between_two_notes_is_not_a_stream_of_extras():
    tune = study().tracks[0]
    written = [Note(at, at + 2, (36, 48)[at % 4 // 2]) for at in range(0, 64, 2)]
    signs = tuple(Ornament(*note[:3], "tremolo") for note in written)
    reference = Reference.of(Piece((tune, Track("Left", tuple(written))), ornaments=signs))
    shaken = [Note(step / 4, (step + 1) / 4, (36, 48)[step % 2]) for step in range(256)]
    assert compare(play([*tune.notes, *shaken]), reference).accuracy > 0.95
