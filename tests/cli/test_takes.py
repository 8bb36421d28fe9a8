import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from sideman.cli import main
from sideman.models.rating import Marks
from sideman.music.meter import Meter, MeterMap
from sideman.music.reading import read_piece
from sideman.takes.library import Library
from sideman.takes.practice import review_take, title_and_meter
from tests.takes.playing import fumbled, play, save, study


@pytest.fixture
def takes(capsys, tmp_path, monkeypatch):
    """Runs `sideman takes` on a library that holds a rough take and then a clean one."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert main(["takes", *words]) == status
        out, err = capsys.readouterr()
        return list(map(json.loads, out.splitlines())) if "--json" in words else out + err

    assert "No takes yet" in run()
    assert "no takes here yet" in run("show", status=1)
    os.utime(save(tmp_path / "rough.mid", fumbled(play(study().pitched_notes))), (0, 1.7e9))
    save(tmp_path / "clean.mid", play(study().pitched_notes))
    run("import", "rough.mid", "clean.mid")
    return run


def names(rows):
    return [row["name"] for row in rows]


def test_the_list_gives_each_takes_file_marks_and_tag(takes, tmp_path):
    rows = takes("--json")
    assert names(rows) == ["rough", "clean"]
    for row in rows:
        assert len(read_piece(tmp_path / row["path"]).pitched_notes) == row["notes"]
        assert row["overall"] and row["style"]
    assert "clean (best)" in takes()


def test_naming_starring_tagging_and_searching(takes):
    assert "[bold]x[/] [2J" in takes("name", "rough", "[bold]x[/]\x1b[2J")
    takes("star", "last")
    takes("tag", "clean", "ragtime")
    assert names(takes("list", "--starred", "--json")) == ["clean"]
    assert names(takes("--json", "search", "ragt", "CLEAN")) == ["clean"]
    takes("unstar", "clean")
    assert takes("list", "--starred") == "No take matches.\n"
    assert takes("star", "nothing", status=1) == "sideman: there is no take 'nothing'\n"


def test_of_two_takes_with_one_mark_neither_is_called_better(takes, tmp_path):
    save(tmp_path / "again.mid", play(study().pitched_notes[:-1]))
    takes("import", "again.mid")
    assert "better take" not in takes("compare", "clean", "again")


def test_a_take_becomes_the_reference_and_progress_shows(takes):
    assert [row["accuracy"] < 1 for row in takes("reference", "rough", "clean", "--json")] == [
        True,
        False,
    ]
    assert "Better: overall" in takes("show")
    assert "clean." in takes("compare", "rough").splitlines()[-1]
    (passage,) = takes("passages", "--json")
    assert passage["best"] == passage["takes"][1]
    assert "rough: 2 played" in takes("passages")
    assert takes("reference", "clean", "none", "--json")[0]["accuracy"] is None


def test_a_reference_may_be_a_take_with_a_dot_in_its_name_and_a_bad_file_is_named(takes, tmp_path):
    takes("name", "clean", "Op. 10")
    assert takes("reference", "rough", "Op. 10", "--json")[1]["accuracy"] == 1
    (tmp_path / "score.mid").write_bytes(b"MThd")
    assert takes("reference", "rough", "score.mid", status=1).startswith("sideman: score.mid: ")


def test_deleting_can_be_undone(takes):
    takes("delete", "rough")
    assert (names(takes("--json")), names(takes("trash", "--json"))) == (["clean"], ["rough"])
    takes("restore", "rough")
    assert len(takes("--json")) == 2


@pytest.mark.parametrize("order", [("rough", "clean"), ("clean", "rough")])
def test_restoring_the_last_brings_back_the_last_deleted(takes, order):
    for name in order:
        takes("delete", name)
    assert names(takes("restore", "last", "--json")) == [order[-1]]


def test_exporting_and_harmonising_leave_files_here_and_none_in_the_library(takes, tmp_path):
    takes("export", "clean", "-o", "keeper.mid")
    assert (tmp_path / "keeper.mid").read_bytes() == (tmp_path / "clean.mid").read_bytes()
    assert "exists" in takes("export", "rough", "-o", "keeper.mid", status=1)
    takes("export", "rough", "clean", "-o", "keepers/")
    assert len(list((tmp_path / "keepers").glob("*.mid"))) == 2
    takes("harmonize", "clean")
    (band,) = tmp_path.glob("*-band.mid")
    assert "Bass" in [track.name for track in read_piece(band).tracks]
    assert "sideman:" not in takes()


def test_a_take_is_harmonised_under_its_name_and_in_its_references_metre(takes, tmp_path):
    takes("name", "clean", "../A waltz")
    takes("reference", "rough", "../A waltz")
    assert title_and_meter(Library(), *Library().find("rough")) == ("rough", None)
    save(tmp_path / "score.mid", replace(study(), meters=MeterMap.constant(Meter(3, 4))))
    takes("reference", "rough", "score.mid")
    said = takes("harmonize", "last")
    assert "Title: ../A waltz\n" in said and "Time: 3/4" in said
    assert len(list(tmp_path.glob("A-waltz-*-band.mid"))) == 1
    assert "Time: 4/4" in takes("harmonize", "last", "--meter", "4/4")
    (answer,) = takes("harmonize", "last", "--json", "--parts")
    assert all(name.startswith("A-waltz-") for name in answer["written"])


@pytest.mark.parametrize(
    "words", ["export last -o t.wav", "export last -o t", "record --keep t.mp3"]
)
def test_no_file_is_written_under_the_name_of_another_format(takes, tmp_path, words):
    assert "so end t" in takes(*words.split(), status=1)
    assert not (tmp_path / words.split()[-1]).exists()


def test_a_score_is_no_take_and_is_passed_over_in_a_folder(takes, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.musicxml").write_text("<score-partwise/>")
    save(tmp_path / "in/a.mid", play(study(1).pitched_notes))
    assert "takes reference" in takes("import", "in/a.musicxml", status=1)
    assert names(takes("import", "in", "--json")) == ["a"]


def test_a_short_number_is_sought_in_names_and_not_in_dates_or_ids(takes):
    takes("name", "rough", "Study-20")
    takes("name", "clean", "Study-21")
    takes("reference", "Study-20", "Study-21")
    (rough,) = takes("search", "study", "20", "--json")
    for word in (rough["played_at"][:7], rough["id"][-6:]):
        assert takes("search", word, "--json") == [rough]


def test_the_list_rounds_the_same_marks_as_the_review(takes):
    for take in Library().listing().takes:
        marks = Marks(take.overall, take.rhythm, take.expressiveness)
        assert marks == review_take(Library(), take).marks


def test_a_bar_that_was_not_played_cannot_be_heard(takes):
    assert "no bar 99" in takes("play", "--bar", "99", status=1)


def test_a_damaged_take_is_reported_beside_the_rest_until_repaired(takes, private_home):
    min((private_home / "takes").glob("*.json")).write_text("{")
    assert "clean" in takes() and "takes repair" in takes()
    takes("repair")
    assert len(takes("--json")) == 2


def test_listing_loads_no_numpy(takes):
    script = (
        "import sys, sideman.cli; sideman.cli.main(['takes']); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
