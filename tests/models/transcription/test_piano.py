import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from sideman.models.transcription import transcribe
from sideman.models.transcription.piano import hear_piano
from tests.models.transcription.sounds import RATE_HZ, f1, pairs, save_sound, sound_of
from tests.takes.playing import ordered, play, study

TAKE = play(study(bars=4).pitched_notes)


@pytest.fixture(scope="module")
def sound():
    return sound_of(TAKE)


@pytest.mark.parametrize(
    ("name", "rate_hz", "channels"),
    [("a.wav", 8000, 1), ("a.flac", 96000, 2), ("a.ogg", 48000, 1), ("a.mp3", 44100, 2)],
)
def test_chords_are_heard_in_any_format(tmp_path, sound, name, rate_hz, channels):
    heard = transcribe(save_sound(tmp_path / name, sound, rate_hz, channels))
    assert not heard.sung
    assert f1(TAKE, heard.notes) > 0.9


@pytest.mark.parametrize("peak", [0.002, 3])
def test_a_quiet_or_clipped_recording_is_heard(tmp_path, sound, peak):
    sound = np.clip(sound * peak / abs(sound).max(), -1, 1)
    assert f1(TAKE, transcribe(save_sound(tmp_path / "a.wav", sound)).notes) > 0.85


@pytest.mark.parametrize("cents", [-40, 40])
def test_a_piano_that_is_out_of_tune_gets_the_right_keys(sound, cents):
    speed = 2 ** (cents / 1200)
    heard = hear_piano([soxr.resample(sound, RATE_HZ * speed, RATE_HZ)])
    assert heard.cents == pytest.approx(cents, abs=8)
    assert f1(replace(TAKE, onset_s=TAKE.onset_s / speed), heard.notes) > 0.9


def test_silence_hiss_rumble_hum_and_claps_give_no_notes(tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.1, 8 * RATE_HZ)
    seconds = np.arange(len(hiss)) / RATE_HZ
    noises = {
        "nothing": hiss[:0],
        "a blip": hiss[:5],
        "silence": 0 * hiss,
        "an offset": 0 * hiss + 0.3,
        "hiss": hiss,
        "rumble": np.convolve(hiss, np.hanning(60), "same") / 10,
        "hum": 0.05 * np.sin(2 * np.pi * 50 * seconds) + hiss / 10,
        "claps": hiss * (0.01 + 3 * np.exp(-(seconds % 0.7) / 0.02)),
    }
    heard = {name: transcribe(save_sound(tmp_path / "a.wav", x)) for name, x in noises.items()}
    assert [name for name in noises if len(heard[name].notes)] == []


def test_long_short_loud_and_soft_notes_are_told_apart():
    onset_s = 1.5 * np.arange(6)
    lengths_s, velocity = np.array([1.2, 0.25] * 3), np.repeat([100, 50], 3)
    take = ordered(onset_s, onset_s + lengths_s, np.array([60, 64, 55, 62, 57, 65]), velocity)
    heard = hear_piano([sound_of(take)]).notes
    true, said = pairs(take, heard)
    assert true.tolist() == list(range(6))
    assert heard.end_s[said] == pytest.approx(take.end_s, abs=0.25)
    assert heard.velocity[said[:3]].min() > heard.velocity[said[3:]].max()


def test_a_long_recording_loses_no_note_at_its_seams_and_needs_no_more_memory(sound):
    def listen(times):
        tracemalloc.start()
        heard = hear_piano(sound for _ in range(times))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return heard.notes, peak

    (_, early), (notes, late) = listen(6), listen(14)
    assert late < 1.1 * early
    onset_s = (TAKE.onset_s + np.arange(14)[:, None] * len(sound) / RATE_HZ).ravel()
    assert f1(ordered(onset_s, onset_s, np.tile(TAKE.pitch, 14), onset_s), notes) > 0.93


@settings(max_examples=8)
@given(st.integers(0, 4 * RATE_HZ), st.integers(1, 5))
def test_however_a_recording_is_cut_its_notes_are_in_order_and_never_overlap(sound, cut, blocks):
    notes = hear_piano(np.array_split(sound[cut : 2 * cut], blocks)).notes
    assert (np.diff(notes.onset_s, prepend=0) >= 0).all()
    assert (notes.end_s > notes.onset_s).all()
    for pitch in set(notes.pitch):
        own = notes.pitch == pitch
        assert (notes.end_s[own][:-1] <= notes.onset_s[own][1:]).all()


def test_progress_rises_to_the_end(tmp_path, sound):
    shares = []
    transcribe(save_sound(tmp_path / "a.flac", sound), progress=shares.append)
    assert len(shares) > 2 and shares == sorted(shares)
    assert shares[-1] == pytest.approx(1, abs=0.01)
