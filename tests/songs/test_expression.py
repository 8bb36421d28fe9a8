"""The pedal and the wheels come back as they were played, through every edit."""

from dataclasses import replace

import mido
from hypothesis import given
from hypothesis import strategies as st

from sideman.music.notes import PITCH_BEND, PRESSURE, SUSTAIN_PEDAL, Control
from sideman.songs import document
from sideman.songs.audition import audition
from sideman.songs.history import History
from sideman.songs.moving import move_section

UNBENT = 8192
OCTAVE_RANGE = [(0, 101, 0), (0, 100, 0), (0, 6, 12), (0, 101, 127), (0, 100, 127)]


def with_moves(song, moves):
    return replace(song, played=replace(song.played, controls=tuple(map(Control._make, moves))))


def value_at(track, number, position, resting):
    values = [value for at, n, value in track.controls if n == number and at <= position]
    return values[-1] if values else resting


def test_bends_pressure_and_pedal_come_back_from_a_saved_song(sideman, tmp_path):
    played = [
        mido.Message("control_change", channel=4, control=SUSTAIN_PEDAL, value=127),
        mido.Message("note_on", channel=4, note=62),
        mido.Message("pitchwheel", channel=4, pitch=8191, time=120),
        mido.Message("aftertouch", channel=4, value=90, time=120),
        mido.Message("pitchwheel", channel=4, pitch=-8192, time=120),
        mido.Message("control_change", channel=4, control=1, value=40, time=120),
        mido.Message("note_off", channel=4, note=62, time=480),
    ]
    mido.MidiFile(tracks=[mido.MidiTrack(played)]).save(tmp_path / "idea.mid")
    assert sideman("harmonize", "idea.mid", "-o", "idea.sideman").returncode == 0
    assert sideman("song", "idea.sideman", "type", "1", "D", "-o", "band.mid").returncode == 0
    melody = mido.MidiFile(tmp_path / "band.mid").tracks[1]
    assert melody[1:-1] == [message.copy(channel=0) for message in played]


def test_a_pickup_takes_its_bend_along_and_the_bends_range_stays_first(song):
    scoop = [(94.5, PITCH_BEND, 0), (95, PITCH_BEND, UNBENT)]
    moved = move_section(with_moves(song, OCTAVE_RANGE + scoop), 3, 2).played
    assert list(moved.controls) == [*OCTAVE_RANGE, (62.5, PITCH_BEND, 0), (63, PITCH_BEND, UNBENT)]
    reopened = move_section(with_moves(song, OCTAVE_RANGE), 1, 0).played
    assert list(reopened.controls[:5]) == OCTAVE_RANGE


def test_a_move_adds_no_all_notes_off(song):
    moved = move_section(with_moves(song, [(127.9, 123, 0)]), 0, 1)
    assert moved.played.controls == ((127.9, 123, 0),)


def test_the_pedal_is_not_left_down_by_a_move(song):
    moved = move_section(with_moves(song, [(30, SUSTAIN_PEDAL, 127), (33, SUSTAIN_PEDAL, 0)]), 0, 3)
    assert moved.played.controls[-2:] == ((126, SUSTAIN_PEDAL, 127), (128, SUSTAIN_PEDAL, 0))


def test_each_turn_of_a_loop_has_the_same_pedalling(song):
    pedal = [(1, SUSTAIN_PEDAL, 127), (2, SUSTAIN_PEDAL, 0), (2, SUSTAIN_PEDAL, 127)]
    melody = audition(with_moves(song, pedal), range(1), at_least_s=4).piece.tracks[0]
    assert [(at, value) for at, _, value in melody.controls] == [
        *((1, 127), (2, 0), (2, 127), (4, 0), (5, 127), (6, 0), (6, 127), (8, 0))
    ]


@given(
    bends=st.dictionaries(st.integers(0, 4 * 130), st.integers(0, 16383)),
    section=st.integers(0, 3),
    to=st.integers(0, 3),
)
def test_a_moved_note_is_bent_as_it_was(song, bends, section, to):
    bent = with_moves(song, [(at / 4, PITCH_BEND, bends[at]) for at in sorted(bends)])
    moved = move_section(bent, section, to)
    for beat in range(30):
        was = value_at(bent.played, PITCH_BEND, 32 * section + beat, UNBENT)
        assert value_at(moved.played, PITCH_BEND, 32 * to + beat, UNBENT) == was
    assert section == to or value_at(moved.played, PITCH_BEND, 999, UNBENT) == UNBENT


def test_a_song_file_keeps_every_kind_of_move(song, tmp_path):
    history = History(with_moves(song, [*OCTAVE_RANGE, (1, PITCH_BEND, 16383), (1, PRESSURE, 127)]))
    document.save(history, tmp_path / "bent.sideman")
    assert document.load(tmp_path / "bent.sideman") == history
