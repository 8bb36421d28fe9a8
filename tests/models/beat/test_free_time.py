import numpy as np
import pytest

from sideman.errors import SidemanError
from sideman.models.beat import on_the_beat
from sideman.music.meter import Meter
from sideman.music.notes import Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece

MARCH = [1.5, 0.5, 1, 1, 1, 1, 2, 1, 0.5, 0.5, 1, 1, 4] * 3
WALTZ = [2, 1, 1.5, 0.5, 1, 2, 1, 3] * 4


def starts_of(lengths, first=0):
    return first + np.cumsum([0, *lengths[:-1]])


def piece_of(starts):
    ends = [*starts[1:], starts[-1] + 2]
    return Piece((Track("", tuple(Note(a, b, 60) for a, b in zip(starts, ends, strict=True))),))


def freely(starts, bpm, lead_s=1.3):
    """In a file at 120 bpm, slowing down and with uneven fingers."""
    seconds = (starts - starts[0]) * 60 / bpm * (1 + starts / 1500)
    return piece_of(2 * (lead_s + seconds + np.random.default_rng(0).normal(0, 0.012, len(starts))))


@pytest.mark.parametrize(
    ("starts", "meter", "bpm"),
    [
        (starts_of(MARCH), Meter(4, 4), 97),
        (starts_of([1, *MARCH], first=3), Meter(4, 4), 108),
        (starts_of(([1] * 12 + [1.5, 0.5, 2]) * 2), Meter(4, 4), 104),
        (starts_of(WALTZ), Meter(3, 4), 131),
    ],
)
def test_free_playing_finds_its_bars_and_keeps_its_seconds(starts, meter, bpm):
    played = freely(starts, bpm)
    found = on_the_beat(played, 0)
    assert found.meters.main(found.end) == meter
    moved = np.array([note.start for note in found.tracks[0].notes]) - starts
    assert moved == pytest.approx(round(moved[0] / meter.length) * meter.length, abs=0.1)
    before, after = (Performance.of(piece).onset_s for piece in (played, found))
    assert np.diff(after) == pytest.approx(np.diff(before), abs=1e-4)


def test_a_given_tempo_and_metre_are_followed():
    found = on_the_beat(freely(starts_of([1.5, 1.5, 1, 1] * 8), 70), 0, bpm=140, meter=Meter(5, 4))
    assert found.meters.main(found.end) == Meter(5, 4)
    assert found.tempo.mean_bpm(10, found.end) == pytest.approx(140, rel=0.15)


@pytest.mark.parametrize("lengths", [MARCH, [2 / 3, 1 / 3] * 20, [0.6, 0.4] * 20, [0.25] * 50])
def test_playing_to_the_click_keeps_the_files_grid(lengths):
    starts = starts_of(lengths)
    piece = piece_of(starts + 0.05 + np.random.default_rng(0).normal(0, 0.02, len(starts)))
    assert on_the_beat(piece, 0) is piece


def test_too_long_a_tune_is_refused_before_its_beat_is_sought():
    with pytest.raises(SidemanError, match="4,000 bars"):
        on_the_beat(piece_of(np.arange(70_000) * 0.11), 0, free=True)
