from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sideman.models.chords.harmony import Taste, harmonize, rank_chords
from sideman.models.chords.live import Listener
from sideman.models.chords.voicing import voice
from sideman.music.chords import QUALITIES, Chord, ChordSpan, parse_label
from sideman.music.keys import Key
from sideman.music.melody import Melody
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.sections import Section

# A bar to a string, an eighth to a character: a degree of C major, "-" to hold, "." to rest.
VERSE = "3-321-1. 2-217-.. 1-176-61 6---.... 3-321-1. 2-345-4. 3-2-1-2- 2---...."
CHORUS = "8---a-8- 9---5--- 8-8-b-a- 8---6--- 8---a-8- 9---c--- b-a-9-9- 8-------"
PITCHES = dict(zip("671234589abc", (57, 59, 60, 62, 64, 65, 67, 72, 74, 76, 77, 79), strict=True))


def tune(*parts, shift=0, start=0.0):
    notes = []
    for index, sign in enumerate("".join(parts).replace(" ", "")):
        at = start + index / 2
        if sign == "-":
            notes[-1] = notes[-1]._replace(end=at + 0.5)
        elif sign != ".":
            notes.append(Note(at, at + 0.5, PITCHES[sign] + shift))
    return tuple(notes)


SONG = Melody(tune(VERSE, CHORUS, VERSE, CHORUS))


def chord_at(chart, at):
    return next(chord for start, end, chord in chart if start <= at < end)


def beats(chart, start, end):
    return [chord_at(chart, at) for at in range(start, end)]


def fit(chart, notes):
    return np.mean([note.pitch % 12 in chord_at(chart, note.start).pitch_classes for note in notes])


def test_the_chords_fit_the_tune_and_its_key():
    harmony = harmonize(SONG)
    assert harmony.key == Key(0)
    assert fit(harmony.chords, SONG.notes) > 0.65
    assert len({chord.root for *_, chord in harmony.chords}) >= 4


def test_verse_and_chorus_are_found_in_a_bare_melody():
    harmony = harmonize(SONG)
    assert [(s.start, s.name) for s in harmony.sections] == [
        (0, "verse"),
        (32, "chorus"),
        (64, "verse"),
        (96, "chorus"),
    ]
    assert harmony.repeats == (0, 1, 0, 1)


def test_a_pickup_comes_before_the_first_section():
    sections = harmonize(Melody(tune("......12", VERSE, CHORUS))).sections
    assert [(s.start, s.name) for s in sections] == [(0, "intro"), (4, "verse"), (36, "chorus")]


@pytest.mark.parametrize("bars", [1, 2, 3])
def test_a_count_in_is_no_part_of_the_verse(bars):
    sections = harmonize(Melody(tune(VERSE, CHORUS, start=4.0 * bars))).sections
    assert [section.name for section in sections] == ["intro", "verse", "chorus"]
    assert [section.start / 4 for section in sections] == [0, bars, bars + 8]


def test_a_held_last_note_is_no_section_of_its_own():
    sections = harmonize(Melody(tune(VERSE, CHORUS, "--------"))).sections
    assert [(s.start / 4, s.end / 4) for s in sections] == [(0, 8), (8, 17)]


def test_a_lone_idea_is_a_verse():
    assert {s.name for s in harmonize(Melody(tune(CHORUS[:8]))).sections} == {"verse"}


@pytest.mark.parametrize("seed", range(4))
def test_a_repeat_has_the_same_chords_and_the_song_ends_at_home(seed):
    harmony = harmonize(SONG, seed=seed, alternatives=2)
    for chart in (harmony.chords, *harmony.alternatives):
        assert beats(chart, 0, 56) == beats(chart, 64, 120)
        assert chart[-1].chord == Chord(0)


def test_a_last_chorus_a_tone_higher_takes_its_chords_with_it():
    lifted = Melody(tune(VERSE, CHORUS, VERSE) + tune(CHORUS, CHORUS, shift=2, start=96))
    harmony = harmonize(lifted)
    assert [key for _, key in harmony.keys] == [Key(0), Key(2)]
    assert fit(harmony.chords, [note for note in lifted.notes if note.start >= 96]) > 0.65
    assert harmony.chords[-1].chord == Chord(2)


def test_a_minor_tune_ends_on_its_minor_tonic():
    minor = Melody(tune("6-1-3--- 2-1-7--- 6-1-3-4- 3------- 4-3-2-1- 3-1-6--- 7-1-7-7- 6-------"))
    harmony = harmonize(minor)
    assert harmony.key == Key(9, minor=True)
    assert harmony.chords[-1].chord == Chord(9, QUALITIES["min"])


def test_a_named_key_is_kept():
    harmony = harmonize(SONG, key=Key(9, minor=True))
    assert harmony.key == Key(9, minor=True)
    assert harmony.chords != harmonize(SONG).chords


def test_alternatives_differ_and_each_fits():
    harmony = harmonize(SONG, alternatives=3)
    charts = [harmony.chords, *harmony.alternatives]
    for one, other in combinations(charts, 2):
        roots = [[chord.root for chord in beats(chart, 0, 128)] for chart in (one, other)]
        assert np.not_equal(*roots).mean() > 0.15
    assert min(fit(chart, SONG.notes) for chart in charts) > 0.55


def test_a_seed_always_gives_its_own_answer():
    charts = [harmonize(SONG, seed=seed).chords for seed in (0, 1, 2, 1)]
    assert charts[1] == charts[3]
    assert len(set(charts)) == 3


