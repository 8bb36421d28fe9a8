from itertools import accumulate, pairwise
from random import Random
from xml.etree import ElementTree

import music21
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sideman.music.chords import QUALITIES, Chord, ChordSpan
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.meter import Meter, MeterMap
from sideman.music.musicxml_reader import read_musicxml
from sideman.music.musicxml_writer import lead_sheet
from sideman.music.notes import Note
from sideman.music.sections import Section
from sideman.music.symbols import parse_symbol
from sideman.music.tempo import TempoMap

meters = st.sampled_from([(4, 4), (3, 4), (2, 2), (6, 8), (12, 8), (5, 4), (7, 8), (3, 8), (5, 16)])
keys = st.builds(Key, st.integers(0, 11), st.booleans())


@pytest.fixture(scope="module")
def read_back(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "sheet.musicxml"

    def read(*args):
        path.write_bytes(sheet(*args))
        return read_musicxml(path)

    return read


def sheet(melody, chart=(), sections=(), key=None, title="Tune"):
    return lead_sheet(melody, chart, sections, key or Key(0), title)


def in_music21(*args):
    return music21.converter.parseData(sheet(*args).decode(), format="musicxml")


def line(*lengths):
    edges = list(accumulate(lengths, initial=0))
    return tuple(Note(a, b, 60 + i % 12) for i, (a, b) in enumerate(pairwise(edges)))


def rounded(notes):
    return [(round(start, 3), round(end, 3), pitch) for start, end, pitch, *_ in notes]


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 20), st.integers(40, 90)), min_size=1),
    meters,
    keys,
)
def test_a_melody_on_the_grid_reads_back_exactly_in_music21(steps, meter, key):
    notes, at = [], 0.0
    for rest, length, pitch in steps:
        notes.append(Note(at + rest / 4, at := at + (rest + length) / 4, pitch))
    # A last note that just spills over the bar line is cut there.
    melody = Melody(tuple(notes), meters=MeterMap.constant(Meter(*meter)))
    notes[-1] = notes[-1]._replace(end=min(at, melody.end))
    heard = in_music21(melody, (), (), key).stripTies().flatten()
    assert [(n.offset, n.offset + n.quarterLength, n.pitch.midi) for n in heard.notes] == rounded(
        notes
    )
    assert heard.keySignature.sharps == key.sharps


@example([0.625, 0.875, 0.4375, 0.21875], (4, 4))
@given(st.lists(st.floats(0.2, 3), min_size=1, max_size=20), meters)
def test_any_playing_fills_its_bars_and_keeps_its_notes_near_their_times(read_back, lengths, meter):
    melody = Melody(line(*lengths, 2), meters=MeterMap.constant(Meter(*meter)))
    piece = read_back(melody)
    assert piece.meters == melody.meters
    for written, played in zip(piece.pitched_notes, melody.notes, strict=True):
        assert written.pitch == played.pitch and abs(written.start - played.start) < 0.3


def test_loose_detached_playing_is_written_as_it_was_meant(read_back):
    meant = line(1, 0.5, 0.5, 1.5, 0.5, 1 / 3, 1 / 3, 1 / 3, 0.25, 0.25, 0.5, 2, 0.5, 1, 0.5, 2)
    dice = Random(0)
    played = tuple(
        Note(max(0, start + dice.uniform(-0.04, 0.04)), end - 0.15 * (end - start), pitch)
        for start, end, pitch, _ in meant
    )
    assert rounded(read_back(Melody(played)).pitched_notes) == rounded(meant)


def test_common_chords_read_back_in_music21_at_their_places():
    names = "Bb7 F#m7b5 G7sus4 C6/9 D7#9 Ebmaj7#11 A13b9 Cm(maj7) D/F# Bdim7 C/Bb Gadd9 E5 F9sus4"
    chart = [
        ChordSpan(1.5 * i, 1.5 * i + 1.5, parse_symbol(n)) for i, n in enumerate(names.split())
    ]
    symbols = in_music21(Melody(line(4, 4, 1)), chart).flatten().getElementsByClass("ChordSymbol")
    assert [(s.offset, set(s.pitchClasses), s.bass().pitchClass) for s in symbols[:-1]] == [
        (start, chord.pitch_classes, chord.bass) for start, _, chord in chart
    ]


@given(
    st.builds(
        Chord,
        st.integers(0, 11),
        st.tuples(
            st.sampled_from(list(QUALITIES.values())), st.sets(st.integers(1, 22), max_size=2)
        ).map(lambda parts: parts[0] | parts[1]),
        st.integers(0, 11),
    ),
    keys,
)
def test_any_chord_comes_back_as_it_went(read_back, chord, key):
    chart = (ChordSpan(0, 3, chord), ChordSpan(3, 4, None))
    assert read_back(Melody(line(4)), chart, (), key).chords == chart


def test_pickup_tempo_and_sections_come_back(read_back):
    meters = MeterMap(((0.0, Meter(1, 8)), (0.5, Meter(6, 8))))
    melody = Melody(line(0.5, 3, 3, 3, 3), TempoMap(((0.0, 100.0), (6.5, 150.0))), meters)
    piece = read_back(melody, (), [Section(0, 6.5, "verse"), Section(6.5, 12.5, "chorus")])
    assert piece.meters == meters and piece.bar_numbers == (0, 1, 2, 3, 4)
    assert [(at, round(bpm, 2)) for at, bpm in piece.tempo.changes] == [(0, 100), (6.5, 150)]
    assert piece.markers == ((0, "Verse"), (6.5, "Chorus"))


def test_a_title_stays_text_and_a_chart_needs_no_melody():
    score = in_music21(Melody(()), [ChordSpan(0, 8, Chord(0))], (), None, "<b>Tom & Jo\x07</b> ♭")
    assert score.metadata.title == "<b>Tom & Jo </b> ♭" and score.metadata.composer is None
    assert score.highestTime == 8


def printed(notes, path, key=None):
    """For each note, the text or the type of every element at `path`."""
    root = ElementTree.fromstring(sheet(Melody(tuple(notes)), (), (), key))
    return [
        [found.get("type") or found.text for found in note.findall(path)]
        for note in root.iterfind(".//note[pitch]")
    ]


def test_an_accidental_holds_for_its_bar_and_is_cancelled_in_the_next():
    notes = [Note(at, at + 1, pitch) for at, pitch in enumerate((66, 65, 65, 77, 66, 66, 65, 66))]
    signs = [" ".join(found) for found in printed(notes, "accidental", Key(7))]
    assert signs == ["", "natural", "", "natural", "sharp", "", "natural", "sharp"]


def test_a_note_tied_over_the_bar_line_does_not_spare_the_next_its_accidental():
    notes = [Note(0, 5, 66), Note(5, 8, 66)]
    assert printed(notes, "accidental") == [["sharp"], [], ["sharp"]]


def test_short_notes_are_beamed_by_the_beat_and_triplets_bracketed():
    notes = line(0.75, 0.25, 1 / 3, 1 / 3, 1 / 3, 0.5, 1.5)
    assert printed(notes, "beam") == [
        *(["begin"], ["end", "backward hook"]),
        *(["begin"], ["continue"], ["end"]),
        *([], []),
    ]
    assert printed(notes, "notations/tuplet")[1:6] == [[], ["start"], [], ["stop"], []]
