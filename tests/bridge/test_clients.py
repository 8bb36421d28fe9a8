"""The real daemon and its clients. These need no MIDI system."""

import json
import os
import signal
import socket
import stat
import subprocess
import sys

import pytest

from scripts.bridge.rig import Rig, until
from sideman.bridge import endpoint, midi
from sideman.bridge.chart_reader import read_apart, read_if_short
from sideman.bridge.client import Client, NotRunning, start_daemon
from sideman.bridge.server import Server
from sideman.errors import SidemanError
from tests.bridge.stage import TUNE


@pytest.fixture
def client(private_home):
    with Rig() as rig:
        yield rig.serve("--backend", "none")[1]


def exchange(line):
    link, _ = endpoint.connect(30)
    with link, link.makefile("rb") as replies:
        link.sendall(line)
        return json.loads(replies.readline())


def test_garbled_requests_get_errors_and_change_nothing(client):
    before = client.status()["settings"]
    requests = [
        {"do": "dance"},
        {"do": ["status"]},
        {"do": "status", "v": 2},
        {"do": "set", "settings": {"tempo": 90, "groove": "no such"}},
        {"do": "set", "settings": {"controller": {}, "bindings": 3}},
        {"do": "set", "settings": []},
        {"do": "act", "control": {}},
        {"do": "act", "control": "tempo"},
        {"do": "load", "path": "relative.txt"},
        {"do": "midi", "message": [144, 200, 1]},
        {"do": "midi", "message": [144.0, None]},
        {"do": "midi", "message": []},
    ]
    lines = [
        b"\xff\xfe\n",
        b"[1]\n",
        b"\n",
        b"[" * 100_000 + b"\n",
        *map(endpoint.encode, requests),
    ]
    assert all("error" in exchange(line) for line in lines)
    assert "4 MB" in exchange(b" " * (endpoint.MAX_MESSAGE_BYTES + 1))["error"]
    assert client.status()["settings"] == before


def test_a_client_that_never_reads_is_dropped_and_holds_nobody_up(client):
    link, _ = endpoint.connect(30)
    with link, pytest.raises(ConnectionError):
        for _ in range(5000):
            link.sendall(endpoint.encode({"do": "subscribe"}))
            assert client.status()["ready"]
    assert client.act("start")["transport"] == "count-in"


def test_notes_that_a_client_leaves_held_are_released_when_it_goes(client):
    with Client() as player:
        player.send_midi(midi.note_on(0, 60, 90))
        assert client.status()["keys"] == [60]
    until(lambda: client.status()["keys"] == [])


def test_a_subscriber_sees_the_chords_the_take_and_the_end(client):
    with Client() as watcher:
        events = watcher.events()
        assert next(events)["state"]["transport"] == "stopped"
        client.set(tempo=200)
        for pitch in TUNE:
            client.send_midi(midi.note_on(0, pitch, 80))
        next(event for event in events if event.get("state", {}).get("chord"))
        client.act("stop")
        assert next(event for event in events if "take" in event)["take"]["notes"] == len(TUNE)
        client.stop()
        with pytest.raises(NotRunning):
            list(events)


def test_a_typed_chart_is_loaded_and_a_bad_one_refused(client, sideman, tmp_path):
    (tmp_path / "blues.txt").write_text("| Bb7 | Eb7 |\n")
    assert "chart, blues" in sideman("control", "load", "blues.txt").stdout
    assert sideman("control", "count-in", "0", "tempo", "60").returncode == 0
    state = client.act("start")
    assert (state["chord"]["symbol"], state["next_chord"]["symbol"]) == ("B♭7", "E♭7")
    refusal = sideman("control", "load", "missing.txt")
    assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
    assert "missing.txt" in refusal.stderr
    assert client.status()["chart"]["title"] == "blues"


def test_a_long_song_is_left_to_a_process_of_its_own_and_plays_alike(client, tmp_path):
    short, long = tmp_path / "short.txt", tmp_path / "long.txt"
    short.write_text("| Am | F |\n")
    long.write_text("| Am | F |\n" * 100)
    assert read_if_short(short) == read_apart(short)
    assert read_if_short(long) is None
    assert client.load(long)["chart"] == {"title": "long", "bars": 200}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_song_loads_though_the_models_have_hung(client, tmp_path):
    (tmp_path / "vamp.txt").write_text("| Am | F |\n")
    os.kill(client.status()["model_pid"], signal.SIGSTOP)
    assert client.load(tmp_path / "vamp.txt")["chart"] == {"title": "vamp", "bars": 2}
    until(lambda: client.status()["notices"])


