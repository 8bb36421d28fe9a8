import json
import subprocess
import sys

import numpy as np
import pytest

from sideman.cli import main
from sideman.models.style import style_names, tag
from sideman.models.style.taggers import taught_path
from tests.models.style import playing
from tests.models.style.playing import play, save


def test_each_file_gets_a_tag_or_an_error(sideman, tmp_path):
    save(tmp_path / "rag.mid", playing.ragtime)
    save(tmp_path / "kit.mid", playing.drums, channel=9)
    (tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x1cftypM4A ")
    done = sideman("style", "rag.mid", "memo.m4a", "gone.wav", "kit.mid", "--json")
    rag, memo, gone, kit = map(json.loads, done.stdout.splitlines())
    assert (rag["style"], kit["style"], done.returncode) == ("ragtime", "unsure", 1)
    assert set(rag["scores"]) == {"pop", "jazz", "classical", "ragtime", "hymn"}
    assert "ffmpeg" in memo["error"] and "no such file" in gone["error"]


def test_a_medley_is_shown_with_its_times(sideman, tmp_path):
    save(tmp_path / "medley.mid", playing.hymn, playing.ragtime, length_s=60)
    lines = sideman("style", "medley.mid").stdout.splitlines()
    assert lines[0] == "medley.mid: unsure (between styles)"
    assert lines[2:] == ["   0:00 –  1:00  hymn", "   1:00 –  2:00  ragtime"]


def test_tagging_midi_imports_nothing_heavy(tmp_path):
    path = save(tmp_path / "a.mid", playing.pop)
    command = [sys.executable, "-X", "importtime", "-m", "sideman", "style", path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"hmmlearn", "torch", "scipy", "soundfile", "rich"}


def test_learning_without_the_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert main(["style", "--learn", "."]) == 1
    command = capsys.readouterr().err.partition("run: ")[2]
    assert f'"{sys.executable}"' in command and command.endswith(" torch hmmlearn\n")


def test_it_learns_a_new_style_keeps_the_old_ones_and_forgets(tmp_path, capsys):
    pytest.importorskip("torch")
    for index in range(4):
        path = tmp_path / "Boogie" / f"{index}.mid"
        save(path, playing.boogie, pace=0.85 + index / 10, shift=index, length_s=20)
    (tmp_path / "Boogie" / "broken.mid").write_bytes(b"MThd")
    assert main(["style", "--learn", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert "boogie: 4 of 4" in printed.out and "broken.mid" in printed.err
    assert tag(play(playing.boogie, shift=7)).style == "boogie" == style_names()[-1]
    assert [tag(play(style)).style for style in playing.STYLES] == list(style_names()[:5])

    (tmp_path / "Boogie" / "0.mid").unlink()
    (tmp_path / "Boogie" / "1.mid").unlink()
    assert main(["style", "--learn", str(tmp_path)]) == 1
    assert "boogie needs 3" in capsys.readouterr().err
    assert "boogie" in style_names()

    assert main(["style", "--forget"]) == 0
    assert "boogie" not in style_names()


@pytest.mark.parametrize(
    ("write", "complaint"),
    [
        (lambda path: np.savez(path, format=99), "another version"),
        (lambda path: path.write_bytes(b"PK\3\4 and no more"), "damaged"),
    ],
)
def test_taught_styles_that_cannot_be_read_are_named_with_the_cure(
    tmp_path, capsys, write, complaint
):
    taught_path("notes").parent.mkdir()
    write(taught_path("notes"))
    assert main(["style", str(save(tmp_path / "a.mid", playing.pop))]) == 1
    message = capsys.readouterr().err
    assert complaint in message and "--forget" in message
