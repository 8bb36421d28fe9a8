from dataclasses import replace

import numpy as np
import pytest

from sideman.errors import SidemanError
from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.songs import edits, rehearing
from sideman.songs.drafting import Brief, draft
from sideman.songs.example import example_piece
from sideman.songs.song import NO_MELODY


def gaps_s(song):
    return np.diff(song.tempo.seconds_at([note.start for note in song.played.notes]))


def test_misheard_free_playing_is_put_right_step_by_step_and_keeps_its_timing(song):
    loose = [Note(1.37 * a + 0.4, 1.37 * b + 0.4, *rest) for a, b, *rest in song.played.notes]
    brief = Brief(meter=Meter(3, 4), bpm=150, free=True)
    wrong = replace(draft(Piece((Track("", tuple(loose)),)), "Idea", brief).song, drums=False)
    right = rehearing.near_tempo(rehearing.in_meter(wrong, Meter(4, 4)), 88)
    right = rehearing.with_pickup(right, 3.5)
    assert (right.meter, right.drums, right.title) == (Meter(4, 4), False, "Idea")
    assert [note.start % 4 for note in right.played.notes] == pytest.approx(
        [note.start % 4 for note in song.played.notes], abs=0.01
    )
    assert gaps_s(right) == pytest.approx(gaps_s(wrong), abs=0.002)


@pytest.mark.parametrize("markers", [(), (Marker(0, "Verse"), Marker(48, "Bridge"))])
def test_a_song_heard_again_is_what_the_command_would_have_written(markers):
    piece = replace(example_piece(), markers=markers)
    wrong, right = (
        draft(piece, "Idea", brief).song for brief in (Brief(), Brief(meter=Meter(2, 4)))
    )
    assert rehearing.in_meter(wrong, Meter(2, 4)) == right


def test_another_key_keeps_the_notes_the_form_and_the_locked_bars(song):
    song = edits.lock(song, range(4))
    heard = rehearing.in_key(song, Key.parse("Em"))
    assert (str(heard.key), heard.played, heard.sections) == ("E minor", song.played, song.sections)
    changed = edits.changed_bars(song, heard)
    assert changed
    assert song.locks.isdisjoint(changed)


def test_a_chart_can_be_given_another_key_but_no_other_bars(song):
    chart = replace(song, played=NO_MELODY)
    assert str(rehearing.in_key(chart, Key.parse("Em")).key) == "E minor"
    with pytest.raises(SidemanError, match="no melody"):
        rehearing.in_meter(chart, Meter(3, 4))
