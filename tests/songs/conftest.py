import pytest

from sideman.songs.drafting import Brief, draft
from sideman.songs.example import TITLE, example_piece


@pytest.fixture(scope="session")
def song():
    """Eight bars each of verse, chorus, verse and chorus, in G."""
    return draft(example_piece(), TITLE, Brief()).song
