"""The real daemon, on a real JACK server."""

import json
import os
import signal
import subprocess
import threading
import time

import mido
import pytest

from scripts.bridge.rig import left_on, until
from sideman.bridge import midi
from sideman.takes.library import Library
from tests.bridge.stage import BASS, CLOCK, START, STOP, TUNE

PEDAL_DOWN = midi.control(0, 64, 127)
CHORD = [midi.note_on(0, pitch, 90) for pitch in (48, 52, 55)]


def send(port, *messages):
    for message in messages:
        port.send_message(message)


def roll(port, tune):
    """A note a beat, with clock at 250 bpm."""
    for pitch in tune:
        for tick in range(24):
            send(
                port,
                CLOCK,
                *{0: [midi.note_on(0, pitch, 80)], 20: [midi.note_off(0, pitch)]}.get(tick, ()),
            )
            time.sleep(0.01)


def bass_notes(monitor):
    return [message[1] for message in monitor.messages if message[0] == midi.NOTE_ON | BASS]


def hold_a_chord(rig, keys=None, *options):
    """With the transport stopped, the band holds a left-hand chord for as long as we do."""
    daemon, client = rig.serve("--mode", "left-hand", "--start-on-note", "off", *options)
    thru, band = rig.monitor("sideman thru"), rig.monitor("sideman band")
    keys = keys or rig.sender("sideman in")
    send(keys, PEDAL_DOWN, *CHORD)
    until(lambda: len(left_on(thru.messages)) == 4 and left_on(band.messages))
    return daemon, client, lambda: not left_on(thru.messages) and not left_on(band.messages)


def test_a_melody_with_clock_passes_through_gets_a_band_and_is_kept(rig):
    _, client = rig.serve()
    keys, thru, band = (
        rig.sender("sideman in"),
        rig.monitor("sideman thru"),
        rig.monitor("sideman band"),
    )
    odd = [b"\xf0\x7d" + bytes(2000) + b"\xf7", b"\xe3\x01\x40", b"\xd0\x20", b"\xc0\x05"]
    send(keys, START, *odd)
    roll(keys, TUNE)
    send(keys, STOP)
    until(lambda: len(thru.messages) >= 36 and client.status()["transport"] == "stopped")
    notes = [m for pitch in TUNE for m in (midi.note_on(0, pitch, 80), midi.note_off(0, pitch))]
    assert thru.messages == odd + notes
    assert bass_notes(band)
    assert all(midi.kind(message) != midi.PROGRAM for message in band.messages)
    until(lambda: not left_on(band.messages))
    client.stop()
    assert kept_pitches() == sorted(TUNE)


def kept_pitches():
    files = map(mido.MidiFile, Library().folder.rglob("*.mid")) if Library().listing() else ()
    return sorted(
        m.note
        for file in files
        for m in file
        if m.type == "note_on" and m.velocity and m.channel == 0
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "stop"])
def test_ending_the_daemon_releases_every_note_and_the_pedal(rig, sideman, ending):
    daemon, _, is_silent = hold_a_chord(rig)
    if ending == "stop":
        assert sideman("stop").returncode == 0
    else:
        daemon.send_signal(ending)
    assert daemon.wait(30) == 0
    until(is_silent)


@pytest.mark.parametrize("cause", ["stop", "locate", "mode"])
def test_the_transport_and_a_change_of_mode_release_every_note(rig, cause):
    _, client = rig.serve("--mode", "left-hand")
    keys, thru, band = (
        rig.sender("sideman in"),
        rig.monitor("sideman thru"),
        rig.monitor("sideman band"),
    )
    send(keys, START, PEDAL_DOWN, *CHORD)
    roll(keys, TUNE[:1])
    until(lambda: bass_notes(band))
    if cause == "mode":
        client.set(mode="off")
    else:
        send(keys, STOP if cause == "stop" else b"\xf2\x00\x01")
    until(lambda: not left_on(thru.messages) and not left_on(band.messages))


def test_an_unplugged_keyboard_is_silenced_and_comes_back_under_a_new_name(rig):
    keys = rig.keyboard("Stage Piano 1")
    _, client, is_silent = hold_a_chord(rig, keys, "--inputs", "stage piano")
    keys.delete()
    until(is_silent)
    assert client.status()["links"] == [{"role": "in", "name": "stage piano", "port": None}]
    keys = rig.keyboard("Stage Piano 2")
    until(lambda: client.status()["links"][0]["port"])
    send(keys, midi.note_on(0, 72, 90))
    until(lambda: client.status()["keys"] == [72])


def test_chosen_ports_are_remembered_and_listed(rig, sideman):
    keys, synth = rig.keyboard("Piano"), rig.synth("Module")
    _, client = rig.serve()
    client.set(inputs=["piano"], band_to="module", thru_to="module", programs=True)
    client.stop()
    rig.serve("--mode", "left-hand")
    send(keys, *CHORD)
    until(lambda: bass_notes(synth))
    assert set(CHORD) <= set(synth.messages)
    assert midi.PROGRAM | BASS in [message[0] for message in synth.messages]
    listing = sideman("ports").stdout
    assert "Piano:out  ← input" in listing
    assert "Module:in  ← band and thru" in listing


