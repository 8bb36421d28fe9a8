"""A MIDI system that is missing, or goes away."""

import os
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

from scripts.bridge.rig import Rig, jack_server, until
from sideman.bridge.backends import find_port, is_running


@pytest.mark.parametrize(
    ("chosen", "replugged"),
    [
        ("keystation", "Keystation 49:Keystation 49 MIDI 1 28:0"),
        ("Keystation 49:Keystation 49 MIDI 1 24:0", "Keystation 49:Keystation 49 MIDI 1 28:0"),
        ("digital piano", "Digital\N{NO-BREAK SPACE} Piano 3"),
        ("Digital Piano 1", "2- Digital Piano 3"),
        ("a2j:Nord [24] (capture): Nord MIDI 1", "a2j:Nord [28] (capture): Nord MIDI 1"),
    ],
)
def test_a_device_is_found_again_though_its_numbers_change(chosen, replugged):
    assert find_port(chosen, ["Midi Through Port-0 14:0", replugged]) == replugged
    assert find_port(chosen, ["Midi Through Port-0 14:0"]) is None


def test_with_no_midi_system_serve_says_what_to_start(has_jack, sideman, monkeypatch):
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "sideman-absent")
    assert not is_running("jack")
    result = sideman("serve", "--backend", "jack")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "start JACK" in result.stderr


@pytest.mark.parametrize("command", ["serve", "ports", "doctor"])
def test_without_rtmidi_the_live_extra_is_named(command):
    script = "import sys, sideman.cli; sys.modules['rtmidi'] = None; sys.exit(sideman.cli.main())"
    result = subprocess.run([sys.executable, "-c", script, command], capture_output=True, text=True)
    assert result.returncode == 1
    assert "`live` extra" in result.stdout + result.stderr


def test_when_jack_stops_the_daemon_ends_and_says_why(has_jack):
    with jack_server("sideman-test") as server, Rig() as rig:
        daemon, client = rig.serve("--backend", "jack", stderr=subprocess.PIPE)
        client.act("start")
        events = client.events()
        next(events)
        server.terminate()
        ending = next(event["ending"] for event in events if "ending" in event)
        assert "JACK has stopped" in ending
        assert daemon.wait(30) == 1
        assert daemon.stderr.read().decode() == f"sideman: {ending}\n"


@pytest.mark.skipif(
    not find_library("portaudio") or Path("/dev/snd").exists(),
    reason="needs PortAudio, and no sound card that would take the sound",
)
def test_a_synth_whose_sound_device_goes_says_so(has_jack, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", f"unix:{os.devnull}")
    with jack_server("sideman-test", period=1024) as server, Rig() as rig:
        _, client = rig.serve("--backend", "none", "--sound", "band", "--click")
        until(lambda: client.status()["synth"]["ready"])
        client.act("start")
        server.terminate()
        assert "synth is silent" in until(lambda: client.status()["notices"])[0]
