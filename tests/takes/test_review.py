from dataclasses import replace

import numpy as np
import pytest

from sideman.music.keys import Key
from sideman.takes.advice import advise, changes
from sideman.takes.reference import Reference
from sideman.takes.review import review
from tests.takes.playing import fumbled, in_bars, one_after_another, play, shaken, study

STUDY = study()
NOTES = STUDY.pitched_notes
REFERENCE = Reference.of(STUDY)


def swung(beats):
    return 0.6 * (beats // 1 + np.interp(beats % 1, (0, 0.5, 1), (0, 2 / 3, 1)))


def hurried(first, last, ratio=1.25):
    return lambda beats: 0.6 * (beats - (1 - 1 / ratio) * (np.clip(beats, first, last) - first))


def said(take, reference=REFERENCE):
    return " ".join(advise(review(take, reference)))


@pytest.mark.parametrize(
    "seconds",
    [swung, lambda beats: 0.6 * beats + 0.15 * np.sin(beats / 3), lambda beats: 0.6 * beats + 0.2],
    ids=["swing", "rubato", "latency"],
)
@pytest.mark.parametrize("reference", [REFERENCE, None], ids=["guided", "blind"])
def test_swing_rubato_and_latency_are_not_errors(seconds, reference):
    plain, result = review(play(NOTES), reference), review(play(NOTES, seconds), reference)
    assert result.marks.rhythm > plain.marks.rhythm - 0.3
    assert result.marks.overall > plain.marks.overall - 0.3
    assert all(bar.onset_error_s < 0.04 for bar in result.bars)
    assert "Practise" not in " ".join(advise(result))


def test_the_timing_error_is_in_the_bar_that_was_uneven():
    late = next(note for note in in_bars(STUDY, 6, 6) if note.start == 22).start
    notes = [note._replace(start=late + 0.35) if note.start == late else note for note in NOTES]
    worst = max(review(play(notes), REFERENCE).bars, key=lambda bar: bar.timing_error_s)
    assert worst.number == 6
    assert worst.onset_error_s > 0.07


def test_the_velocity_error_forgives_a_louder_keyboard_but_not_a_louder_bar():
    take = play(NOTES)
    in_third = (take.onset_s > 1 + 0.6 * 7.9) & (take.onset_s < 1 + 0.6 * 11.9)
    bars = review(replace(take, velocity=100 + 20 * in_third), REFERENCE).bars
    assert [bar.velocity_error for bar in bars] == [0, 0, 20] + [0] * 13


def test_held_notes_allow_for_the_pedal():
    clipped, dragged = in_bars(STUDY, 3, 3)[0], in_bars(STUDY, 9, 9)[0]
    changed = {clipped: clipped._replace(end=8.3), dragged: dragged._replace(end=38)}
    take = play([changed.get(note, note) for note in NOTES])

    def held(take):
        notes = review(take, REFERENCE).comparison.notes()
        return [(note.reference_start, note.held) for note in notes if note.held]

    assert held(take) == [(8, "short"), (32, "long")]
    assert held(replace(take, pedal_s=np.array([[5.85, 7.2], [20.3, 24.0]]))) == []


def test_advice_names_the_bar_and_the_note():
    slip = next(note for note in in_bars(STUDY, 7, 7) if note.pitch >= 60)
    take = play([note._replace(pitch=note.pitch + 1) if note == slip else note for note in NOTES])
    names = (Key(0).note_name(pitch) for pitch in (slip.pitch + 1, slip.pitch))
    assert "Practise bar 7: 1 wrong note ({} for {}).".format(*names) in said(take)


def test_bars_are_numbered_as_the_score_prints_them():
    printed = Reference.of(replace(STUDY, bar_numbers=tuple(range(101, 117))))
    assert said(play(NOTES), printed).startswith("Bars 101–116, at about 100 bpm: every note right")


def test_a_hesitation_and_a_restart_are_stops():
    stretches = in_bars(STUDY, 1, 4), in_bars(STUDY, 5, 12), in_bars(STUDY, 10, 16)
    bars = review(play(one_after_another(*stretches)), REFERENCE).bars
    assert [bar.number for bar in bars if bar.stops] == [5, 12]


def test_rushing_and_dragging_are_found_with_the_music_and_without():
    assert "You rushed in bars 9–12: 2" in said(play(NOTES, hurried(32, 48)))
    assert "You dragged in bars 5–8: 2" in said(play(NOTES, hurried(16, 32, 0.8)))
    long = study(bars=32).pitched_notes
    assert "You rushed most from 0:39 to 0:47" in said(play(long, hurried(64, 88, 1.18)), None)
    assert "You " not in said(play(long), None)


def test_what_improved_is_said():
    before, after = review(shaken(fumbled(play(NOTES))), REFERENCE), review(play(NOTES), REFERENCE)
    (better,) = changes(before, after)
    assert better.startswith("Better: overall")
    assert "wrong notes" in better
    assert changes(after, before)[0].startswith("Worse")
    assert changes(after, after) == ["Much the same."]
    other = review(play(study(1).pitched_notes), REFERENCE)
    assert changes(after, other)[0].startswith("They can't be compared")


def test_a_short_take_has_its_notes_checked_but_no_mark():
    result = review(play(in_bars(STUDY, 1, 1)), REFERENCE)
    assert (result.marks, result.unmarked, result.comparison.accuracy) == (None, "too short", 1)


def test_notes_are_named_for_the_key():
    assert [Key(3, minor=True).note_name(pitch) for pitch in (60, 70, 71)] == ["C4", "B♭4", "C♭5"]
