"""`takes record` through PortAudio, with the built-in synth patched into its input by JACK."""

import json
import signal
import subprocess
import sys

import pytest
import soundfile

from scripts.bridge.rig import jack_server, running
from tests.audio.test_device import no_sound_card, pytestmark  # noqa: F401

PLAYER = """
from sideman.audio.playback import Playback
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece

notes = tuple(Note(beat, beat + 0.9, (60, 64, 67)[beat % 3]) for beat in range(300))
playback = Playback(Piece((Track("", notes),)))
print(flush=True)
playback.wait()
"""


@pytest.fixture
def studio(no_sound_card):  # noqa: F811
    with jack_server("sideman-sound", period=1024):
        yield


def test_a_take_is_recorded_until_ctrl_c_and_its_sound_is_not_left_behind(studio, private_home):
    record = [sys.executable, "-m", "sideman", "takes", "record", "--name", "Triad", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with running(sys.executable, "-c", PLAYER, **pipes) as player:
        player.stdout.readline()
        with running(*record, **pipes) as recorder:
            assert recorder.stderr.readline().startswith(b"Recording")
            subprocess.run(["jack_connect", "PortAudio:out_0", "PortAudio-01:in_0"], check=True)
            with pytest.raises(subprocess.TimeoutExpired):
                recorder.wait(4)
            recorder.send_signal(signal.SIGINT)
            take = json.loads(recorder.communicate(timeout=60)[0])
    assert take["name"] == "Triad" and take["notes"] >= 3
    assert not list(private_home.rglob("*.wav"))


def test_when_nothing_is_heard_the_sound_is_kept_and_never_replaced(studio, sideman, tmp_path):
    done = sideman("takes", "record", "--seconds", 1, "--keep", "room.wav")
    assert "no notes were heard in the recording; the sound is kept in room.wav" in done.stderr
    assert "can't write a new file" in sideman("takes", "record", "--keep", "room.wav").stderr
    assert soundfile.info(tmp_path / "room.wav").duration == 1
    assert "there are: system" in sideman("takes", "record", "--device", "Yeti").stderr


def test_with_no_microphone_recording_says_so(no_sound_card, sideman):  # noqa: F811
    done = sideman("takes", "record")
    assert done.stderr == "sideman: can't record: this computer has no microphone\n"
