import io
from dataclasses import replace
from pathlib import Path

import music21
import pretty_midi
import pytest

from sideman.errors import SidemanError
from sideman.music.charts.reader import read_chart
from sideman.music.meter import Meter, MeterMap
from sideman.music.midi_writer import midi_bytes
from sideman.music.symbols import parse_symbol, symbol
from sideman.songs import edits
from sideman.songs.drafting import Brief, draft
from sideman.songs.example import example_piece
from sideman.songs.export import Rendering, export_bytes, part_bytes
from sideman.songs.history import History
from sideman.songs.opening import open_song, song_of_chart
from sideman.songs.spans import within

EXAMPLES = Path(__file__).parents[2] / "examples"


def exported(song, kind, **rendering):
    return export_bytes(History(song), kind, Rendering(**rendering))


def around(text, piece=None):
    brief = Brief(chart=lambda meter: read_chart(text, meter))
    return draft(piece or example_piece(), "Given", brief).song


def names(song, start, end):
    return [symbol(span.chord) for span in within(song.chords, start, end)]


def test_midi_has_the_melody_as_played_and_a_bass_that_follows_the_chart(song):
    midi = pretty_midi.PrettyMIDI(io.BytesIO(exported(song, "midi")))
    melody, _, bass, drums = midi.instruments
    assert [part.name for part in midi.instruments] == ["Melody", "Chords", "Bass", "Drums"]
    assert drums.is_drum
    assert {part.program for part in midi.instruments} == {0}
    assert [(round(n.start / 0.6, 3), n.pitch, n.velocity) for n in melody.notes] == [
        (n.start, n.pitch, n.velocity) for n in song.played.notes
    ]
    for start, _, chord in song.chords:
        assert [n.pitch % 12 for n in bass.notes if abs(n.start - 0.6 * start) < 0.03] == [
            chord.bass
        ]
    with_sounds = pretty_midi.PrettyMIDI(io.BytesIO(exported(song, "midi", programs=True)))
    assert with_sounds.instruments[2].program in range(32, 44)


def test_each_part_has_a_file_with_the_songs_tempo(song):
    parts = part_bytes(replace(song, drums=False), Rendering())
    assert list(parts) == ["melody", "chords", "bass"]
    for name, content in parts.items():
        midi = pretty_midi.PrettyMIDI(io.BytesIO(content))
        assert [part.name.lower() for part in midi.instruments] == [name]
        assert midi.get_tempo_changes()[1] == pytest.approx([100])


def test_a_lead_sheet_gives_back_its_tune_and_altered_chords(song, tmp_path):
    song = edits.set_chords(song, 4, 8, [parse_symbol("D7b9/F#")])
    path = tmp_path / "sheet.musicxml"
    path.write_bytes(exported(song, "lead sheet"))
    written = music21.converter.parse(path).flatten().getElementsByClass("ChordSymbol")
    roots = {float(chord.offset): chord.root().pitchClass for chord in written}
    assert all(roots[start] == chord.root for start, _, chord in song.chords)
    again = open_song(path)
    assert (again.chords, again.sections) == (song.chords, song.sections)
    assert [n.pitch for n in again.played.notes] == [n.pitch for n in song.played.notes]


def test_given_chords_are_kept_and_locked_and_question_marks_filled():
    song = around("| Gmaj9 | ? | Bb7 ? | N.C. |")
    assert (names(song, 0, 4), names(song, 8, 10), names(song, 12, 16)) == (
        ["Gmaj9"],
        ["B♭7"],
        ["N.C."],
    )
    assert "N.C." not in names(song, 4, 12) + names(song, 16, 64)
    assert (song.locks, song.end) == ({0, 3}, 128)


def test_a_chart_may_name_some_sections_and_outlast_the_tune():
    short = around("[Intro]\n| ? | x4")
    assert short.sections[:3] == ((0, 16, "intro"), (16, 32, "verse"), (32, 64, "chorus"))
    long = around("| ? | x32\n| Cm6 | G |")
    assert (long.end, names(long, 128, 136)) == (136, ["Cm6", "G"])


def test_a_chart_begins_after_a_pickup_bar_and_must_be_in_the_tunes_metre():
    piece = replace(example_piece(), meters=MeterMap(((0.0, Meter(1, 4)), (1.0, Meter()))))
    assert names(around("| F7 | Bb7 |", piece), 1, 9) == ["F7", "B♭7"]
    with pytest.raises(SidemanError, match="3/4 and the melody in 4/4"):
        around("3/4\n| G |")


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("G Em C D", "G major"),
        ("Am Dm E7 Am", "A minor"),
        ("Am F C G", "A minor"),
        ("Dm7 G7 Cmaj7 %", "C major"),
        ("Bb7 Eb7 Bb7 F7", "B♭ major"),
        ("F#m D A E", "F♯ minor"),
        ("Db Ab Bbm Gb", "D♭ major"),
    ],
)
def test_a_chart_with_no_key_line_is_spelt_in_the_key_of_its_chords(text, key):
    assert str(song_of_chart(read_chart(text), "").key) == key


def test_the_examples_are_what_the_docs_say():
    assert (EXAMPLES / "porch-light.mid").read_bytes() == midi_bytes(example_piece())
    ferry = open_song(EXAMPLES / "last-ferry.txt")
    assert (ferry.title, len(ferry.bars), ferry.repeats) == ("Last Ferry", 44, (0, 1, 2, 1, 2))
    assert names(around((EXAMPLES / "porch-light-chords.txt").read_text()), 64, 72) == ["G", "D/F♯"]
