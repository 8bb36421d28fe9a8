import json

import numpy as np
import pretty_midi
import pytest

from scripts.transcription.singers import sing
from sideman.songs.example import example_piece
from tests.models.transcription.sounds import RATE_HZ, save_sound, sound_of
from tests.takes.playing import fumbled, play, save, study

TAKE = fumbled(play(study(bars=6).pitched_notes), 20)


@pytest.fixture(autouse=True)
def files(tmp_path):
    save(tmp_path / "score.mid", study(bars=6))
    save_sound(tmp_path / "take.flac", sound_of(TAKE))
    save_sound(tmp_path / "silence.wav", np.zeros(RATE_HZ))


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_recording_gets_its_notes_or_a_reason(sideman, tmp_path):
    (tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(200))
    done = sideman("transcribe", "take.flac", "silence.wav", "memo.m4a", "gone.wav", "--json")
    take, silence, memo, gone = rows(done)
    assert len(take["notes"]) == pytest.approx(len(TAKE), abs=3)
    assert set(take["notes"][0]) == {"onset_s", "end_s", "pitch", "velocity"}
    assert silence["notes"] == [] and "ffmpeg" in memo["error"] and "error" in gone
    assert (done.returncode, done.stderr) == (1, "")
    assert not (tmp_path / "take.mid").exists()


def test_the_midi_file_lines_up_with_the_recording_and_replaces_nothing(sideman, tmp_path):
    (tmp_path / "take.mid").write_text("mine")
    assert "Wrote take-2.mid" in sideman("transcribe", "take.flac").stdout
    assert (tmp_path / "take.mid").read_text() == "mine"
    notes = pretty_midi.PrettyMIDI(str(tmp_path / "take-2.mid")).instruments[0].notes
    assert max(note.start for note in notes) == pytest.approx(TAKE.onset_s[-1], abs=0.05)
    assert "must end in .mid" in sideman("transcribe", "take.flac", "-o", "take.flac").stderr
    assert (
        "name a folder" in sideman("transcribe", "take.flac", "silence.wav", "-o", "a.mid").stderr
    )


def test_a_recording_gets_the_same_review_in_the_library_as_from_score(sideman):
    scored, silent = rows(
        sideman("score", "take.flac", "silence.wav", "--reference", "score.mid", "--json")
    )
    wrong = [note["pitch"] for note in scored["notes"] if note["verdict"] == "wrong"]
    assert wrong == TAKE.pitch[4::20].tolist()
    assert scored["grade"] and (silent["grade"], silent["overall"]) == (None, None)
    _, silent = rows(sideman("takes", "import", "take.flac", "silence.wav", "--json"))
    assert "no notes were heard" in silent["error"]
    (take,) = rows(sideman("takes", "reference", "last", "score.mid", "--json"))
    assert take["grade"] == scored["grade"]
    assert take["overall"] == pytest.approx(scored["overall"], abs=0.05)
    assert f"take: {take['grade']}; overall" in sideman("takes", "show").stdout


def test_a_hummed_tune_gets_the_key_and_tempo_that_it_was_sung_in(sideman, tmp_path):
    tune = np.array([note for note in example_piece().pitched_notes if note.start < 32])
    sound = sing(tune[:, :3] * (0.6, 0.6, 1) + (0.7, 0.7, -12), np.random.default_rng(0))
    save_sound(tmp_path / "hum.wav", 0.3 * sound / abs(sound).max())
    (song,) = rows(sideman("harmonize", "hum.wav", "--json"))
    assert song["key"].startswith("G")
    assert song["tempo"] == pytest.approx(100, rel=0.05)
    assert len({chord["label"] for chord in song["chords"]}) >= 3
