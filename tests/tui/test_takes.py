import os
from dataclasses import replace
from pathlib import Path

import pytest

from scripts.tui import material
from sideman.music.meter import Meter, MeterMap
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.takes.library import Library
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
        await pupil.sees("▸★ 05 Jan 13:48 [bold]x[/]", "─ [bold]x[/] ─")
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


async def test_long_names_are_told_apart_by_their_ends():
    for number in (1, 2):
        shelve(number, name=f"Lavender's Blue, both hands 0{number}")
    async with studio(size=(80, 24)) as pupil:
        await pupil.press("3")
        await pupil.sees("Laven…h hands 01", "Laven…h hands 02")


async def test_a_take_is_harmonised_under_its_name_and_in_its_references_metre():
    waltz = replace(material.verse(), meters=MeterMap.constant(Meter(3, 4)))
    Library().reference_folder.mkdir(parents=True)
    (Library().reference_folder / "waltz.mid").write_bytes(midi_bytes(waltz))
    shelve(1, name="../Mine", reference="waltz.mid")
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("1 of 1")
        await pupil.press("h")
        await pupil.sees("saved in Mine-")
        assert (pupil.song.title, pupil.song.meter) == ("../Mine", Meter(3, 4))


async def test_an_old_file_is_imported_in_its_place_and_marked():
    shelve(1, name="Today")
    Path("old.mid").write_bytes(midi_bytes(material.attempt(2, 0.01)))
    os.utime("old.mid", (1e9, 1e9))
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("1 of 1")
        await pupil.press("i")
        await pupil.answers("old.mid")
        await pupil.sees("2 of 2")
        await pupil.until(lambda: pupil.app.takes.take.overall)
        assert names(pupil) == ["Today", "old"]


async def test_a_change_that_could_not_be_saved_does_not_stay_on_the_screen():
    take = shelve(1)
    Library().trash.folder.write_text("in the way")
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("1 of 1")
        await pupil.press("d")
        await pupil.is_told("file exists")
        await pupil.sees("1 of 1")
        assert pupil.app.takes.take == take


@pytest.mark.parametrize("track", [Track("", (Note(0, 1, 36),), 9), Track("", (Note(0, 0, 60),))])
async def test_a_take_of_drum_pads_or_of_one_tap_is_shown_and_played(track):
    shelve(1, Piece((track,)))
    async with studio() as pupil:
        await pupil.press("3")
        await pupil.sees("loud")
        await pupil.hears("right", "space")
