import numpy as np
import pytest

from sideman.audio.spectra import MOODS, cut_frames, emphasize, log_mel, magnitudes, moods

RATE_HZ = 16_000


def tone(frequency_hz):
    return np.sin(2 * np.pi * frequency_hz * np.arange(RATE_HZ) / RATE_HZ)


def test_a_click_lands_in_the_middle_of_its_frame():
    frames = cut_frames(np.eye(2000)[768], 512, 256)
    assert frames[3].argmax() == 256


def test_a_tone_peaks_at_its_frequency_and_in_its_mel_band():
    spectrum = magnitudes(cut_frames(tone(1000), 512, 256))
    assert (spectrum[9].argmax(), spectrum[9].max()) == (32, pytest.approx(1, abs=0.01))
    # 1,000 Hz is 1,000 mel and 8,000 Hz is 2,840, so the peak is 14.4 steps of 41 up.
    assert log_mel(spectrum, RATE_HZ, 40, 8000)[9].argmax() == 13


def test_emphasis_favours_the_treble():
    assert emphasize(tone(4000)).std() > 10 * emphasize(tone(100)).std()


def test_noise_is_wider_and_more_restless_than_a_tone():
    def mood(samples):
        frames = cut_frames(samples, 512, 256)
        return dict(zip(MOODS, moods(frames, magnitudes(frames))[9], strict=True))

    pure, noise = mood(tone(2000)), mood(np.random.default_rng(0).standard_normal(RATE_HZ))
    assert pure["FC"] == pytest.approx(0.25, abs=0.01)
    assert noise["FB"] > 10 * pure["FB"]
    assert noise["FF"] > pure["FF"]
    assert np.isfinite(list(mood(np.zeros(RATE_HZ)).values())).all()
