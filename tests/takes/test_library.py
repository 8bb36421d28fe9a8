import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from sideman.errors import SidemanError
from sideman.music.chords import Chord, ChordSpan
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.takes import replay
from sideman.takes.exchange import export_take, import_take, repair
from sideman.takes.library import Library
from sideman.takes.practice import correct_style, review_pending, set_reference
from sideman.takes.progress import passages
from sideman.takes.take import Take
from tests.takes.playing import fumbled, in_bars, play, save, shaken, study

NOTES = study().pitched_notes


@pytest.fixture
def library():
    return Library()


@pytest.fixture
def add(library, tmp_path):
    def imported(name, take=None):
        path = save(tmp_path / f"{name}.mid", take or play(NOTES))
        os.utime(path, (0, 1.7e9 + 60 * len(list(tmp_path.iterdir()))))
        return import_take(library, path)

    return imported


def test_a_take_is_found_by_name_id_or_as_the_last(library, add):
    first, second = add("Für Elise"), add("other", fumbled(play(NOTES)))
    assert library.find("für elise", first.short_id, first.id, "last") == [first] * 3 + [second]
    library.change(second, name="Für Elise")
    with pytest.raises(SidemanError, match="any of 2 takes"):
        library.find("Für Elise")
    with pytest.raises(SidemanError, match="no take"):
        library.find("../takes/" + first.id)


def test_the_last_take_is_the_one_just_imported_however_old_until_another_is_played(
    library, add, tmp_path
):
    newer = add("newer")
    os.utime(old := save(tmp_path / "old.mid", fumbled(play(NOTES))), (0, 1e9))
    import_take(library, old)
    assert [take.name for take in library.listing().takes] == ["old", "newer"]
    assert library.find("last")[0].name == "old"
    import_take(library, tmp_path / "newer.mid")
    assert library.find("last")[0].id == newer.id
    played = Take("played", (datetime.now(UTC) + timedelta(seconds=1)).isoformat(), 1, 1.0)
    library.add(played, old.read_bytes())
    assert library.find("last") == [played]


def test_importing_twice_makes_one_take_and_export_gives_the_same_bytes(library, add, tmp_path):
    take = library.change(add("idea"), name="../my/idea")
    again = import_take(library, tmp_path / "idea.mid")
    assert library.listing().takes == [again] == [take._replace(imported_at=again.imported_at)]
    path = export_take(library, take, tmp_path)
    assert (path.parent, path.read_bytes()) == (tmp_path, (tmp_path / "idea.mid").read_bytes())
    with pytest.raises(SidemanError, match="exists"):
        export_take(library, take, path)
    with pytest.raises(SidemanError, match="inside the library"):
        export_take(library, take, library.sidecar_path(take.id), overwrite=True)


def test_importing_a_deleted_take_brings_it_back_with_its_star(library, add, tmp_path):
    library.delete(library.change(add("idea"), starred=True))
    assert import_take(library, tmp_path / "idea.mid").starred
    assert library.trash.listing() == ([], [])


def test_a_deleted_take_waits_in_the_trash(library, add):
    take = library.change(add("idea"), starred=True)
    library.delete(take)
    assert (library.listing(), library.trash.listing()) == (([], []), ([take], []))
    library.restore(take)
    assert library.empty_trash() == 0
    assert library.listing() == ([take], [])
    library.delete(take)
    assert library.empty_trash() == 1
    assert list(library.folder.rglob("*.mid")) == []


@pytest.mark.parametrize(
    "damage",
    [
        None,
        b"",
        b"\xff\0",
        b"[]",
        b'{"format": 1}',
        b"[" * 100_000,
        {"notes": "many"},
        {"overall": 9},
        {"imported_at": "2027-01-04"},
    ],
    ids=lambda damage: repr(damage)[:20],
)
def test_a_damaged_take_hides_no_other_and_can_be_mended(library, add, damage):
    broken, whole = add("broken"), add("whole", fumbled(play(NOTES)))
    sidecar = library.sidecar_path(broken.id)
    if isinstance(damage, dict):
        damage = json.dumps(json.loads(sidecar.read_text()) | damage).encode()
    sidecar.unlink() if damage is None else sidecar.write_bytes(damage)
    takes, (problem,) = library.listing()
    assert (takes, problem.path.stem) == ([whole], broken.id)
    assert [take.notes for take in repair(library)] == [broken.notes]
    assert len(library.listing().takes) == 2


