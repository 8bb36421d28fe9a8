"""The band's answer to how an idea was played: swung, or with both hands."""

from dataclasses import replace

import pytest

from sideman.music.chords import ChordSpan
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note, Track
from sideman.music.sections import Marker
from sideman.music.symbols import parse_symbol
from sideman.songs.drafting import Brief, draft
from sideman.songs.example import example_piece
from sideman.songs.export import groove_of, perform


def played(song, notes):
    return replace(song, played=Track("Piano", tuple(sorted(notes))))


def rhythm(places):
    return [Note(beat + at, beat + at + 0.2, 72, 80) for beat in range(16) for at in places]


@pytest.mark.parametrize(
    ("places", "swung"),
    [
        ((0, 0.67), True),
        ((-0.08, 0.55), True),
        ((0,), False),
        ((0, 0.5), False),
        ((0.1, 0.6), False),
        ((0, 0.75), False),
        ((0, 0.33, 0.67), False),
    ],
)
def test_only_a_swung_tune_gets_a_swung_band(song, places, swung):
    notes = [note for note in rhythm(places) if note.start >= 0]
    assert (groove_of(played(song, notes)).swing > 0.6) == swung


def test_a_swung_tune_keeps_its_metre_and_a_groove_that_was_named(song):
    swung = played(song, rhythm((0, 0.67)))
    assert groove_of(replace(swung, meters=MeterMap.constant(Meter(3, 4)))).name == "jazz-waltz"
    assert groove_of(replace(swung, groove="rock")).name == "rock"


@pytest.mark.parametrize(("symbol", "heard"), [("Am", {45, 48, 52}), ("C", {48, 52}), ("G", set())])
def test_the_left_hand_never_plays_one_chord_while_the_band_plays_another(song, symbol, heard):
    tune = [Note(0, 2, 76, 80), Note(2, 4, 77, 80)]
    third_and_octave = [Note(0, 2, 73, 80), Note(2, 4, 65, 80)]
    left_hand = [Note(0.03, 4.1, pitch, 60) for pitch in (45, 48, 52)]
    chart = (ChordSpan(0, 4, parse_symbol(symbol)), ChordSpan(4, song.end, parse_symbol("Db")))
    both = replace(played(song, tune + third_and_octave + left_hand), chords=chart)
    pitches = {note.pitch for note in perform(both, range(1)).tracks[0].notes}
    # E3 doubles the tune's first note, whatever the chord.
    assert pitches == {76, 77, 73, 65, 52} | heard


def test_a_recordings_beat_is_found_even_if_its_notes_happen_to_fit_the_grid():
    piece = example_piece()
    assert draft(piece, "", Brief()).song.tempo == piece.tempo
    heard = replace(piece, recorded=True)
    assert draft(heard, "", Brief()).song == draft(piece, "", Brief(free=True)).song
    assert draft(heard, "", Brief()).song.tempo != piece.tempo
    assert draft(heard, "", Brief(free=False)).song.tempo == piece.tempo


def test_new_chords_replace_the_markers_of_a_takes_old_ones():
    markers = (Marker(0, "C:maj"), Marker(4, "A"), Marker(8, "N"), Marker(12, "Bb:min7/b3"))
    assert draft(replace(example_piece(), markers=markers), "", Brief()).song.markers == ((4, "A"),)
