"""The first start, and a daemon that comes and goes."""

import os
import select
import signal
import sys
import threading
from pathlib import Path

import pytest

from scripts.bridge.rig import jack_server, running
from sideman.bridge import midi
from sideman.bridge.client import Client, NotRunning, start_daemon
from sideman.errors import SidemanError
from sideman.takes.library import Library
from sideman.tui import link
from sideman.tui.memory import Memory
from tests.audio.test_device import no_sound_card  # noqa: F401
from tests.tui.musician import studio


@pytest.fixture
def no_midi(monkeypatch):
    """Whatever this computer has. The daemon with no ports is a real one, and stays silent."""

    def start(*options):
        if not options:
            raise SidemanError("no MIDI system is running: start JACK")
        return start_daemon(*options)

    monkeypatch.setattr(link, "start_daemon", start)


async def test_the_first_start_connects_the_keyboard_and_shows_that_notes_arrive(rig):
    Memory().save()
    _, band = rig.serve()
    async with studio() as newcomer:
        await newcomer.sees("What will you play on?")
        piano, synth = rig.keyboard("[b]Stage Piano"), rig.synth("Rack Synth")
        await newcomer.clicks("[b]Stage Piano")
        await newcomer.clicks("Rack Synth")
        await newcomer.until(lambda: [each["port"] for each in band.status()["links"]][2:])

        def arrives():
            piano.send_message(midi.note_on(0, 60, 90))
            return "Notes arrive: C4" in newcomer.screen and synth.messages

        await newcomer.until(arrives)
        await newcomer.press("enter")
        await newcomer.sees("▸2 Live", "keys: C4")
    assert Memory.load() == Memory(welcomed=True, view="live")


async def test_with_no_midi_the_example_opens_and_the_computers_keys_play(no_midi):
    async with studio() as musician:
        await musician.sees("Porch Light", "No MIDI · ends on quit")
        before = musician.song
        await musician.press("k", "a", "r", "t", "x", "a", "escape", "comma")
        await musician.sees("No MIDI system is running: start JACK")
        assert musician.song is before
    assert "The band is off" in musician.farewell
    with pytest.raises(NotRunning):
        Client()
    (take,) = Library().listing().takes
    assert [note.pitch for note in Library().piece(take).pitched_notes] == [60, 66, 72]


async def test_a_band_that_crashes_comes_back_as_it_was_and_one_that_is_stopped_stays_off(no_midi):
    async with studio() as musician:
        await musician.press("2")
        await musician.sees("mode   melody")
        await musician.press("m", "down", "enter")
        await musician.sees("mode   left-hand")
        pid = musician.app.link.state["pid"]
        os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        await musician.is_told("stopped unexpectedly")
        await musician.until(lambda: (musician.app.link.state or {"pid": pid})["pid"] != pid)
        await musician.sees("mode   left-hand")
        with Client() as other:
            other.stop()
        await musician.sees("Band off, not recording", "The band was stopped")
        await musician.press("space")
        await musician.is_told("Ctrl+R starts it")
        await musician.press("ctrl+r")
        await musician.sees("mode   left-hand")


async def test_a_band_that_cannot_start_says_why_and_leaves_compose_working(no_midi, private_home):
    (private_home / "settings.json").write_text("{")
    async with studio(size=(200, 24)) as musician:
        await musician.sees("Porch Light", "Band off")
        await musician.press("2")
        await musician.is_told("settings.json: Expecting")
        await musician.is_told("mend the file or delete it")


async def test_panic_does_not_wait_for_a_chart_that_is_loading(no_midi):
    loading = threading.Event()
    async with studio() as musician:
        await musician.sees("No MIDI")
        musician.app.link.ask(lambda band: loading.wait(60))
        await musician.press("exclamation_mark")
        await musician.is_told("Every note and pedal is released")
        loading.set()
        await musician.press("ctrl+c")
        await musician.until(lambda: musician.app.return_code == 0)


@pytest.mark.skipif(sys.platform != "linux" or Path("/dev/snd").exists(), reason="needs no MIDI")
def test_closing_the_window_ends_a_band_that_was_to_end_on_quit(no_sound_card):  # noqa: F811
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with running(sys.executable, "-m", "sideman", **streams) as process:
        drawn = b""
        while b"ends on quit" not in drawn:
            assert select.select([ours], [], [], 60)[0], drawn
            drawn += os.read(ours, 1 << 16)
        os.close(ours)
        os.close(theirs)
        process.send_signal(signal.SIGHUP)
        process.wait(30)
    with pytest.raises(NotRunning):
        Client()


async def test_live_says_that_jack_has_stopped(has_jack):
    with jack_server("sideman-test") as server:
        async with studio() as musician:
            await musician.until(lambda: (musician.app.link.state or {}).get("ready"))
            await musician.press("escape", "2")
            server.terminate()
            await musician.sees("Nothing is being recorded", "JACK has stopped")


async def test_a_chart_opened_while_the_band_plays_does_not_say_to_press_space(no_midi):
    async with studio() as musician:
        await musician.sees("Porch Light", "No MIDI")
        musician.app.link.ask(lambda band: band.act("start"))
        await musician.until(lambda: musician.app.link.state["transport"] != "stopped")
        await musician.press("b")
        await musician.is_told("The band has Porch Light.")
        assert "space starts it" not in musician.screen
