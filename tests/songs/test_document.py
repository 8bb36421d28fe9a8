"""Song files: those of earlier versions, odd ones and damaged ones."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from sideman.errors import SidemanError
from sideman.music.chords import ChordSpan, parse_label
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Control, Note, Track
from sideman.music.sections import Marker, Section
from sideman.music.tempo import TempoMap
from sideman.songs import document, edits
from sideman.songs.history import History, Step
from sideman.songs.opening import open_history, open_song
from sideman.songs.song import Song

# As sideman 0.1.0 saved it, with no field at its default. Never write it again.
VERSION_1 = Path(__file__).with_name("version-1.sideman")


def test_a_song_of_version_1_opens_whole():
    chart = [(0, 1, "N"), (1, 5, "G:maj9/3"), (5, 8, "D:7(b9)"), (8, 13, "F#:hdim7")]
    notes = [(0, 0.95, 62, 70), (1, 4.5, 43, 50), (1, 4.5, 71, 88), (5.02, 7.9, 69, 90)]
    meters = [(0, "1/4"), (1, "4/4"), (5, "6/8"), (8, "1/4"), (9, "4/4")]
    first = Song(
        title="Café ♭ “draft”",
        sections=(Section(0, 5, "verse"), Section(5, 8, "part b"), Section(8, 13, "verse")),
        repeats=(0, 1, 0),
        chords=tuple(ChordSpan(start, end, parse_label(text)) for start, end, text in chart),
        keys=((0, Key(7)), (8, Key(6, minor=True))),
        played=Track(
            "Flûte",
            (*map(Note._make, notes), Note(9, 12.5, 66, 64)),
            channel=3,
            program=73,
            controls=(Control(0, 7, 100), Control(1, 64, 127), Control(4.75, 64, 0)),
        ),
        tempo=TempoMap(((0, 96), (5, 104.5))),
        meters=MeterMap(tuple((start, Meter.parse(text)) for start, text in meters)),
        markers=(Marker(5, "breathe"),),
        ticks_per_beat=384,
        colour=0.8,
        pace=0.3,
        groove="bossa",
        style="jazz",
        intensity=0.7,
        drums=False,
        seed=7,
    )
    typed = edits.type_chords(first, 5, 8, "Am D7 Ebdim7")
    locked = replace(typed, locks=frozenset({1, 4}))
    raised = edits.transpose(locked, 2)
    past = Step("type 3 Am D7 Ebdim7", first), Step("lock 2", typed)
    future = Step("set", replace(raised, groove="auto", drums=True)), Step("transpose +2", raised)
    assert open_history(VERSION_1) == History(locked, past, future, edits=4)


def test_a_song_with_a_long_pause_and_a_negative_seed_opens_again(song, tmp_path):
    paused = replace(song, tempo=TempoMap(((0, 200), (126, 4), (126.5, 200))), seed=-1)
    history = History(edits.set_tempo(paused, 30))
    document.save(history, tmp_path / "slow.sideman")
    assert document.load(tmp_path / "slow.sideman") == history


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("chords", [[0, 4, "C"], [8, 128, "G"]]),
        ("chords", []),
        ("sections", None),
        ("repeats", [0]),
        ("repeats", [0, 1, 0, 4]),
        ("drums", "false"),
        ("keys", []),
        ("tempo", [[0, 0]]),
        ("meters", [[0, "4/0"]]),
        ("intensity", float("nan")),
        ("played", {"notes": [[0, 1, 300, 80]]}),
        ("title", 7),
    ],
)
def test_a_damaged_song_file_is_refused_in_one_line(song, tmp_path, field, value):
    saved = json.loads(document.document_bytes(History(song)))
    saved["song"][field] = value
    (tmp_path / "song.sideman").write_text(json.dumps(saved))
    with pytest.raises(SidemanError, match="damaged"):
        open_song(tmp_path / "song.sideman")


def test_a_song_from_a_newer_sideman_is_refused(tmp_path):
    (tmp_path / "song.json").write_text('{"format": "sideman song", "version": 3}')
    with pytest.raises(SidemanError, match="newer"):
        open_song(tmp_path / "song.json")
