import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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


def two_hands(beats, bpm, lead_s):
    """A tune in even quarters, which says nothing of the metre, over a bass note and chords."""
    dice, notes = np.random.default_rng(0), []
    for beat in range(16 * beats):
        root = (48, 43, 45, 41)[beat // beats % 4]
        left = [root - 12] if beat % beats == 0 else [root + 7, root + 12]
        for pitch in (*left, int(dice.choice([72, 74, 76, 77, 79]))):
            at = 2 * (lead_s + (beat * 60 / bpm) * (1 + beat / 900) + dice.uniform(0, 0.04))
            notes.append(Note(at, at + 100 / bpm, pitch))
    return Piece((Track("", tuple(sorted(notes))),))


@pytest.mark.parametrize("lead_s", [0, 1.3])
@pytest.mark.parametrize(("beats", "bpm"), [(3, 107), (3, 149), (4, 107)])
def test_the_left_hand_gives_the_metre_and_the_bar_lines(beats, bpm, lead_s):
    # Four even notes are as good as two beats of eighths, so that tempo must be told.
    found = on_the_beat(two_hands(beats, bpm, lead_s), 0, bpm=bpm if beats == 4 else None)
    assert found.meters.main(found.end) == Meter(beats, 4)
    basses = [note.start / beats for note in found.pitched_notes if note.pitch < 40]
    assert basses == pytest.approx(range(bool(lead_s), bool(lead_s) + 16), abs=0.05)


@pytest.mark.parametrize("pickup", [0, 0.5, 1, 3])
@pytest.mark.parametrize(
    "piece", [piece_of(starts_of(MARCH, 2)), freely(starts_of(MARCH), 97), two_hands(4, 107, 1)]
)
def test_a_given_pickup_places_the_first_bar_line(piece, pickup):
    found = on_the_beat(piece, 0, pickup=pickup)
    line = found.pitched_notes[0].start + pickup
    assert min(abs(bar.start - line) for bar in found.meters.bars(found.end)) < 0.1
    before, after = (Performance.of(each).onset_s for each in (piece, found))
    assert np.diff(after) == pytest.approx(np.diff(before), abs=1e-4)


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 3), st.integers(21, 108)), min_size=1))
def test_any_playing_gets_a_grid_and_keeps_its_notes(steps):
    starts = np.cumsum([gap * (gap > 1) for gap, *_ in steps]).tolist()
    notes = sorted(Note(a, a + held, p) for a, (_, held, p) in zip(starts, steps, strict=True))
    (track,) = on_the_beat(Piece((Track("", tuple(notes)),)), 0, free=True).tracks
    assert [note.pitch for note in track.notes] == [note.pitch for note in notes]
    assert all(0 <= note.start <= note.end < 1e4 for note in track.notes)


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
