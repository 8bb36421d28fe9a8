import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from sideman.audio.decoding import is_audio, read_blocks
from sideman.errors import SidemanError

RATE_HZ = 22_050


def write_tone(path, rate_hz=44_100, channels=2, length_s=9, **options):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(length_s * rate_hz) / rate_hz)
    soundfile.write(path, np.tile(tone[:, None], channels), rate_hz, **options)
    return path


def decode(path):
    return np.concatenate(list(read_blocks(path, RATE_HZ)))


@pytest.mark.parametrize(
    ("name", "rate_hz", "channels"),
    [
        ("a.wav", 8000, 1),
        ("a.wav", 96_000, 6),
        ("a.flac", 48_000, 2),
        ("a.ogg", 22_050, 2),
        ("B♭ é.mp3", 44_100, 2),
    ],
)
def test_every_format_keeps_its_pitch_length_and_level(tmp_path, name, rate_hz, channels):
    samples = decode(write_tone(tmp_path / name, rate_hz, channels))
    assert len(samples) / RATE_HZ == pytest.approx(9, abs=0.06)
    assert np.abs(np.fft.rfft(samples, RATE_HZ)).argmax() == 440
    assert samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.06)


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3"])
def test_a_recording_is_known_whatever_it_is_called(tmp_path, kind):
    assert is_audio(write_tone(tmp_path / "take.mid", length_s=1, format=kind))


@pytest.mark.parametrize(
    ("name", "content"), [("a.wav", b"MThd\0\0\0\6"), ("a.xml", "<score/>".encode("utf-16"))]
)
def test_notes_are_not_taken_for_sound(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert not is_audio(tmp_path / name)


def test_a_long_recording_comes_in_short_blocks(tmp_path):
    blocks = read_blocks(write_tone(tmp_path / "a.wav", 8000, 1, 60), RATE_HZ)
    assert max(map(len, blocks)) < 5 * RATE_HZ


def test_a_phones_voice_memo_is_refused_with_a_way_to_convert_it(tmp_path):
    (path := tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x1cftypM4A " + bytes(500))
    assert is_audio(path)
    with pytest.raises(SidemanError, match="ffmpeg -i"):
        decode(path)


def test_over_two_hours_is_refused_before_any_is_decoded(tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(7201 * 10), 10)
    with pytest.raises(SidemanError, match="limit of 2 hours"):
        next(read_blocks(tmp_path / "long.wav", RATE_HZ))


def test_a_plug_ins_broken_samples_become_silence(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile([np.nan, np.inf, 3e38, 0.1], 999), 44_100, "FLOAT")
    assert abs(decode(tmp_path / "a.wav")).max() < 0.1


@given(st.sampled_from(["wav", "flac", "ogg"]), st.floats(0, 1))
def test_a_cut_off_file_gives_its_beginning_or_a_clear_error(tmp_path_factory, suffix, share):
    path = write_tone(tmp_path_factory.mktemp("cut") / f"a.{suffix}", 8000, 1, 1)
    path.write_bytes(path.read_bytes()[: round(share * path.stat().st_size)])
    try:
        assert len(decode(path)) <= RATE_HZ
    except SidemanError as error:
        assert "damaged" in str(error) or "empty" in str(error)
