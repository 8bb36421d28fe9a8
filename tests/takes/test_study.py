from dataclasses import replace

import pytest

from scripts.tui import material
from sideman.music.tempo import TempoMap
from sideman.takes.library import Library
from sideman.takes.study import study


def shelve(number, piece, **fields):
    return material.add_take(Library(), number, piece, reviewed=True, **fields)


def test_the_same_place_is_found_in_a_slower_take_with_no_written_music():
    quick = material.attempt(1, 0.01)
    slow = replace(material.attempt(2, 0.01), tempo=TempoMap.constant(40))
    one, other = study(Library(), shelve(1, quick)), study(Library(), shelve(2, slow))
    found_s = one.same_place(one.notes[20].onset_s, other)
    assert found_s == pytest.approx(other.notes[20].onset_s, abs=0.01)


def test_a_bar_that_was_played_again_is_in_the_roll_twice():
    material.keep_reference(Library())
    notes = material.verse().tracks[0].notes
    again = [note._replace(start=note.start + 12, end=note.end + 12) for note in notes[9:]]
    track = replace(material.verse().tracks[0], notes=(*notes[:17], *again))
    take = shelve(1, replace(material.verse(), tracks=(track,)), reference=material.REFERENCE)
    assert "".join(visit.label for visit in study(Library(), take).visits) == "1234345678"
