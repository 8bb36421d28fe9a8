import json
import subprocess
import sys
from pathlib import Path

import pytest

from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from tests.music.test_musicxml_reader import note, score


def tune(count):
    return midi_bytes(Piece((Track("\x1b[2J", tuple(Note(n, n + 1, 60) for n in range(count))),)))


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_large_folder_is_answered_in_order_and_one_bad_file_stops_nothing(sideman, tmp_path):
    for number in range(1, 41):
        (tmp_path / f"{number:02}.MID").write_bytes(b"junk" if number == 7 else tune(number))
    (tmp_path / "notes.txt").write_text("not music")
    (tmp_path / "._01.MID").write_bytes(b"a resource fork from macOS")
    done = sideman("inspect", ".", "--json")
    assert done.returncode == 1
    assert [row.get("notes") for row in rows(done)] == [*range(1, 7), None, *range(8, 41)]


def test_a_star_that_the_shell_left_alone_finds_its_files(sideman, tmp_path):
    for name, count in (("[a] 1.mid", 1), ("[a] 2.mid", 2), ("a 3.mid", 3)):
        (tmp_path / name).write_bytes(tune(count))
    assert [row["notes"] for row in rows(sideman("inspect", "[a]*.mid", "--json"))] == [1, 2]
    assert "b*.mid: no such file" in sideman("inspect", "b*.mid").stderr


def test_files_of_one_name_all_get_their_own_output(sideman, tmp_path):
    for number in range(26):
        (folder := tmp_path / "ideas" / str(number)).mkdir(parents=True)
        (folder / f"idea{number % 2}.mid").write_bytes(tune(8))
    assert sideman("harmonize", "ideas", "-o", "out/").returncode == 0
    assert len(list((tmp_path / "out").iterdir())) == 26


@pytest.mark.parametrize("command", ["inspect", "harmonize"])
def test_each_bad_file_gets_one_line_with_its_name_and_the_cause(sideman, tmp_path, command):
    causes = {"empty.mid": "empty", "cut.mid": "cut short", "text.mid": "not a MIDI"}
    for name, content in zip(causes, (b"", tune(9)[:-9], b"la la la"), strict=True):
        (tmp_path / name).write_bytes(content)
    causes["gone.mid"] = "no such file"
    (tmp_path / "good.mid").write_bytes(tune(8))
    done = sideman(command, *causes, "good.mid")
    assert done.returncode == 1
    assert done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    for line, (name, cause) in zip(done.stderr.splitlines(), causes.items(), strict=False):
        assert line.startswith(f"sideman: {name}: ")
        assert cause in line


@pytest.mark.parametrize("words", ["--help", "status", "inspect a.mid a.musicxml"])
def test_quick_commands_import_nothing_heavy(words, tmp_path):
    (tmp_path / "a.mid").write_bytes(tune(8))
    (tmp_path / "a.musicxml").write_text(score(note("C")))
    command = [sys.executable, "-X", "importtime", "-m", "sideman", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    lines = done.stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "sideman.cli" in imported
    assert not imported & {"numpy", "onnxruntime", "mido", "rich", "textual", "rtmidi", "music21"}


def test_the_version_is_the_changelogs_newest(sideman):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    assert sideman("--version").stdout.split() == ["sideman", changelog.split("## ")[1].split()[0]]


def test_completion_knows_the_commands_and_their_options(sideman):
    script = sideman("completion", "bash").stdout
    assert "harmonize" in script
    assert "--alternatives" in script
