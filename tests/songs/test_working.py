"""What the studio asks of a song: hearing some bars, alternatives, and saving as it goes."""

from dataclasses import replace

import pytest

from scripts.tui import material
from sideman.songs import document, edits
from sideman.songs.audition import audition
from sideman.songs.autosave import SongFile
from sideman.songs.history import History
from sideman.songs.offers import offers
from sideman.songs.suggesting import refit


def test_a_loop_repeats_its_bars_with_no_gap():
    heard = audition(material.song(20), range(200, 204), at_least_s=20)
    melody, _, bass, *_ = heard.piece.tracks
    assert heard.turns == 3
    assert [note.pitch for note in melody.notes if note.start in (0, 16, 32)] == [76] * 3
    assert [note.pitch % 12 for note in bass.notes if note.start in (0, 16, 32)] == [0] * 3
    assert heard.place(17 * 0.6) == pytest.approx(801)
    assert heard.place(49 * 0.6) is None


@pytest.mark.parametrize("bars", [1, 4])
def test_alternatives_differ_and_change_only_their_place_and_its_repeat(bars):
    song = material.song()
    first, *others = offers(song, 4, 4 + 4 * bars, seed=1)
    assert first.song is song
    assert len({offer.song.chords for offer in others} - {song.chords}) == len(others) > 0
    for offer in others:
        assert {bar % 16 for bar in edits.changed_bars(song, offer.song)} <= {*range(1, 1 + bars)}


def test_another_colour_leaves_locked_bars_alone():
    song = edits.lock(material.song(), range(4))
    changed = edits.changed_bars(song, refit(replace(song, colour=0), range(32)))
    assert changed
    assert not song.locks.intersection(changed)


def test_saving_never_replaces_what_someone_else_wrote(tmp_path):
    path, ours = tmp_path / "song.sideman", History(material.song())
    file = SongFile(path)
    assert file.save(ours) == file.save(ours) == path
    document.save(History(replace(ours.song, title="Theirs")), path)
    assert file.save(ours) == file.save(ours) == tmp_path / "song-2.sideman"
    assert document.load(path).song.title == "Theirs"
