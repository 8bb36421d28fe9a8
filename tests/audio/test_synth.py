import io
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from sideman.audio.instruments import Instruments, soundfont_path
from sideman.audio.live_synth import MidiInstrument
from sideman.audio.synth import RATE_HZ, render, wav_bytes, write_wav
from sideman.errors import SidemanError
from sideman.music.notes import PITCH_BEND, Control, Note, Track
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap
from sideman.presets.audition import audition
from sideman.presets.grooves import load_grooves

ORGAN, OCARINA = 19, 79


def solo(*notes, **track):
    """At 60 bpm, so that beats are seconds."""
    return Piece((Track("", notes, **track),), TempoMap.constant(60))


def sound(piece):
    return soundfile.read(io.BytesIO(wav_bytes(piece)))[0]


def level(frames, start_s=0, end_s=999):
    return frames[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)].std()


def frequency_hz(frames):
    return np.abs(np.fft.rfft(frames[:, 0])).argmax() * RATE_HZ / len(frames)


def test_a_note_sounds_at_its_pitch_and_time_in_16_bit_stereo():
    piece = solo(Note(1, 2, 69))
    info, frames = soundfile.info(io.BytesIO(wav_bytes(piece))), sound(piece)
    assert (info.subtype, info.channels, info.samplerate) == ("PCM_16", 2, 44100)
    assert level(frames, 0, 1) == level(frames, 2.2) == 0 < level(frames, 1, 1.01)
    assert frequency_hz(frames) == pytest.approx(440, abs=3)


def test_every_instrument_of_the_band_is_in_tune():
    instruments = Instruments(RATE_HZ)
    for program in {program for groove in load_grooves().values() for program in groove.programs}:
        for pitch in range(36, 85, 6):
            # The loudest partial may be any harmonic, or an organ's stop an octave down.
            octave_down_hz = 220 * 2 ** ((pitch - 69) / 12)
            harmonic = frequency_hz(instruments.tone(program, pitch).frames) / octave_down_hz
            assert harmonic == pytest.approx(round(harmonic), rel=0.02), (program, pitch)


def test_a_harder_note_is_louder():
    soft, hard = (level(sound(solo(Note(0, 1, 60, velocity)))) for velocity in (50, 100))
    assert hard / soft == pytest.approx(4, rel=0.02)


def test_the_pedal_holds_a_note_until_it_is_lifted():
    pedal = (Control(0.1, 64, 127), Control(1, 64, 0))
    frames = sound(solo(Note(0, 0.2, 60), Note(2, 2.1, 60), controls=pedal))
    assert level(frames, 0.8, 1) > 0 == level(frames, 1.2, 2)


@pytest.mark.parametrize(
    ("set_up", "bend", "semitones"),
    [
        ((), 16383, 2),
        (((101, 0), (100, 0), (6, 12)), 4096, -6),
        (((101, 0), (100, 0), (99, 1), (98, 8), (6, 12)), 0, -2),
    ],
)
def test_a_bend_moves_a_held_note_smoothly_over_its_range(set_up, bend, semitones):
    moves = [(0, *move) for move in set_up] + [(2, PITCH_BEND, bend), (5, PITCH_BEND, 8192)]
    frames = sound(solo(Note(0, 7, 69), program=OCARINA, controls=tuple(map(Control._make, moves))))
    heard_hz = [frequency_hz(frames[at * RATE_HZ : (at + 1) * RATE_HZ]) for at in (1, 3, 6)]
    assert heard_hz == pytest.approx([440, 440 * 2 ** (semitones / 12), 440], rel=0.015)
    steps = np.abs(np.diff(frames[:, 0]))
    assert steps[2 * RATE_HZ :].max() < 1.3 * steps[: 2 * RATE_HZ].max()


