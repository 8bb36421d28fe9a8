import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from textual.events import Paste

from scripts.tui import material
from sideman.errors import SidemanError
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.songs import document
from sideman.songs.autosave import songs_folder
from sideman.tui.browser import typed_path
from sideman.tui.compose.cursor import Cursor
from sideman.tui.memory import Memory
from tests.tui.musician import saved_song, studio

pytestmark = pytest.mark.usefixtures("no_band")


async def test_trying_alternatives_is_one_step_to_undo_and_each_is_heard():
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        before, tried = writer.song, set()
        for _ in range(3):
            sound = await writer.hears("a")
            tried.add(writer.song.chords)
            assert sound.piece.end <= 4
        assert len(tried - {before.chords}) == 3
        await writer.press("u")
        assert writer.song == before
        assert not writer.app.composing.history.past


async def test_a_loop_goes_round_with_a_playhead_and_takes_up_an_edit():
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        sound = await writer.hears("right_square_bracket", "L")
        # Once round the chorus at 100 bpm, and on into its second bar.
        sound.position_s = (32 + 5) * 0.6
        await writer.sees("looping bars 9-16", "►D ", "┃")
        await writer.press("right", "right", "t")
        await writer.answers("Bm")
        await writer.until(lambda: not sound.playing and writer.heard[-1] is not sound)
        assert writer.heard[-1].start_s == pytest.approx(8 * 0.6)
        await writer.press("space")
        await writer.until(lambda: not writer.heard[-1].playing and "┃" not in writer.screen)


async def test_with_no_sound_device_it_says_so_once_and_editing_goes_on():
    asked = []

    def broken(*_):
        asked.append(True)
        raise SidemanError("can't play sound: this computer has no sound device")

    async with studio(saved_song(), speaker=broken) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("a")
        await writer.is_told("no sound device")
        second = writer.song
        await writer.press("a")
        assert writer.song != second
    assert len(asked) == 1


async def test_a_mistyped_chord_stays_in_its_box_with_the_reason():
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("h", "h", "t")
        await writer.answers("H[/b]7")
        await writer.sees("Can't read the chord 'H[/b]7'")
        await writer.answers("F#7")
        await writer.sees("G   F♯7")


async def test_the_mouse_moves_selects_and_presses_the_footers_keys():
    async with studio(saved_song()) as writer:
        await writer.clicks("Em7")
        await writer.clicks("Cadd9", shift=True)
        assert writer.app.composing.cursor == Cursor(6, 2)
        await writer.clicks("Lock")
        await writer.until(lambda: writer.song.locks == {*range(2, 7), *range(18, 23)})
        await writer.clicks("Takes")
        await writer.sees("No takes yet")


async def test_work_on_a_melody_is_there_at_the_next_start_and_when_it_is_opened_again():
    Path("[bold]x[red].mid").write_bytes(midi_bytes(material.verse()))
    async with studio("[bold]x[red].mid") as writer:
        await writer.sees("─ [bold]x[red] · 4/4")
        await writer.press("T")
        await writer.answers("77")
        await writer.sees("saved in [bold]x[red].sideman")
    async with studio() as writer:
        await writer.sees("77 bpm")
        await writer.press("o", "m", "i", "d", "enter")
        await writer.sees("There is already a song for this file")
        await writer.press("down", "enter")
        await writer.sees("100 bpm")
        await writer.press("d")
        await writer.sees("saved in [bold]x[red]-2.sideman")
    assert document.load(Path("[bold]x[red].sideman")).song.bpm == pytest.approx(77)


async def test_a_song_that_cannot_be_saved_says_so_and_holds_up_quitting_once():
    Path("stick").mkdir()
    async with studio(saved_song("stick/song.sideman")) as writer:
        await writer.sees("saved in song.sideman")
        os.rename("stick", "unplugged")  # noqa: PTH104
        await writer.press("l")
        await writer.sees("NOT SAVED")
        await writer.press("ctrl+q")
        await writer.is_told("do it again to lose it")
        await writer.press("S")
        await writer.answers("rescued")
        await writer.sees("saved in rescued.sideman")
    assert document.load(Path("rescued.sideman")).song.locks == {0, 16}


async def test_an_export_replaces_a_file_only_when_told_to():
    Path("notes.txt").write_text("my lyrics")
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("e", "enter")
        await writer.answers("song.sideman")
        await writer.sees("That is the file being worked on")
        await writer.answers("notes.txt")
        await writer.sees("That file exists")
        assert Path("notes.txt").read_text() == "my lyrics"
        await writer.press("down", "enter")
        await writer.is_told("Wrote notes.txt")
    assert "D/F♯" in Path("notes.txt").read_text("utf-8")


async def test_the_form_is_changed_from_its_menu_and_a_chart_says_why_it_has_no_alternatives():
    Path("chart.txt").write_text("[Verse]\n| C | F | G | C |")
    async with studio("chart.txt") as writer:
        await writer.sees("no melody", "this song has none")
        await writer.press("right", "right", "f", "down", "enter")
        await writer.answers("chorus")
        await writer.press("K")
        await writer.answers("D")
        await writer.sees("Chorus", "D major")
    sections = document.load(Path("chart.sideman")).song.sections
    assert sections == ((0, 8, "verse"), (8, 16, "chorus"))


