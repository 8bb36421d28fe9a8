from dataclasses import replace

import pytest

from scripts.tui import material
from sideman.music.tempo import TempoMap
from sideman.takes.library import Library
from sideman.tui.takes.study import study
from tests.tui.musician import studio

pytestmark = pytest.mark.usefixtures("no_band")


def shelve(number, piece=None, **fields):
    piece = piece or material.attempt(number, 0.01)
    return material.add_take(Library(), number, piece, reviewed=True, **fields)


def names(pupil):
    return [take.name for take in pupil.app.takes.shelf.listed]


async def test_takes_are_searched_sorted_starred_and_named_as_typed():
    for number, (name, mark) in enumerate((("Waltz", 4.0), ("Scales", None), ("Old waltz", 2.0))):
        shelve(number, name=name, overall=mark)
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.clicks("Mark")
        await pupil.until(lambda: names(pupil) == ["Waltz", "Old waltz", "Scales"])
        await pupil.clicks("Mark")
        await pupil.until(lambda: names(pupil) == ["Old waltz", "Waltz", "Scales"])
        await pupil.press("slash", *"sca", "enter", "f", "n")
        assert names(pupil) == ["Scales"]
        await pupil.answers("[bold]x[/]")
        await pupil.sees("No take matches")
        await pupil.press("escape", "end")
        await pupil.sees("▸★  05 Jan 13:48  [bold]x[/]", "─ [bold]x[/] ─")
    assert Library().find("[bold]x[/]")[0].starred


async def test_a_deleted_take_can_be_brought_back():
    take = shelve(1, name="[/]")
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("1 of 1")
        await pupil.press("d")
        await pupil.sees("No takes yet", "[/] is in the trash")
        await pupil.until(lambda: Library().trash.listing().takes == [take])
        await pupil.press("u")
        await pupil.sees("1 of 1")
    assert Library().listing().takes == [take]


async def test_a_damaged_take_is_named_and_spoils_no_other():
    broken, _ = shelve(1, passage="p"), shelve(2, passage="p")
    Library().midi_path(broken).write_bytes(b"junk")
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("loud")
        await pupil.press("down")
        await pupil.sees("Can't read this take")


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
