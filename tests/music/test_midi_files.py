import io
import random
import struct

import mido
import pretty_midi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.errors import SidemanError
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.midi_events import MAX_NOTES
from sideman.music.midi_reader import parse_midi
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import PITCH_BEND, PRESSURE, Control, Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.reading import MAX_MIDI_MB, read_piece
from sideman.music.sections import Marker
from sideman.music.tempo import TempoMap

END = "00 FF2F00"
TUNE = "00 903C50 60 803C00 00 903E50 60 803E00"
NOTES = [Note(0, 1, 60), Note(1, 2, 62)]


def chunk(kind, body):
    return kind + struct.pack(">I", len(body)) + body


def smf(*tracks, layout=1, division=96, padding=b""):
    header = chunk(b"MThd", struct.pack(">HHh", layout, len(tracks), division) + padding)
    return header + b"".join(chunk(b"MTrk", bytes.fromhex(track)) for track in tracks)


CLEAN = smf(TUNE + END)
SAVED = {
    "running status": smf("00 903C50 60 3C00 00 3E50 60 3E00" + END),
    "running status after sysex": smf("00 903C50 60 3C00 00 F0027DF7 00 3E50 60 3E00" + END),
    "running status after meta": smf("00 903C50 60 3C00 00 FF010141 00 3E50 60 3E00" + END),
    "sysex in packets": smf("00 903C50 30 F0017D 30 F701F7 00 803C00 00 903E50 60 803E00" + END),
    "unknown meta": smf("00 903C50 30 FF6001FF 30 803C00 00 903E50 60 803E00" + END),
    "stray clock byte": smf("00 903C50 30 F8 30 803C00 00 903E50 60 803E00" + END),
    "impossible key signature": smf("00 FF590240FF" + TUNE + END),
    "tempo of zero": smf("00 FF5103000000" + TUNE + END),
    "metre of zero": smf("00 FF580400021808" + TUNE + END),
    "no end of track": smf(TUNE),
    "no last note off": smf("00 903C50 60 803C00 00 903E50 60 FF2F00"),
    "longer header": smf(TUNE + END, padding=b"\0\0"),
    "padding": CLEAN + b"\x1a" * 50,
    "foreign chunk": CLEAN[:14] + chunk(b"XFIH", b"abc") + CLEAN[14:],
    "RIFF wrapper": b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + CLEAN,
    "format 2": smf("00 903C50 60 803C00" + END, "00 903E50 60 803E00" + END, layout=2),
    "SMPTE": smf("00 903C50 64 803C00 00 903E50 64 803E00" + END, division=(-25 << 8) + 8),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_the_tune_is_the_same(way):
    piece = parse_midi(SAVED[way])
    assert piece.pitched_notes == NOTES
    assert (piece.tempo, piece.meters) == (TempoMap(), MeterMap())


def test_the_last_tempo_at_a_tick_wins_on_any_track():
    piece = parse_midi(smf("00 FF510307A120" + END, "00 FF51030F4240" + TUNE + END))
    assert piece.tempo.seconds_at(2) == 2


def test_a_time_signature_one_tick_late_keeps_the_bar_lines():
    piece = parse_midi(smf("01 FF580403021808" + TUNE + END, division=480))
    assert piece.meters == MeterMap.constant(Meter(3, 4))


def test_an_mpe_line_is_one_track_and_a_duet_is_two():
    line = "".join(f"00 9{n:X}3C50 60 8{n:X}3C00" for n in range(1, 16))
    assert [len(track.notes) for track in parse_midi(smf(line + END)).tracks] == [15]
    duet = "00 903C50 00 913050 60 803C00 00 813000" * 4
    assert [track.channel for track in parse_midi(smf(duet + END)).tracks] == [0, 1]


def test_bends_and_pressure_stay_with_their_track():
    (track,) = parse_midi(smf("00 903C50 30 E00160 00 D020 00 A03C10 30 803C00" + END)).tracks
    assert track.controls == ((0.5, PITCH_BEND, 0x60 << 7 | 1), (0.5, PRESSURE, 0x20))
    assert (track.controls[-1].value, track.controls[:1]) == (0x20, (track.controls[0],))


def test_an_mpe_line_keeps_its_pedal_but_not_the_bends_of_single_notes():
    line = "".join(f"00 E{n:X}0050 00 9{n:X}3C50 60 8{n:X}3C00" for n in range(1, 9))
    (track,) = parse_midi(smf("00 B0407F" + line + END)).tracks
    assert track.controls == ((0, 64, 127),)


def test_the_volume_of_an_unused_channel_does_not_silence_the_tune():
    (track,) = parse_midi(smf("00 B50700 00 B00764" + TUNE + END, layout=0)).tracks
    assert track.controls == ((0, 7, 100),)


def test_a_file_cut_anywhere_is_refused():
    for length in range(4, len(CLEAN)):
        with pytest.raises(SidemanError, match="cut short"):
            parse_midi(CLEAN[:length])


def test_damaged_files_are_read_or_refused_but_never_crash():
    chance, outcomes = random.Random(0), set()
    for _ in range(3000):
        content = bytearray(chance.choice(list(SAVED.values())))
        for _ in range(chance.randint(1, 4)):
            content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            notes = parse_midi(bytes(content)).pitched_notes
        except SidemanError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(0 <= note.start <= note.end and note.pitch < 128 for note in notes)
    assert outcomes == {"read", "refused"}


def test_files_past_the_limits_are_refused(tmp_path):
    with pytest.raises(SidemanError, match="1,000,000 notes"):
        parse_midi(smf("00 903C50" + "013C50" * MAX_NOTES))
    (tmp_path / "big.mid").write_bytes(CLEAN.ljust((MAX_MIDI_MB << 20) + 1, b"\0"))
    with pytest.raises(SidemanError, match="32 MB"):
        read_piece(tmp_path / "big.mid")


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(1, 8), st.integers(0, 127)), min_size=1))
def test_what_we_write_reads_back(steps):
    notes, at = [], 0
    for rest, length, pitch in steps:
        notes.append(Note(at + rest / 4, at := at + (rest + length) / 4, pitch))
    piece = Piece(
        tracks=(Track("B♭ horn", tuple(notes), 3, 60, (Control(0, 64, 127),)),),
        tempo=TempoMap(((0, 100), (4, 75))),
        meters=MeterMap(((0, Meter(1, 4)), (1, Meter(6, 8)))),
        markers=(Marker(1, "Verse ①"),),
    )
    content = midi_bytes(piece)
    assert parse_midi(content) == piece
    theirs = pretty_midi.PrettyMIDI(io.BytesIO(content)).instruments[0].notes
    assert sorted(n.start for n in theirs) == pytest.approx(Performance.of(piece).onset_s)


def test_every_key_can_be_written():
    keys = [Key(tonic, minor) for tonic in range(12) for minor in (False, True)]
    files = [mido.MidiFile(file=io.BytesIO(midi_bytes(Piece((), key=key)))) for key in keys]
    names = [next(m.key for m in file.tracks[0] if m.type == "key_signature") for file in files]
    assert list(map(Key.parse, names)) == keys
