import io
import json
import subprocess
import sys
import wave
from dataclasses import replace

import mir_eval
import numpy as np
import pretty_midi
import pytest

from sideman.cli import main
from sideman.music.charts.reader import read_chart
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.reading import read_piece
from sideman.music.symbols import symbol
from sideman.songs.example import example_piece


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds idea.mid; gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "idea.mid").write_bytes(midi_bytes(example_piece()))
    return lambda line: (main(line.split()), *capsys.readouterr())


def answers(run, line):
    return [json.loads(row) for row in run(f"{line} --json")[1].splitlines()]


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def test_json_follows_the_contract_and_writes_nothing(run, tmp_path):
    good, bad = answers(run, "harmonize idea.mid missing.mid --alternatives 2")
    assert [(s["name"], s["start"]) for s in good["sections"][:2]] == [("verse", 0), ("chorus", 32)]
    assert (good["key"], len(good["alternatives"])) == ("G major", 2)
    for chords in (good["chords"], *good["alternatives"]):
        assert [c["start"] for c in chords] == [0, *(c["end"] for c in chords[:-1])]
        assert all(mir_eval.chord.encode(c["label"])[0] >= 0 for c in chords)
    assert bad == {"file": "missing.mid", "error": "no such file or directory"}
    assert files(tmp_path) == ["idea.mid"]


def modules_loaded_by(line):
    code = "import sys; from sideman.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, *line.split()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split()


def test_json_alone_loads_no_band_and_no_notation(run):
    heavy = {
        "music21",
        "mido",
        "pretty_midi",
        "symusic",
        "sideman.presets",
        "sideman.audio.synth",
        "soundfile",
        "pywt",
    }
    assert heavy.isdisjoint(modules_loaded_by("harmonize idea.mid --json"))


def test_the_printed_chart_reads_back_and_no_earlier_take_is_replaced(run, tmp_path):
    (tmp_path / "idea-band.mid").write_text("mine")
    status, printed, said = run("harmonize idea.mid --numerals --alternatives 1")
    (answer,) = answers(run, "harmonize idea.mid")
    assert status == 0
    assert [(c.start, symbol(c.chord)) for c in read_chart(printed).chords] == [
        (c["start"], c["symbol"]) for c in answer["chords"]
    ]
    assert "track 1 'Melody'" in said
    assert (tmp_path / "idea-band.mid").read_text() == "mine"
    markers = read_piece(tmp_path / "idea-band-2.mid").markers
    assert markers == example_piece().markers


def test_no_output_overwrites_an_input(run, tmp_path):
    (tmp_path / "chords.txt").write_text("| G | ? |")
    before = [path.read_bytes() for path in sorted(tmp_path.iterdir())]
    for line in (
        "harmonize idea.mid -o other.mid -o ./idea.mid",
        "harmonize idea.mid -o {name}.mid",
        "harmonize idea.mid --chords chords.txt -o chords.txt",
        "song idea.mid -o idea.mid",
    ):
        status, _, said = run(line)
        assert (status, "is an input" in said) == (1, True)
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == before


@pytest.mark.parametrize(
    "line", ["harmonize idea.mid --colour 0.8", "chart blues.txt", "song blues.txt"]
)
def test_a_song_that_is_written_over_comes_back_with_undo(run, tmp_path, line):
    (tmp_path / "blues.txt").write_text("E7 A7")
    run("song idea.mid type 4 Cadd9")
    (before,) = answers(run, "song idea.sideman lock 4")
    assert "`sideman song idea.sideman undo` brings" in run(f"{line} -o idea.sideman")[2]
    assert answers(run, "song idea.sideman")[0]["chords"] != before["chords"]
    assert answers(run, "song idea.sideman undo")[0] | {"redo": []} == before


def test_a_song_that_cannot_be_read_is_not_written_over(run, tmp_path):
    (tmp_path / "new.sideman").write_text(newer := '{"format": "sideman song", "version": 99}')
    assert "newer sideman" in run("harmonize idea.mid -o new.sideman")[2]
    assert (tmp_path / "new.sideman").read_text() == newer


def test_no_export_replaces_what_the_song_was_made_from(run, tmp_path):
    (tmp_path / "words.txt").write_text("G  D\nthe only copy of the words")
    run("harmonize idea.mid --chords words.txt -o song.sideman")
    run("song words.txt")
    (tmp_path / "idea.mid").rename(tmp_path / "moved.mid")
    before = [path.read_bytes() for path in sorted(tmp_path.iterdir())]
    for song, output in (("song", "moved.mid"), ("song", "words.txt"), ("words", "words.txt")):
        assert f"made from {output}" in run(f"song {song}.sideman -o {output}")[2]
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == before
    for _ in range(2):
        assert run("song song.sideman transpose 1 -o song.mid -o idea.mid -o song.xml")[0] == 0


