import io

import numpy as np
import pytest
import soundfile

from sideman.audio.synth import wav_bytes
from sideman.models.style import UNSURE, tag_file
from sideman.models.style.rough_notes import rough_notes
from tests.models.style import playing


def record(path, *parts, gain=1.0, **how):
    frames, rate_hz = soundfile.read(io.BytesIO(wav_bytes(playing.piece(*parts, **how))))
    with soundfile.SoundFile(path, "w", rate_hz, 1) as file:
        # libsndfile's Vorbis encoder overflows the stack on one long write.
        for block in np.array_split(gain * frames[:, 0], 50):
            file.write(block)
    return path


@pytest.mark.parametrize(
    ("style", "suffix"),
    [(playing.ragtime, "wav"), (playing.hymn, "flac"), (playing.jazz, "ogg"), (playing.pop, "mp3")],
)
def test_a_recording_is_tagged_in_any_format(tmp_path, style, suffix):
    assert tag_file(record(tmp_path / f"take.{suffix}", style)).style == style.__name__


def test_the_recording_level_does_not_matter(tmp_path):
    loud = tag_file(record(tmp_path / "loud.wav", playing.ragtime))
    quiet = tag_file(record(tmp_path / "quiet.wav", playing.ragtime, gain=0.1))
    assert quiet.scores == pytest.approx(loud.scores, abs=0.05)


def test_a_long_recording_gets_a_timeline(tmp_path):
    timeline = tag_file(
        record(tmp_path / "a.wav", playing.hymn, playing.ragtime, length_s=30)
    ).timeline
    assert [(s.style, s.start_s) for s in timeline] == [("hymn", 0), ("ragtime", 30)]


@pytest.mark.parametrize(("level", "length_s"), [(0, 20), (0.2, 20), (0.2, 0.001), (0, 0)])
def test_silence_and_hiss_have_no_style(tmp_path, level, length_s):
    hiss = level * np.random.default_rng(0).standard_normal(round(length_s * 22_050))
    soundfile.write(tmp_path / "a.wav", hiss, 22_050)
    assert tag_file(tmp_path / "a.wav").style == UNSURE


@pytest.mark.parametrize(("part", "channel"), [(playing.scales, 0), (playing.drums, 9)])
def test_recorded_scales_and_drums_have_no_style(tmp_path, part, channel):
    assert tag_file(record(tmp_path / "a.wav", part, channel=channel)).style == UNSURE


@pytest.mark.parametrize("a_hz", [440, 430])
def test_a_chord_is_heard_without_its_overtones_on_a_flat_piano_too(a_hz):
    time_s = np.arange(22_050) / 22_050
    chord = sum(
        np.sin(2 * np.pi * a_hz * 2 ** ((pitch - 69) / 12) * harmonic * time_s) / harmonic
        for pitch in (57, 61, 64)
        for harmonic in (1, 2, 3)
    )
    notes = rough_notes(np.concatenate([0 * chord, chord * np.exp(-5 * time_s)]), 22_050)
    assert sorted(notes.pitch) == [57, 61, 64]
    assert notes.onset_s == pytest.approx([1] * 3, abs=0.04)