def test_a_fixed_chord_stays_and_changes_its_neighbours():
    fixed = [ChordSpan(0, 4, parse_label("A:min9")), ChordSpan(4, 7.5, parse_label("E:7/3"))]
    chart = harmonize(SONG, fixed=fixed).chords
    assert chart[:2] == tuple(fixed)
    assert chord_at(chart, 8).root == 9
    assert chord_at(chart, 64) == fixed[0].chord


def test_a_repeat_can_be_rewritten_while_its_model_stays_fixed():
    old = harmonize(SONG).chords
    spans = [ChordSpan(at, at + 1, chord_at(old, at)) for at in range(128)]
    fixed = spans[:64] + spans[80:]
    copied = harmonize(SONG, fixed=fixed, seed=1).chords
    assert beats(copied, 0, 128) == beats(old, 0, 128)
    new = harmonize(SONG, fixed=fixed, avoid=spans[64:80], seed=1).chords
    assert np.not_equal(beats(new, 64, 80), beats(old, 64, 80)).mean() >= 0.25
    assert beats(new, 0, 64) == beats(old, 0, 64)


def test_ranked_chords_hold_the_tunes_note():
    ranked = rank_chords(SONG, harmonize(SONG).chords, 28, 32)
    assert sum(odds for _, odds in ranked) == pytest.approx(1, abs=1e-3)
    assert all(2 in chord.pitch_classes for chord, _ in ranked[:2])


def test_colour_runs_from_triads_to_rich():
    charts = [harmonize(SONG, taste=Taste(colour=colour)).chords for colour in (0, 0.5, 1)]
    plain, usual, rich = (np.mean([len(c.pitch_classes) for *_, c in chart]) for chart in charts)
    assert plain == 3
    assert plain <= usual < rich
    assert rich > 3.6


def test_pace_runs_from_slow_to_busy():
    slow, usual, busy = (len(harmonize(SONG, taste=Taste(pace=p)).chords) for p in (0, 0.5, 1))
    assert 1.2 * slow < usual < busy / 1.2


def test_voicings_lie_under_the_tune_and_move_little():
    high = Melody(tune(VERSE, CHORUS, shift=12))
    voicings = voice(harmonize(high).chords, high.notes)
    for voicing in voicings:
        over = [n.pitch for n in high.notes if n.start < voicing.end and n.end > voicing.start]
        assert voicing.bass < voicing.keys[0] < voicing.keys[-1] < min(over, default=128)
    assert np.mean([abs(a.keys[-1] - b.keys[-1]) for a, b in pairwise(voicings)]) < 3


@st.composite
def melodies(draw):
    steps = st.tuples(st.sampled_from((0, 0, 1 / 3, 5)), st.sampled_from((0.1, 0.5, 1, 3)))
    notes, at = [], 0
    for rest, length in draw(st.lists(steps, min_size=1, max_size=60)):
        notes.append(Note(at + rest, at := at + rest + length, draw(st.integers(55, 80))))
    meter = st.builds(Meter, st.integers(1, 13), st.sampled_from((2, 4, 8, 16)))
    meters = MeterMap.from_events([(0, draw(meter)), (draw(st.integers(1, 9)), draw(meter))])
    sections = draw(st.sampled_from([(), (Section(0, 2.5, "verse"), Section(2.5, 9, "chorus"))]))
    return Melody(tuple(notes), meters=meters, sections=sections)


@given(melodies(), st.integers(-11, 11))
def test_any_melody_is_covered_and_transposes_with_its_chords(melody, shift):
    moved = replace(melody, notes=tuple(n._replace(pitch=n.pitch + shift) for n in melody.notes))
    one, other = harmonize(melody, alternatives=1), harmonize(moved, alternatives=1)
    assert (one.chords[0].start, one.chords[-1].end) == (0, melody.end)
    assert all(a.end == b.start for a, b in pairwise(one.chords))
    assert (other.key, other.sections) == (one.key.transposed(shift), one.sections)
    for ours, theirs in ((one.chords, other.chords), (*one.alternatives, *other.alternatives)):
        assert [(a, b, chord.transposed(shift)) for a, b, chord in ours] == list(theirs)


def listen(melody, ask_twice=False):
    listener, chart, playing = Listener(), [], None
    for bar in melody.bars:
        for start in bar.pulses:
            if ask_twice:
                early = [note for note in melody.notes if note.start < start - 0.6]
                listener.predict(early, bar, start, 100, playing)
            playing, key = listener.predict(melody.notes, bar, start, 100, playing)
            chart.append(ChordSpan(start, start + 1, playing))
    return chart, key


def test_live_chords_depend_only_on_what_was_played():
    whole, key = listen(SONG)
    assert key == Key(0)
    assert whole[0].chord is None
    assert (
        listen(Melody(tune(VERSE, CHORUS, shift=0) + tune(VERSE, shift=1, start=64)))[0][:65]
        == whole[:65]
    )


def test_asking_early_does_not_change_the_final_answer():
    assert listen(SONG, ask_twice=True) == listen(SONG)


def test_live_the_second_time_through_fits_better():
    chart, _ = listen(SONG)
    first, second = ([n for n in SONG.notes if at + 4 <= n.start < at + 64] for at in (0, 64))
    assert fit(chart, second) > fit(chart, first)