def test_linking_a_device_loses_nothing_that_is_being_played(rig):
    _, client = rig.serve("--mode", "off")
    keys, thru = rig.sender("sideman in"), rig.monitor("sideman thru")
    rig.keyboard("Pads")
    messages = [bytes((0xE0, count % 128, count // 128)) for count in range(1000)]
    for count, message in enumerate(messages):
        if count % 100 == 0:
            client.set(inputs=["pads"] * (count // 100 % 2))
        send(keys, message)
        time.sleep(0.001)
    until(lambda: len(thru.messages) >= len(messages))
    assert thru.messages == messages


def test_a_device_that_is_given_up_is_no_longer_said_to_be_awaited(rig):
    _, client = rig.serve("--mode", "off", "--inputs", "organ")
    until(lambda: client.status()["notices"])
    client.set(inputs=[])
    until(lambda: client.status()["notices"][-1] == "No longer waiting for 'organ'.")


def test_ports_that_come_and_go_in_a_rush_do_no_harm(rig):
    """A DAW that closes takes dozens of ports with it, in the middle of our listing them."""
    keys = rig.keyboard("Piano")
    _, client = rig.serve("--inputs", "piano")
    tracks = [rig.sender("sideman in", f"Track {number}") for number in range(8)]
    for _ in range(25):
        for track in tracks:
            track.close_port()
        for track in tracks:
            track.open_port(0)
    send(keys, CHORD[0])
    until(lambda: client.status()["keys"] == [48])
    assert client.status()["notices"] == ["Listening to Piano:out."]


def test_a_real_feedback_loop_is_broken_and_reported(rig, sideman):
    _, client = rig.serve("--mode", "off")
    keys, thru = rig.sender("sideman in"), rig.monitor("sideman thru")
    subprocess.run(
        ["jack_connect", "sideman-thru:sideman thru", "sideman-in:sideman in"], check=True
    )
    send(keys, CHORD[0])
    until(lambda: client.status()["feedback"] == ["thru"])
    assert "Feedback loop" in client.status()["notices"][-1]
    send(keys, CHORD[1], midi.note_off(0, 52))
    until(lambda: midi.note_off(0, 52) in thru.messages)
    assert "fed back" in sideman("doctor").stdout
    assert thru.messages.count(CHORD[1]) == 1
    assert left_on(thru.messages) == {(0, 48)}
    client.stop()
    assert kept_pitches() == [48, 52]


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_the_band_plays_on_while_a_dead_or_hung_model_is_restarted(rig, fault):
    _, client = rig.serve("--tempo", "240")
    keys, thru, band = (
        rig.sender("sideman in"),
        rig.monitor("sideman thru"),
        rig.monitor("sideman band"),
    )
    send(keys, midi.note_on(0, 60, 90))
    until(lambda: bass_notes(band))
    first = client.status()["model_pid"]
    os.kill(first, fault)
    played = len(bass_notes(band))
    send(keys, midi.note_on(0, 66, 90))
    until(lambda: len(thru.messages) == 2 and len(bass_notes(band)) > played)
    until(lambda: (state := client.status())["ready"] and state["model_pid"] != first)
    assert "restarted" in client.status()["notices"][-1]
    chord = client.status()["chord"]
    client.set(key="F#")
    until(
        lambda: (
            send(keys, midi.note_off(0, 66), midi.note_on(0, 66, 90))
            or client.status()["chord"] != chord
        )
    )
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


def test_after_a_kill_the_take_is_recovered_and_a_new_daemon_starts(rig, sideman, private_home):
    daemon, client = rig.serve("--backend", "none")
    for pitch in TUNE:
        client.send_midi(midi.note_on(0, pitch, 80))
        client.send_midi(midi.note_off(0, pitch))
    time.sleep(0.5)
    daemon.kill()
    daemon.wait()
    assert (private_home / "run" / "socket").exists()
    assert json.loads(sideman("status", "--json").stdout)["ready"] is False
    rig.serve()
    assert until(kept_pitches) == sorted(TUNE)


def test_doctor_finds_the_clock_and_a_missing_keyboard(rig, sideman):
    rig.serve("--inputs", "Nord")
    daw, done = rig.keyboard("DAW"), threading.Event()

    def tick():
        while not done.wait(0.02):
            send(daw, CLOCK)

    threading.Thread(target=tick).start()
    try:
        result = sideman("doctor", "--json")
    finally:
        done.set()
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert [finding["text"] for finding in findings if finding["verdict"] == "fault"] == [
        "no port is called 'Nord'"
    ]
    assert any("DAW:out sends" in finding["text"] for finding in findings)


def test_status_and_doctor_say_why_notes_do_not_start_the_band(rig, sideman):
    _, client = rig.serve()
    send(rig.sender("sideman in"), START, STOP)
    until(lambda: client.status()["daw_leads"])
    for command in ("status", "doctor"):
        said = sideman(command).stdout
        assert "a DAW has taken the lead" in said and "sideman control start" in said
        assert "own clock" not in said and "own time" not in said


def test_doctor_says_to_restart_a_band_that_has_no_ports(rig, sideman):
    rig.serve("--backend", "none")
    said = sideman("doctor").stdout
    assert "Restart it" in said and "Play a few notes" not in said