def test_no_export_replaces_the_songs_melody_after_it_was_saved_again(run, tmp_path):
    run("song idea.mid")
    (tmp_path / "idea.mid").write_bytes(again := midi_bytes(Piece(example_piece().tracks)))
    assert "own melody" in run("song idea.sideman -o idea.mid")[2]
    assert (tmp_path / "idea.mid").read_bytes() == again


def test_harmonize_names_the_command_for_a_chart_or_a_song(run, tmp_path):
    (tmp_path / "blues.txt").write_text("E7 A7")
    (tmp_path / "words.txt").write_text("la la la")
    run("song idea.mid")
    chart, song, words = answers(run, "harmonize blues.txt idea.sideman words.txt")
    assert "`sideman chart FILE`" in chart["error"]
    assert "`sideman song FILE" in song["error"]
    assert "not a MIDI" in words["error"]


def test_a_pickup_moves_the_bar_lines_and_no_note(run, tmp_path):
    (answer,) = answers(run, "harmonize idea.mid --pickup 1.5 -o band.mid")
    band = read_piece(tmp_path / "band.mid")
    assert not answer["free"]
    assert (band.tracks[0].notes[0].start, band.meters.bars(8)[1][:2]) == (0.5, (2, 6))
    for pickup in ("4", "-1", "0.3", "nan", "inf", "1e300"):
        status, _, said = run(f"harmonize idea.mid --free --meter 4/4 --pickup {pickup}")
        assert (status, "a pickup" in said) == (1, True)


