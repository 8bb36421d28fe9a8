"""Each limit from both sides, and valid files that nobody would play, through the commands."""

import json
from contextlib import suppress

import pytest

from scripts.bridge.rig import Rig
from sideman.bridge import endpoint
from sideman.cli import main
from sideman.errors import SidemanError
from sideman.music.charts.reader import MAX_CHART_MB, read_chart
from sideman.music.meter import MAX_BARS
from sideman.music.midi_writer import midi_bytes
from sideman.music.musicxml_file import MAX_MUSICXML_MB
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.reading import MAX_MIDI_MB
from sideman.music.tempo import TempoMap
from sideman.storage import MEGABYTE
from tests.fuzzing import capped
from tests.music.test_musicxml_reader import harmony, note, score

SCALE = [Note(beat, beat + 1, 60 + 2 * (beat % 6)) for beat in range(64)]
SHEET = score(*[harmony("C", "major") + note("E4")] * 64).encode()


def midi(notes, bpm=120):
    return midi_bytes(Piece((Track("Tune", tuple(notes)),), TempoMap.constant(bpm)))


@pytest.fixture
def answer(tmp_path, capsys):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    def answer(command, content):
        (path := tmp_path / "input").write_bytes(content)
        status = main([command, str(path), "--json"])
        said = json.loads(capsys.readouterr().out, parse_constant=refuse)
        assert status == ("error" in said)
        return said

    return answer


@pytest.mark.parametrize("command", ["inspect", "harmonize", "style", "score"])
def test_the_size_of_a_midi_file(answer, command):
    full = midi(SCALE).ljust(MAX_MIDI_MB * MEGABYTE, b"\0")
    assert answer(command, full) == answer(command, midi(SCALE))
    assert "32 MB" in answer(command, full + b"\0")["error"]


def test_the_size_of_musicxml(answer):
    full = SHEET.ljust(MAX_MUSICXML_MB * MEGABYTE)
    assert answer("inspect", full)["notes"] == 64
    assert "64 MB" in answer("inspect", full + b" ")["error"]


def test_the_size_of_a_chart(answer):
    full = b"C F G\n".ljust(MAX_CHART_MB * MEGABYTE)
    assert len(answer("chart", full)["chords"]) == 3
    assert "1 MB" in answer("chart", full + b" ")["error"]


def test_the_bars_of_a_chart(answer):
    full = b"| C | G |\n" * (MAX_BARS // 2)
    assert len(answer("chart", full)["chords"]) == MAX_BARS
    assert "4,000 bars" in answer("chart", full + b"| C |")["error"]


def test_the_bars_of_a_melody(answer):
    def ending_in(bar):
        return midi([*SCALE, Note(4 * bar - 1, 4 * bar, 60)])

    assert answer("harmonize", ending_in(MAX_BARS))["chords"][-1]["end"] == 4 * MAX_BARS
    assert "4,000 bars" in answer("harmonize", ending_in(MAX_BARS + 1))["error"]


def test_the_size_of_a_control_message():
    with Rig() as rig:
        rig.serve("--backend", "none")
        link, token = endpoint.connect(30)
        full = endpoint.encode({"do": "status", "token": token}).rjust(endpoint.MAX_MESSAGE_BYTES)
        with link, link.makefile("rb") as replies:
            link.sendall(full)
            assert json.loads(replies.readline())["ok"]["ready"]
            link.sendall(b" " + full)
            assert "4 MB" in json.loads(replies.readline())["error"]


ODD_FILES = {
    "one note an hour long": midi([Note(0, 7200, 60)]),
    "one beat a minute": SHEET.replace(b"</attributes>", b'</attributes><sound tempo="1"/>'),
    "a microsecond a beat": midi(SCALE, 60e6),
    "all notes at one tick": midi(Note(0, 1, 21 + index % 88) for index in range(2000)),
}


@pytest.mark.parametrize("command", ["inspect", "harmonize", "style", "score"])
@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_but_valid_file_gets_an_answer(answer, name, command):
    assert "error" not in answer(command, ODD_FILES[name])


@pytest.mark.parametrize(
    ("before", "repeated", "after"), [("C", "-", "z"), ("{c:", "1", "z}"), ("{", "a", "")]
)
def test_one_long_line_does_not_hang_a_chart(before, repeated, after):
    with capped(), suppress(SidemanError):
        assert read_chart(f"C G\n{before}{repeated * 200_000}{after}").end == 8