async def test_a_broken_file_says_what_is_wrong_and_what_to_do():
    Path("idea.mid").write_bytes(b"")
    async with studio("idea.mid") as writer:
        await writer.sees("Can't open idea.mid: the file is empty", "o opens")
        await writer.press("E")
        await writer.sees("Porch Light")


async def test_the_palette_finds_a_command_and_the_theme_is_remembered():
    async with studio(saved_song(song=replace(material.song(), title="歌\x1b[2J"))) as writer:
        await writer.sees("─ 歌 [2J · 4/4")
        await writer.press("ctrl+p", *"light")
        await writer.sees("key: ^t")
        await writer.press("enter")
        await writer.until(lambda: not writer.app.current_theme.dark)
        await writer.press("question_mark")
        await writer.sees("Hear this bar")
    async with studio() as writer:
        assert not writer.app.current_theme.dark


async def test_an_answer_goes_to_the_song_that_was_asked_about_though_another_has_arrived():
    other = saved_song("other.sideman", replace(material.song(1), title="Other"))
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("t")
        writer.app.composing.open(other)
        writer.app.composing.desk.finish()
        await writer.answers("Bb")
        await writer.sees("Other", "bar 1 of 16")
    assert not document.load(other).past
    assert document.load(Path("song.sideman")).past[-1].label == "type Bb in bar 1"


async def test_a_long_recording_shows_its_progress_and_esc_gives_it_up():
    soundfile.write("long.wav", np.tile(np.sin(np.arange(8000) / 3), 1200), 8000)
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("o")
        await writer.answers("long.wav")
        await writer.sees("Listening to long.wav… ")
        await writer.press("escape")
        await writer.until(lambda: "Listening" not in writer.screen)
        await writer.press("l")
        await writer.until(lambda: document.load(Path("song.sideman")).song.locks)
        assert "Can't open" not in writer.screen


@pytest.mark.skipif(os.sep != "/", reason="Windows terminals only quote")
@pytest.mark.parametrize("dropped", [r"Jo\'s\ tune\ \(2\).mid", r"'Jo'\''s tune (2).mid'"])
def test_a_file_that_is_dropped_on_the_terminal_is_found(dropped):
    assert typed_path(dropped).name == "Jo's tune (2).mid"


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps the current folder from deletion")
async def test_a_song_can_be_rescued_when_the_current_folder_has_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    songs_folder().mkdir()
    (stick := tmp_path / "stick").mkdir()
    monkeypatch.chdir(stick)
    async with studio(saved_song()) as writer:
        await writer.sees("saved in song.sideman")
        shutil.rmtree(stick)
        await writer.press("l", "o", "escape")
        await writer.sees("NOT SAVED")
        await writer.press("S", "enter")
        await writer.sees("saved in song.sideman")
    assert document.load(tmp_path / "song.sideman").song.locks == {0, 16}


async def test_a_remembered_song_that_is_out_of_reach_gives_way_to_the_example():
    Memory(welcomed=True, song="x" * 5000).save()
    async with studio() as writer:
        await writer.sees("Porch Light")


async def test_saving_as_another_song_keeps_that_one_as_a_step_to_undo():
    other = replace(material.song(1), title="Other")
    saved_song("other.sideman", other)
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("S")
        await writer.answers("other")
        await writer.press("down", "enter")
        await writer.is_told("u brings back the song that other.sideman held")
        await writer.hears("a")
        await writer.press("u", "u")
    assert document.load(Path("other.sideman")).song == other


async def test_free_playing_can_be_heard_again_and_never_exported_over():
    notes = material.verse().tracks[0].notes
    loose = tuple(Note(1.37 * a + 0.4, 1.37 * b + 0.4, *rest) for a, b, *rest in notes)
    Path("free.mid").write_bytes(midi_bytes(Piece((Track("", loose),))))
    async with studio("free.mid") as writer:
        await writer.is_told("If its beat or key is misheard, press M")
        before = writer.song
        await writer.press("M", "enter")
        await writer.answers("waltz")
        await writer.sees("is not a metre")
        await writer.answers("5/4")
        await writer.sees("free · 5/4")
        await writer.press("u")
        assert writer.song == before
    async with studio("free.sideman") as writer:
        await writer.sees("bar 1 of")
        await writer.press("e", "enter")
        await writer.answers("free.mid")
        await writer.sees("The song was made from free.mid")


async def test_a_pasted_chart_is_a_new_song_and_a_dropped_file_is_opened():
    saved_song("my other.sideman", replace(material.song(1), title="Other"))
    async with studio(saved_song()) as writer:
        await writer.sees("bar 1 of 32")
        for text, cause in (("la la la", "Can't open what was pasted"), ("x.mid", "no such file")):
            writer.app.post_message(Paste(text))
            await writer.is_told(cause)
        writer.app.post_message(Paste("[Verse]\rC      G/B\rsome words\r" + "Am F\r" * 60))
        await writer.sees("Pasted chart", "G/B", "saved in pasted.sideman")
        writer.app.post_message(Paste("'my other.sideman' "))
        await writer.sees("Other", "bar 1 of 16")