def test_a_long_organ_note_holds_without_clicks_and_a_piano_dies_away():
    organ, piano = (sound(solo(Note(0, 9, 57), program=program)) for program in (ORGAN, 0))
    assert level(organ, 8, 9) == pytest.approx(level(organ, 1, 2), rel=0.2)
    steps = np.abs(np.diff(organ[:, 0]))
    assert steps[2 * RATE_HZ :].max() < 1.2 * steps[: 2 * RATE_HZ].max()
    assert level(piano, 8, 9) < level(piano, 1, 2) / 5


def test_a_cymbal_rings_on_after_its_short_note():
    assert level(sound(solo(Note(0, 0.05, 49), channel=9)), 0.5, 0.6) > 0.001


def test_no_groove_clips_when_played_flat_out():
    for groove in load_grooves().values():
        assert 0.1 < np.abs(sound(audition(groove, intensity=1))).max() < 0.91


def test_every_key_at_once_does_not_clip():
    frames = sound(solo(*(Note(0, 1, pitch, 127) for pitch in range(128)), program=ORGAN))
    assert np.abs(frames).max() < 0.91
    assert np.mean(np.abs(frames[:RATE_HZ]) > 0.89) < 0.005


def test_starting_in_the_middle_sounds_the_same_as_getting_there():
    piece, instruments = solo(Note(0, 0.5, 64), Note(0.5, 4, 60)), Instruments(RATE_HZ)
    whole, rest = (np.concatenate(list(render(piece, instruments, at))) for at in (0, 3))
    np.testing.assert_allclose(rest, whole[3 * RATE_HZ :], atol=1e-6)


def test_a_long_song_is_written_without_being_held_in_memory(tmp_path):
    piece = solo(*(Note(beat, beat + 1, 60) for beat in range(180)))
    tracemalloc.start()
    with (tmp_path / "long.wav").open("wb") as file:
        write_wav(piece, file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "long.wav").stat().st_size / 3
    with pytest.raises(SidemanError, match="limit of 2 hours"):
        wav_bytes(replace(piece, tempo=TempoMap.constant(1)))


def test_a_users_soundfont_is_used_and_a_bad_one_named(private_home, monkeypatch):
    start = soundfont_path().read_bytes()[:5000]
    (private_home / "soundfont.sf2").write_bytes(start)
    with pytest.raises(SidemanError, match=r"soundfont\.sf2 is not a SoundFont, or is damaged"):
        wav_bytes(solo())
    monkeypatch.setenv("SIDEMAN_SOUNDFONT", "gone.sf2")
    with pytest.raises(SidemanError, match=r"no SoundFont at gone\.sf2"):
        wav_bytes(solo())


def heard(instrument, *messages):
    """What is still sounding a fifth of a second after the messages."""
    for message in messages:
        instrument.handle(message)
    return np.concatenate([instrument.render(256) for _ in range(80)])[RATE_HZ // 5 :]


@pytest.mark.parametrize(
    "ending", [[0x80, 69, 0], [0x90, 69, 0], [0xB0, 120, 0], [0xB0, 123, 0]], ids=str
)
def test_a_live_note_sounds_until_it_is_ended_however_often_it_was_struck(ending):
    organ = MidiInstrument(Instruments(RATE_HZ), {0: ORGAN})
    assert level(heard(organ, [0x90, 69, 90], [0x90, 69, 90], [0x81, 69, 0])) > 0.01
    assert level(heard(organ, ending)) == 0


def test_live_pedal_and_program_changes_are_obeyed_and_the_rest_ignored():
    piano = MidiInstrument(Instruments(RATE_HZ))
    assert level(heard(piano, [], [0xF8], [0x90, 60], [0x90, 200, 1], [0xF0, 1, 2, 0xF7])) == 0
    held = heard(piano, [0xB0, 64, 127], [0x90, 69, 90], [0x80, 69, 0])
    assert frequency_hz(held) == pytest.approx(440, abs=5)
    assert level(heard(piano, [0xB0, 64, 0])) == 0
    assert level(heard(piano, [0xC0, ORGAN], [0x90, 69, 90])) > 1.3 * level(held)
