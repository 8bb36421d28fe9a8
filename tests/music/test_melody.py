import pytest

from sideman.errors import SidemanError
from sideman.music.keys import Key, find_key
from sideman.music.melody import Melody, choose_track, melody_of, top_line
from sideman.music.meter import MAX_BARS, Meter, MeterMap
from sideman.music.notes import DRUM_CHANNEL, Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker, section_name


def line(*pitches):
    return tuple(Note(at, at + 1, pitch) for at, pitch in enumerate(pitches))


TUNE = line(67, 69, 71, 72, 74, 71, 69, 66, 67, 71, 74, 72, 71, 69, 66, 67)
BASS = line(*[43, 45, 47, 48] * 4)
PAD = tuple(Note(at, at + 4, pitch) for at in range(0, 16, 4) for pitch in (71, 74, 79))
BAND = Piece((Track("", BASS), Track("Keys", PAD), Track("", TUNE), Track("", TUNE, DRUM_CHANNEL)))


def test_the_tune_is_chosen_over_bass_pad_and_drums():
    assert choose_track(BAND) == 2


def test_a_track_can_be_asked_for_by_number_or_name():
    assert choose_track(BAND, "1") == 0
    assert choose_track(BAND, "key") == 1
    with pytest.raises(SidemanError, match="2 'Keys'"):
        choose_track(BAND, "flute")


def test_drums_alone_are_no_melody():
    with pytest.raises(SidemanError, match="only drums"):
        choose_track(Piece(BAND.tracks[3:]))


def test_the_top_line_passes_over_the_left_hand():
    tune = (Note(0, 2, 72), Note(2, 4, 74))
    left = [Note(at / 2, at / 2 + 0.5, 48 + at % 2 * 7) for at in range(8)]
    assert top_line(sorted([*tune, *left])) == tune


def test_legato_overlaps_lose_no_note():
    legato = [Note(at, at + 1.1, pitch) for at, pitch in enumerate((76, 67, 72, 60))]
    assert [note.pitch for note in top_line(legato)] == [76, 67, 72, 60]


@pytest.mark.parametrize("shift", range(12))
def test_the_key_comes_from_the_notes(shift):
    minor = line(69, 71, 72, 76, 74, 72, 71, 68, 69)
    for notes, key in ((TUNE, Key(7)), (minor, Key(9, minor=True))):
        assert find_key([n._replace(pitch=n.pitch + shift) for n in notes]) == key.transposed(shift)


def test_notes_are_spelt_for_the_key():
    assert [Key.parse(name).spell(10) for name in ("F", "B", "C", "Bm")] == ["B♭", "A♯", "B♭", "A♯"]
    assert str(Key.parse("eb minor")) == "E♭ minor"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Verse 1", "verse"),
        (" [CHORUS] ", "chorus"),
        ("Pre-Chorus 2", "prechorus"),
        ("2nd verse", "verse"),
        ("Middle 8", "bridge"),
        ("Cambridge", None),
        ("Marker 3", None),
    ],
)
def test_markers_name_sections(text, name):
    assert section_name(text) == name


def test_sections_cover_the_song():
    piece = Piece(BAND.tracks, markers=(Marker(4, "Verse"), Marker(6, "punch in"), Marker(8, "Ch")))
    sections = melody_of(piece, piece.tracks[2]).sections
    assert sections == ((0, 4, "intro"), (4, 8, "verse"), (8, 16, "chorus"))


def test_bars_follow_a_pickup_and_changes_of_metre():
    meters = MeterMap(((0, Meter(1, 4)), (1, Meter(4, 4)), (5, Meter(6, 8))))
    assert [bar.pulses for bar in meters.bars(6)] == [[0], [1, 2, 3, 4], [5, 6.5]]


def test_the_limit_on_bars_from_both_sides():
    assert len(Melody((Note(4 * MAX_BARS - 1, 4 * MAX_BARS, 60),)).bars) == MAX_BARS
    with pytest.raises(SidemanError, match="4,000 bars"):
        len(Melody((Note(4 * MAX_BARS, 4 * MAX_BARS + 1, 60),)).bars)
