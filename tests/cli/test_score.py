import json
from dataclasses import replace

import pytest

from sideman.music.notes import Note
from tests.takes.playing import fumbled, in_bars, play, save, study


@pytest.fixture(autouse=True)
def files(tmp_path):
    notes = study().pitched_notes
    save(tmp_path / "score.mid", study())
    save(tmp_path / "clean.mid", play(notes))
    save(tmp_path / "rough.mid", fumbled(play(notes)))
    save(tmp_path / "short.mid", play(in_bars(study(), 1, 1)))
    save(tmp_path / "other.mid", play(study(1).pitched_notes))


def test_each_file_gets_its_marks_or_the_reason_for_none(sideman):
    names = ("rough.mid", "short.mid", "gone.mid", "other.mid")
    done = sideman("score", *names, "--reference", "score.mid", "--json")
    rough, short, gone, other = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, set(gone)) == (1, {"file", "error"})
    assert all(1 <= rough[mark] <= 5 for mark in ("overall", "rhythm", "expressiveness"))
    wrong = [note for note in rough["notes"] if note["verdict"] == "wrong"]
    assert {note["pitch"] - note["reference_pitch"] for note in wrong} == {1}
    assert (len(rough["bars"]), rough["missed"]) == (16, [])
    assert (short["overall"], short["unmarked"]) == (None, "too short")
    assert (other["overall"], other["unmarked"]) == (None, "another piece")


def test_a_player_reads_what_to_practise_and_which_take_was_best(sideman):
    done = sideman("score", "rough.mid", "clean.mid", "--reference", "score.mid", "--bars")
    assert "Practise bars" in done.stdout
    assert "every note right" in done.stdout
    assert done.stdout.endswith("Best: clean.mid\n")


def test_the_timing_of_a_bar_is_of_when_its_notes_began_however_short_they_were(sideman, tmp_path):
    take = play(study().pitched_notes)
    save(tmp_path / "dry.mid", replace(take, end_s=take.onset_s + 0.05))
    words = ("score", "dry.mid", "--reference", "score.mid")
    bars = json.loads(sideman(*words, "--json").stdout)["bars"]
    *rows, legend = sideman(*words, "--bars").stdout.splitlines()[-17:]
    for bar, row in zip(bars, rows, strict=True):
        assert bar["onset_error_s"] < 0.02 and bar["timing_error_s"] > 0.3
        assert f"±{1000 * bar['onset_error_s']:.0f} ms" in row
    assert "timing: " in legend


def test_a_score_given_as_a_take_gets_a_hint_and_no_rank(sideman):
    said = sideman("score", "rough.mid", "score.mid").stdout
    assert said.count("--reference") == 1 and "Best" not in said
    done = sideman("score", "rough.mid", "score.mid", "clean.mid", "--reference", "score.mid")
    assert done.stdout.endswith("Best: clean.mid\n") and "--reference" not in done.stdout


def test_a_reference_of_another_kind_is_told_what_would_do(sideman, tmp_path):
    (tmp_path / "a.sideman").write_text("{}")
    done = sideman("score", "clean.mid", "--reference", "a.sideman")
    assert "a.sideman: a reference must be a MIDI or MusicXML file" in done.stderr


def test_a_trill_in_a_musicxml_score_is_no_mistake(sideman, tmp_path):
    def bar(step, sign=""):
        return (
            "<measure><attributes><divisions>1</divisions></attributes><note><pitch>"
            f"<step>{step}</step><octave>4</octave></pitch><duration>4</duration>"
            f"<notations><ornaments>{sign}</ornaments></notations></note></measure>"
        )

    bars = bar("G") + bar("E") + bar("D", "<trill-mark/>") + bar("C")
    (tmp_path / "a.xml").write_text(f"<score-partwise><part>{bars}</part></score-partwise>")
    trill = [Note(8 + step / 4, 8.25 + step / 4, (64, 62)[step % 2]) for step in range(16)]
    save(tmp_path / "a.mid", play([Note(0, 4, 67), Note(4, 8, 64), *trill, Note(12, 16, 60)]))
    answer = json.loads(sideman("score", "a.mid", "--reference", "a.xml", "--json").stdout)
    assert answer["accuracy"] == 1
    assert [note["reference_start"] for note in answer["notes"] if note["ornament"]] == [8] * 16


def test_a_reference_that_cannot_be_read_is_named(sideman):
    done = sideman("score", "clean.mid", "--reference", "gone.mxl")
    assert (done.returncode, done.stderr) == (1, "sideman: gone.mxl: no such file or directory\n")
