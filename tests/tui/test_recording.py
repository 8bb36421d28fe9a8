"""Recording in the studio, with the synth as the microphone: JACK offers it as "PortAudio".

PortAudio looks for devices once, so each story is told in a process of its own.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.bridge.rig import jack_server, running
from sideman.takes.library import Library
from sideman.tui.link import Link
from sideman.tui.memory import Memory
from tests.audio.test_device import no_sound_card, pytestmark  # noqa: F401
from tests.audio.test_microphone import PLAYER
from tests.tui.musician import studio


async def records(singer, until):
    await singer.press("R")
    await singer.clicks("PortAudio")
    await singer.sees(until, "■" * 10)


async def the_second_try_is_harmonised():
    async with studio() as singer:
        await singer.sees("Porch Light")
        await records(singer, "● 0:0")
        await singer.press("escape")
        await singer.is_told("thrown away")
        await records(singer, "● 0:04")
        await singer.press("enter")
        await singer.sees("Idea of", "saved in idea-")
        assert {note.pitch for note in singer.song.played.notes} >= {60, 64, 67}
    assert Memory.load().microphone == "PortAudio"


async def quitting_keeps_the_take():
    async with studio() as pupil:
        await pupil.press("3")
        await records(pupil, "● 0:03")
        await pupil.press("ctrl+q")


async def with_no_microphone_it_says_so():
    async with studio() as singer:
        await singer.press("R")
        await singer.is_told("this computer has no microphone")


def tell(story):
    command = [sys.executable, "-m", "tests.tui.test_recording", story.__name__]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=120)


@pytest.mark.parametrize(
    "story",
    [
        the_second_try_is_harmonised,
        quitting_keeps_the_take,
    ],
)
def test_one_take_is_kept_and_no_sound(story, no_sound_card, private_home):  # noqa: F811
    with (
        jack_server("sideman-sound", period=1024),
        running(sys.executable, "-c", PLAYER, stdout=subprocess.PIPE) as player,
    ):
        player.stdout.readline()
        tell(story)
    (take,) = Library().listing().takes
    assert take.notes >= 3
    assert not list(private_home.rglob("*.wav"))


def test_with_no_microphone_it_says_so(no_sound_card):  # noqa: F811
    tell(with_no_microphone_it_says_so)


if __name__ == "__main__":
    Link.open = lambda link: None
    asyncio.run(globals()[sys.argv[1]]())