def test_a_pedal_is_learnt_from_the_command_line_and_remembered(client, private_home):
    command = [sys.executable, "-m", "sideman", "control", "learn", "fill"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as learner:
        until(lambda: client.status()["learning"])
        client.send_midi(midi.control(0, 67, 127))
        assert "fill on cc 67" in learner.communicate(timeout=30)[0]
    until(lambda: "cc 67" in (private_home / "settings.json").read_text())


def test_a_synth_that_cannot_sound_says_why_and_the_band_goes_on(monkeypatch, tmp_path):
    monkeypatch.setenv("SIDEMAN_SOUNDFONT", str(tmp_path / "missing.sf2"))
    with Rig() as rig:
        _, client = rig.serve("--backend", "none", "--sound", "all")
        assert "synth is silent" in until(lambda: client.status()["notices"])[0]
        client.act("start")
        until(lambda: client.status()["activity"]["band"])
        assert client.set(sound="off")["synth"] is None


def test_a_second_daemon_refuses_politely_and_others_are_shut_out(client, sideman, private_home):
    second = sideman("serve", "--backend", "none")
    assert (second.returncode, second.stderr.count("\n")) == (1, 1)
    assert "already running" in second.stderr
    assert client.status()["ready"]
    assert stat.S_IMODE((private_home / "run").stat().st_mode) == 0o700


def test_a_home_too_long_for_a_socket_address_works(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDEMAN_HOME", str(tmp_path / ("é" * 80) / ("x" * 120)))
    with start_daemon("--backend", "none") as client:
        assert client.status()["mode"] == "melody"
        client.stop()
    with pytest.raises(NotRunning):
        Client()


def test_a_daemon_that_cannot_start_says_why():
    with pytest.raises(SidemanError, match="no groove called 'polka-dots'"):
        start_daemon("--backend", "none", "--groove", "polka-dots")


def test_status_with_no_daemon_fails_and_imports_nothing_heavy():
    script = "import sys, sideman.cli as cli; print(cli.main(['status']), 'numpy' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "1 False\n"
    assert "sideman serve" in result.stderr


def test_on_loopback_a_request_needs_the_token(monkeypatch):
    monkeypatch.setattr(endpoint, "LOOPBACK", True)
    with endpoint.listen() as (listener, token):
        server = Server(lambda _, request: {"did": request["do"]}, lambda _: None)
        server.start(listener, token)
        assert listener.family == socket.AF_INET
        with Client() as client:
            assert client.status() == {"did": "status"}
        assert "token" in exchange(endpoint.encode({"do": "status", "token": "guess"}))["error"]
        server.close()


@pytest.mark.parametrize(("heading", "bpm"), [("Tempo: 120\n", 120), ("", 160)])
def test_a_chart_sets_the_tempo_if_it_has_one(client, tmp_path, heading, bpm):
    (tmp_path / "waltz.txt").write_text(f"{heading}Time: 3/4\n| Eb | Ab |\n")
    client.set(tempo=160)
    assert client.load(tmp_path / "waltz.txt")["tempo"] == bpm


def test_control_does_what_is_typed_in_order_or_nothing_if_a_word_is_unknown(client, sideman):
    typed = "metre 3/4 key A minor mute drums bass count-in 0 start verse tempo 96"
    state = json.loads(sideman("control", "--json", *typed.split()).stdout)
    assert (state["meter"], state["key"], state["tempo"]) == ("3/4", "A minor", 96)
    assert (state["transport"], state["settings"]["mute"]) == ("playing", ["drums", "bass"])
    assert "'strat' is no setting or button" in sideman("control", "stop", "strat").stderr
    assert "load needs something after it" in sideman("control", "stop", "load").stderr
    assert client.status()["transport"] == "playing"
    assert sideman("panic").returncode == 0
    assert client.status()["transport"] == "stopped"


def test_learning_ends_with_the_command_that_asked_for_it(client):
    command = [sys.executable, "-m", "sideman", "control", "learn", "fill"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as learner:
        until(lambda: client.status()["learning"])
        learner.kill()
    until(lambda: not client.status()["learning"])
    with Client() as passing:
        passing.learn("fill")
    client.send_midi(midi.note_on(0, 60, 90))
    assert client.status()["notice"] == "fill is now on note 60 channel 1."
    assert client.set(bindings={})["notice"] == "What was learnt for fill is forgotten."
