"""Sound through PortAudio into a JACK server of the test's own, recorded by jack_rec.

PortAudio looks for devices once, so each player is a process of its own.
"""

import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
import soundfile

pytestmark = pytest.mark.skipif(
    not (sys.platform == "linux" and shutil.which("jackd") and find_library("portaudio"))
    or Path("/dev/snd").exists(),
    reason="needs Linux with JACK and PortAudio, and no sound card that would take the sound",
)

PRELUDE = """
import subprocess
from sideman.audio.live_synth import LiveSynth
from sideman.audio.playback import Playback, play
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece

def ocarina(beats):
    return Piece((Track("", (Note(0, beats, 69),), program=79),))

def record():
    subprocess.run("jack_rec -f heard.wav -d 1 PortAudio:out_0".split(), check=True)
"""


@pytest.fixture
def no_sound_card(monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", f"unix:{os.devnull}")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "sideman-none")
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")


@pytest.fixture
def perform(no_sound_card, tmp_path):
    """Runs a script against the server, and returns the loudest frequency that it recorded."""

    def run(script):
        subprocess.run(
            [sys.executable, "-c", PRELUDE + script], cwd=tmp_path, check=True, timeout=60
        )
        frames, rate_hz = soundfile.read(tmp_path / "heard.wav")
        return np.abs(np.fft.rfft(frames)).argmax() * rate_hz / len(frames)

    pytest.importorskip("rtmidi")
    from scripts.bridge.rig import jack_server

    with jack_server("sideman-sound", period=1024):
        yield run


def test_a_piece_is_heard_with_a_moving_playhead_and_can_be_stopped(perform):
    script = """
playback = Playback(ocarina(600), start_s=10)
record()
assert playback.playing and 10 < playback.position_s < 100 and playback.position > 20
playback.stop()
assert not playback.playing
playback.wait()
play(ocarina(0.1), start_s=1)
"""
    assert perform(script) == pytest.approx(440, abs=6)


def test_the_live_synth_sounds_what_it_is_sent(perform):
    script = """
synth = LiveSynth({1: 79})
synth.send([0x91, 81, 100])
record()
synth.close()
"""
    assert perform(script) == pytest.approx(880, abs=12)


def test_with_no_sound_device_playing_says_so(no_sound_card, sideman):
    result = sideman("grooves", "pop", "--play")
    assert result.returncode == 1
    assert result.stderr == "sideman: can't play sound: this computer has no sound device\n"
