import os

import pytest

from sideman.errors import SidemanError
from sideman.storage import write_atomically


@pytest.mark.skipif(os.name == "nt", reason="links and modes are Unix's")
def test_saving_through_a_link_changes_the_song_and_keeps_it_private(tmp_path):
    song, link = tmp_path / "song", tmp_path / "link"
    song.touch(0o600)
    link.symlink_to(song)
    write_atomically(link, b"new")
    assert (link.is_symlink(), song.read_bytes()) == (True, b"new")
    assert song.stat().st_mode & 0o777 == 0o600


def test_a_failed_save_names_the_file_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "song").mkdir()
    with pytest.raises(SidemanError, match=r"can't write .*song"):
        write_atomically(tmp_path / "song", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["song"]
