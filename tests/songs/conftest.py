import pytest

from sideman.songs.example import example_song


@pytest.fixture(scope="session")
def song():
    """Eight bars each of verse, chorus, verse and chorus, in G."""
    return example_song()