def test_a_take_from_a_newer_sideman_is_refused_and_left_as_it_is(library, add):
    sidecar = library.sidecar_path(add("future").id)
    sidecar.write_text('{"format": 2}')
    assert "newer sideman" in repair(library)[0].cause
    assert sidecar.read_text() == '{"format": 2}'


def test_a_damaged_midi_file_stops_no_other_review(library, add):
    library.midi_path(add("broken")).write_bytes(b"MThd")
    add("whole", fumbled(play(NOTES)))
    problem, take = review_pending(library)
    assert ("cut short" in problem.cause, take.reviewed) == (True, True)


def test_changes_made_at_once_are_all_kept(library, add):
    take = add("idea")
    fields = [{"name": "new"}, {"starred": True}, {"overall": 4.0}, {"style": "pop"}]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda change: library.change(take, **change), fields))
    assert library.get(take.id) == take._replace(name="new", starred=True, overall=4, style="pop")


def test_takes_of_one_passage_are_grouped_and_the_best_shows(library, add):
    add("rough", shaken(fumbled(play(NOTES)), 0.03))
    add("other", play(study(1).pitched_notes))
    add("clean", play(NOTES, lambda beats: 0.5 * beats))
    add("opening", play(in_bars(study(), 1, 4)))
    add("slow", fumbled(play(NOTES, lambda beats: 0.9 * beats)))
    groups = list(passages(review_pending(library)).values())
    names = [[take.name for take in passage.takes] for passage in groups]
    assert names == [["rough", "clean", "slow"], ["other"], ["opening"]]
    assert groups[0].best.name == "clean"
    assert list(review_pending(library)) == []


def test_a_reference_serves_the_whole_passage_and_later_takes(library, add, tmp_path):
    first = add("first", fumbled(play(NOTES)))
    list(review_pending(library))
    with pytest.raises(SidemanError, match="another piece"):
        set_reference(library, first, save(tmp_path / "wrong.mid", study(1)))
    set_reference(library, first, save(tmp_path / "score.mid", study()))
    (tmp_path / "score.mid").unlink()
    add("second")
    first, second = review_pending(library)
    assert first.accuracy < second.accuracy == 1
    assert replay.start_s(library, second, bar=5) == pytest.approx(1 + 0.6 * 16, abs=0.1)


def test_a_reference_that_is_set_before_the_first_review_stays(library, add, tmp_path):
    add("first", fumbled(play(NOTES)))
    list(review_pending(library))
    second = add("second")
    listed_earlier = library.listing().takes
    set_reference(library, second, save(tmp_path / "score.mid", study()))
    (second,) = review_pending(library, listed_earlier)
    assert (second.accuracy, second.passage) == (1, listed_earlier[0].id)


def test_a_corrected_tag_outlasts_a_review(library, add):
    correct_style(library, add("idea"), "ragtime")
    (take,) = review_pending(library)
    assert (take.tag, take.matches("RAG idea")) == ("ragtime", True)
    assert correct_style(library, take, None).tag == take.style
    with pytest.raises(SidemanError, match="not a style"):
        correct_style(library, take, "polka")


def test_the_bands_chords_come_back_from_the_markers():
    markers = (Marker(0, "G:maj"), Marker(1, "Verse"), Marker(2, "N"))
    piece = Piece((Track("Take", (Note(0, 4, 71),)),), markers=markers)
    assert replay.band_chords(piece) == (ChordSpan(0, 2, Chord(7)), ChordSpan(2, 4, None))
    assert {note.pitch % 12 for note in replay.with_band(piece).tracks[1].notes} == {7, 11, 2}