def test_many_inputs_go_to_a_folder_or_a_pattern(run, tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.txt").write_text("D G")
    assert "name a folder" in run("chart one.txt two.txt -o band.mid")[2]
    assert ".wav" in run("chart one.txt -o band.mp3")[2]
    assert run("chart one.txt two.txt -o out/ -o out/{name}.sideman")[0] == 0
    assert files(tmp_path / "out") == ["one-band.mid", "one.sideman", "two-band.mid", "two.sideman"]
    run("chart one.txt -o solo.mid --parts --no-drums")
    assert [name for name in files(tmp_path) if "solo" in name] == [
        *("solo-bass.mid", "solo-chords.mid", "solo.mid")
    ]


def test_a_folder_harmonised_again_leaves_out_what_the_band_played(run, tmp_path):
    (tmp_path / "big-band.mid").write_bytes((tmp_path / "idea.mid").read_bytes())
    (tmp_path / "blues.txt").write_text("E7 A7")
    for line in ("harmonize .", "harmonize . --parts --alternatives 1", "chart . -o out/"):
        assert run(line)[0] == 0
    assert [found["file"] for found in answers(run, "harmonize .")] == ["big-band.mid", "idea.mid"]
    assert "chords" in answers(run, "harmonize idea-band.mid")[0]


def test_an_unknown_groove_is_refused_before_a_song_is_saved_with_it(run, tmp_path):
    status, _, said = run("harmonize idea.mid --groove bosa -o idea.sideman")
    assert (status, "no groove called 'bosa'" in said, files(tmp_path)) == (1, True, ["idea.mid"])


def test_a_bad_chart_is_quoted_and_the_other_files_are_done(run, tmp_path):
    for name, text in {"bad": "D\n| Gmja7 |", "open": "| D | ? |", "good": "3/4\nD G"}.items():
        (tmp_path / name).write_text(text)
    bad, unfilled, good = answers(run, "chart bad open good --transpose 1")
    assert bad["error"] == "line 2: can't read the chord 'Gmja7'"
    assert "bar 2 has a '?'" in unfilled["error"]
    assert [(c["start"], c["symbol"]) for c in good["chords"]] == [(0, "E♭"), (3, "A♭")]
    assert "bad: line 2" in run("harmonize idea.mid --chords bad")[2]


def test_free_playing_gets_a_beat_but_json_counts_the_files_own(run, tmp_path):
    notes = example_piece().tracks[0].notes
    loose = tuple(Note(1.37 * a + 0.4, 1.37 * b + 0.4, *rest) for a, b, *rest in notes)
    (tmp_path / "free.mid").write_bytes(midi_bytes(Piece((Track("", loose),))))
    (answer,) = answers(run, "harmonize free.mid --free --tempo 88 --meter 4/4 -o band.mid")
    assert answer["free"]
    beats = np.array([(c["start"] - 0.4) / 1.37 for c in answer["chords"][1:]])
    assert np.median(np.abs(beats - np.round(2 * beats) / 2)) < 0.05
    assert answer["chords"][-1]["end"] == pytest.approx(1.37 * 128, abs=6)
    band = pretty_midi.PrettyMIDI(str(tmp_path / "band.mid"))
    assert np.median(band.get_tempo_changes()[1]) == pytest.approx(120 / 1.37, rel=0.03)
    onsets_s = np.sort([note.start for note in band.instruments[0].notes])
    assert np.diff(onsets_s) == pytest.approx(np.diff([n.start / 2 for n in loose]), abs=0.005)


def test_another_tempo_leaves_the_bars_where_they_are(run):
    (answer,) = answers(run, "harmonize idea.mid --tempo 60 --key Em")
    assert (answer["tempo"], answer["key"], answer["sections"][1]["start"]) == (60, "E minor", 32)


def test_the_chosen_track_is_the_one_harmonised(run, tmp_path):
    piece = example_piece()
    tune = piece.tracks[0]
    horn = Track("Horn", tuple(note._replace(pitch=note.pitch - 2) for note in tune.notes), 3)
    (tmp_path / "duo.mid").write_bytes(midi_bytes(replace(piece, tracks=(tune, horn))))
    (answer,) = answers(run, "harmonize duo.mid --track horn")
    assert (answer["track"], answer["key"]) == ({"number": 2, "name": "Horn"}, "F major")


def test_live_gives_the_live_bands_chords(run):
    (answer,) = answers(run, "harmonize idea.mid --live")
    assert (answer["chords"][0]["label"], answer["chords"][-1]["end"]) == ("N", 128)
    assert len({chord["label"] for chord in answer["chords"]}) > 3


def test_a_lead_sheets_own_symbols_are_kept_or_played(run):
    run("song idea.mid type 1 F#7#9 -o sheet.musicxml")
    for line in ("harmonize sheet.musicxml --keep-chords", "chart sheet.musicxml"):
        assert answers(run, line)[0]["chords"][0]["symbol"] == "F♯7♯9"
    assert answers(run, "harmonize sheet.musicxml")[0]["chords"][0]["symbol"] != "F♯7♯9"


def test_undo_and_redo_work_from_one_command_to_the_next(run, tmp_path):
    (first,) = answers(run, "song idea.mid")
    assert "idea.sideman" in run("song idea.mid regenerate")[2]
    for edit in (
        "type 2 bb7 D7",
        "lock 1-4",
        "regenerate verse --colour 0.9",
        "split chorus2",
        "link chorus2 chorus",
        "divide 7 pre-chorus",
        "start prechorus 6",
        "rename verse2 solo",
        "move solo verse",
        "unlock 9",
        "transpose -2",
        "transpose A",
        "set --groove bossa --tempo 132 --no-drums --title Porch",
    ):
        assert run(f"song idea.sideman {edit}")[0] == 0, edit
    (last,) = answers(run, "song idea.sideman suggest 5 --count 3")
    assert (last["key"], last["groove"], last["tempo"]) == ("A major", "bossa", 132)
    assert (len(last["undo"]), len(last["suggestions"])) == (13, 3)
    for _ in last["undo"]:
        (undone,) = answers(run, "song idea.sideman undo")
    assert undone == first | {"redo": last["undo"][::-1]}
    assert "Redid: type 2 bb7 D7" in run("song idea.sideman redo")[2]


def test_a_refused_edit_leaves_the_song_file_as_it_was(run, tmp_path):
    run("song idea.mid lock 1")
    saved = (tmp_path / "idea.sideman").read_bytes()
    for edit in ("type 1 C", "type 2 Gmja7", "lock 99", "set --groove nope", "lock 2 -o no/x.mid"):
        status, _, said = run(f"song idea.sideman {edit}")
        assert (status, said.count("\n")) == (1, 1), edit
    assert (tmp_path / "idea.sideman").read_bytes() == saved


def test_a_folder_is_no_song(run):
    assert run("song .") == (1, "", "sideman: .: this is a folder, not a chart\n")


def test_a_typed_edit_loads_no_model(run):
    run("song idea.mid")
    assert "numpy" not in modules_loaded_by("song idea.sideman type 1 Em")


def test_the_demo_leaves_music_and_spares_a_file_of_the_same_name(run, tmp_path):
    (tmp_path / "sideman-demo.wav").write_text("mine")
    status, printed, _ = run("demo --no-play")
    assert (status, read_chart(printed).end) == (0, 128)
    assert (tmp_path / "sideman-demo.wav").read_text() == "mine"
    assert len(read_piece(tmp_path / "sideman-demo-2.mid").tracks) == 4
    with wave.open(io.BytesIO((tmp_path / "sideman-demo-2.wav").read_bytes())) as wav:
        samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)
    assert 3000 < np.abs(samples.astype(int)).max() < 32767
