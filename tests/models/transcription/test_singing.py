import numpy as np
import pytest

from scripts.transcription.singers import sing
from sideman.models.transcription import transcribe
from sideman.models.transcription.singing import hear_voice
from tests.models.transcription.sounds import RATE_HZ, save_sound, sound_of
from tests.takes.playing import ordered

TUNE = np.array([0, 0, 2, 4, 5, 4, 7, 7, 9, 7, 5, 4, 2, 4, 0, -1, 0])
ONSET_S = 0.5 + 0.5 * np.arange(len(TUNE))


@pytest.mark.parametrize(("tonic", "seed"), [(45, 0), (57, 1), (69, 2)])
def test_a_tune_with_slides_and_vibrato_is_heard_in_any_voice(tmp_path, tonic, seed):
    rows = np.column_stack([ONSET_S, ONSET_S + 0.5, tonic + TUNE])
    sound = sing(rows, np.random.default_rng(seed))
    heard = transcribe(save_sound(tmp_path / "hum.wav", 0.2 * sound / abs(sound).max()))
    assert heard.sung
    assert heard.notes.pitch.tolist() == (tonic + TUNE).tolist()
    assert heard.notes.onset_s == pytest.approx(ONSET_S, abs=0.1)


def test_a_whistler_who_sinks_a_semitone_keeps_the_tune():
    tune = 84 + np.tile(TUNE, 3)
    pitch = np.repeat(tune, RATE_HZ // 3) - np.linspace(0, 1, len(tune) * (RATE_HZ // 3))
    tongued = np.arange(len(pitch)) % (RATE_HZ // 3) > 1200
    sound = tongued * np.sin(np.cumsum(2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) / RATE_HZ))
    assert hear_voice([sound]).notes.pitch.tolist() == tune.tolist()


def test_the_same_tune_on_a_piano_is_not_taken_for_a_voice(tmp_path):
    take = ordered(ONSET_S, ONSET_S + 0.48, 60 + TUNE, np.full(len(TUNE), 80))
    path = save_sound(tmp_path / "piano.wav", sound_of(take))
    assert not transcribe(path).sung
    assert transcribe(path, "voice").sung


@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.parametrize("length", [0, 3 * RATE_HZ])
def test_nobody_sings_in_silence_or_hiss(level, length):
    assert not len(hear_voice([np.random.default_rng(0).normal(0, level, length)]).notes)
