"""Whatever is pressed, at whatever size, the studio stays up and its song file stays whole."""

import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.geometry import Region

from scripts.tui import material
from sideman.errors import SidemanError
from sideman.music.chords import Chord
from sideman.music.symbols import symbol
from sideman.songs import document
from sideman.takes.library import Library
from sideman.tui.canvas import Canvas
from sideman.tui.inks import DARK
from sideman.tui.live.lettering import draw_large
from sideman.tui.memory import Memory
from tests.tui.musician import saved_song, studio


@pytest.mark.parametrize(("view", "seed"), [("1", 0), ("1", 1), ("3", 0)])
async def test_random_keys_and_sizes_break_nothing(no_band, view, seed):
    chance = random.Random(seed)
    for number in range(3):
        fields = {"passage": "p", "reviewed": True, "overall": 3.0}
        material.add_take(Library(), number, material.attempt(number, 0.05), **fields)
    async with studio(saved_song()) as monkey:
        await monkey.sees("bar 1 of 32")
        await monkey.press(view)
        bindings = [*monkey.app.view.KEYS, *monkey.app.view.MOVES]
        keys = [binding.key.partition(",")[0] for binding in bindings]
        for turn in range(40):
            in_dialog = len(monkey.app.screen_stack) > 1
            await monkey.press(chance.choice(["down", "enter", "escape"] if in_dialog else keys))
            if turn % 10 == 9:
                await monkey.pilot.resize_terminal(chance.randint(5, 150), chance.randint(3, 50))
        assert monkey.app.is_running
    assert document.load(monkey.app.composing.file.path).song == monkey.song


@given(st.lists(st.tuples(st.integers(-2, 12), st.text("a歌e\u0301🎹\x1b\n", max_size=8))))
def test_wide_letters_and_control_codes_never_push_a_line_out_of_shape(writings):
    canvas = Canvas(10, 1)
    for x, text in writings:
        canvas.write(x, 0, text, "accent" if x % 2 else "text")
    (strip,) = canvas.strips(DARK)
    assert cell_len(strip.text) == 10
    assert strip.text.isprintable()


@given(st.integers(0, 11), st.frozensets(st.integers(1, 21), max_size=4), st.integers(0, 11))
def test_every_chord_has_large_type(root, intervals, bass):
    canvas = Canvas(200, 7)
    draw_large(canvas, Region(0, 0, 200, 7), symbol(Chord(root, intervals | {0}, bass)), "text")
    assert set("".join(strip.text for strip in canvas.strips(DARK))) <= set(" █▀▄")


def test_a_damaged_memory_is_forgotten_and_a_newer_one_is_refused(private_home):
    (private_home / "studio.json").write_text('{"format": 1, "dark": [], "view": "live"}')
    assert Memory.load() == Memory(view="live")
    (private_home / "studio.json").write_text('{"format": 2}')
    with pytest.raises(SidemanError, match="newer sideman"):
        Memory.load()


def test_with_no_terminal_it_points_to_the_other_commands(sideman):
    result = sideman()
    assert (result.returncode, "needs a terminal" in result.stderr) == (1, True)


def test_the_first_screen_waits_for_no_model():
    script = "import sys, sideman.tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert not {"onnxruntime", "music21", "mido", "sounddevice"} & {*loaded.split()}
