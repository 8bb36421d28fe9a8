from collections import defaultdict
from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sideman.music.chords import QUALITIES, Chord, parse_label
from sideman.music.meter import Bar, Meter, MeterMap
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.music.voicing import Voicing, bass_pitch, choose_keys
from sideman.presets.arranger import arrange, play_bar
from sideman.presets.cues import Band, Cue
from sideman.presets.groove import DRUMS
from sideman.presets.grooves import choose_groove, read_groove

NAMES = [
    *("alberti", "ballad", "bossa", "funk", "hymn", "jazz-waltz", "jig", "lounge", "lullaby"),
    *("pad", "pop", "pulse", "reggae", "rock", "shuffle", "six-eight", "stride", "swing"),
    *("two-beat", "waltz"),
]
TURNAROUND = ["C", "A:min", "F", "G"]

meters = st.builds(Meter, st.integers(1, 13), st.sampled_from([2, 4, 8, 16]))
chords = st.builds(
    Chord,
    st.integers(0, 11),
    st.sampled_from(list(QUALITIES.values())),
    st.sampled_from([0, 0, 0, 4, 7, 10]),
)
lengths = st.sampled_from([0.25, 0.5, 2 / 3, 1, 1.5, 1.93, 2, 3, 4, 8])


def voiced(start, end, chord):
    return Voicing(start, end, chord, bass_pitch(chord), choose_keys(chord))


def song(name, labels=TURNAROUND * 2, sections=(), meter=None, **options):
    groove = read_groove(name)
    meter = meter or groove.meters[0]
    bars = MeterMap.constant(meter).bars(len(labels) * meter.length)
    voicings = [
        voiced(bar.start, bar.end, parse_label(text))
        for bar, text in zip(bars, labels, strict=True)
        if text != "N"
    ]
    return arrange(voicings, bars, sections, TempoMap(), groove, **options)


def between(track, start, end):
    return [note for note in track.notes if start <= note.start < end]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(
    meter=meters,
    pickup=st.booleans(),
    chart=st.lists(st.tuples(lengths, st.none() | chords | chords), min_size=1, max_size=8),
    intensity=st.floats(0, 1),
    bpm=st.integers(30, 300),
    seed=st.integers(0, 99),
)
def test_any_chart_in_any_metre_is_playable(name, meter, pickup, chart, intensity, bpm, seed):
    voicings, at = [], 0.0
    for length, chord in chart:
        voicings += [voiced(at, at + length, chord)] if chord else []
        at += length
    bars = MeterMap(((0.0, Meter(1, 8)), (0.5, meter)) if pickup else ((0.0, meter),)).bars(at)
    turn = bars[len(bars) // 2].start
    sections = [Section(0, turn, "verse"), Section(turn, at, "chorus")]
    tempo, groove = TempoMap.constant(bpm), read_groove(name)
    tracks = arrange(voicings, bars, sections, tempo, groove, intensity=intensity, seed=seed)
    keys, bass = tracks[:2]

    for track in tracks:
        by_pitch = defaultdict(list)
        for note in track.notes:
            assert 0 <= note.start < note.end <= bars[-1].end + 1e-6
            assert 1 <= note.velocity <= 127
            by_pitch[note.pitch].append(note)
        assert all(a.end <= b.start for notes in by_pitch.values() for a, b in pairwise(notes))
    assert all(33 <= note.pitch <= 79 for note in keys.notes)
    assert all(28 <= note.pitch <= 56 for note in bass.notes)
    assert all(a.end <= b.start for a, b in pairwise(bass.notes))
    for start, end, chord, *_ in voicings:
        assert [n.pitch % 12 for n in between(bass, start - 1e-6, start + 1e-6)] == [chord.bass]
        assert any(note.start < end and note.end > start for note in keys.notes)
    for note in keys.notes:
        under = next(v for v in voicings if v.start < note.end - 1e-6 <= v.end)
        assert note.pitch % 12 in under.chord.pitch_classes
        assert note.start >= under.start - 0.5 - 1e-6


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=10)
@given(
    meter=meters, first=chords, second=chords, seed=st.integers(0, 99), change=st.floats(0.1, 0.9)
)
def test_live_playing_is_on_time_and_follows_a_change_in_mid_bar(
    name, meter, first, second, seed, change
):
    band, bar = Band(read_groove(name), seed=seed), Bar(8, 8 + meter.length, meter)
    change = 8 + change * meter.length
    before = play_bar(band, Cue(bar), [voiced(8, bar.end, first)], 120)
    voicings = [voiced(8, change, first), voiced(change, bar.end, second)]
    after = play_bar(band, Cue(bar), voicings, 120)

    assert before[1].notes[0].start == 8
    assert between(after[1], change, bar.end)[0][::2] == (change, bass_pitch(second))
    assert after[2] == before[2]
    assert {n.pitch % 12 for n in between(after[0], change, bar.end)} <= second.pitch_classes
    for note in (note for track in before for note in track.notes):
        assert 8 <= note.start < note.end <= bar.end
        assert not any(0 < pulse - note.start < 0.04 for pulse in bar.pulses)


@pytest.mark.parametrize("bpm", [60, 85, 120, 170])
def test_the_default_grooves_keep_to_the_chord_and_mark_every_downbeat(bpm):
    name = choose_groove("auto", Meter(), bpm).name
    sections = [Section(0, 32, "verse"), Section(32, 64, "chorus")]
    keys, bass, _ = song(name, TURNAROUND * 4, sections)
    assert {note.pitch % 12 for note in keys.notes + bass.notes} <= {0, 2, 4, 5, 7, 9, 11}
    assert set(range(0, 64, 4)) <= {note.start for note in bass.notes}


def test_parts_have_their_own_channels_and_leave_the_first_to_the_melody():
    parts = [(track.name, track.channel) for track in song("pop")]
    assert parts == [("Chords", 1), ("Bass", 2), ("Drums", 9)]
    assert len(song("pop", drums=False)) == len(song("hymn")) == 2


@pytest.mark.parametrize("name", NAMES)
def test_every_groove_lifts_for_the_chorus_fills_into_it_and_ends(name):
    length = read_groove(name).meters[0].length
    turn = 4 * length
    marked = song(name, sections=[Section(0, turn, "verse"), Section(turn, 2 * turn, "chorus")])
    plain = song(name)

    def rhythm(tracks, bar):
        notes = [n for track in tracks for n in between(track, bar * length, (bar + 1) * length)]
        return [note[:3] for note in notes]

    assert rhythm(marked, 1) == rhythm(plain, 1)
    assert rhythm(marked, 3) != rhythm(plain, 3)
    assert rhythm(marked, 4) != rhythm(plain, 4)
    last_bass = marked[1].notes[-1]
    assert last_bass.pitch % 12 == 7 and last_bass.end - last_bass.start >= 1.5


@pytest.mark.parametrize("name", NAMES)
def test_more_intensity_is_louder_and_no_thinner(name):
    soft, usual, loud = (
        [note for track in song(name, intensity=level) for note in track.notes]
        for level in (0, 0.5, 1)
    )
    assert len(soft) <= len(usual) and len(soft) < len(loud)
    levels = [fmean(note.velocity for note in notes) for notes in (soft, usual, loud)]
    assert levels[0] + 5 < levels[1] < levels[2] - 5


def test_a_pushed_chord_comes_an_eighth_early_and_is_tied_over():
    keys = song("rock", TURNAROUND * 4, intensity=0.8)[0]
    pushed = [n for n in keys.notes if n.start % 4 == 3.5 and n.end > n.start + 0.6]
    assert pushed
    for note in pushed:
        chord = parse_label(TURNAROUND[round(note.start / 4) % 4])
        assert note.pitch % 12 in chord.pitch_classes


def test_the_walking_bass_arrives_by_a_semitone():
    bass = song("swing")[1]
    for line in range(4, 28, 4):
        approach, arrival = between(bass, line - 1.1, line + 0.1)
        assert abs(approach.pitch - arrival.pitch) == 1


def test_swung_eighths_come_late():
    ride = [n.start % 1 for n in song("swing")[2].notes if n.pitch == DRUMS["ride"]]
    assert all(at < 0.04 or 0.6 < at < 0.68 for at in ride) and max(ride) > 0.6


def test_a_straight_groove_in_six_eight_lands_on_its_eighths():
    hats = [n.start for n in song("pop", meter=Meter(6, 8))[2].notes if n.pitch == DRUMS["hat"]]
    assert [round(at, 1) for at in hats[:4]] == [0, 1, 1.5, 2.5]


def test_a_seed_always_plays_the_same_and_another_plays_differently():
    assert song("pop", seed=1) == song("pop", seed=1) != song("pop", seed=2)


def test_changing_one_chord_leaves_distant_bars_as_they_were():
    edited = ["C", "D:min", *TURNAROUND[2:], *TURNAROUND]
    for before, after in zip(song("swing"), song("swing", edited), strict=True):
        assert between(before, 12, 32) == between(after, 12, 32)


def test_only_the_drummer_plays_through_no_chord_and_not_before_the_first():
    keys, bass, drums = song("pop", ["N", "C", "N", "G", "C"])
    assert not between(keys, 8, 12) and not between(bass, 8, 12)
    assert between(drums, 8, 12) and not between(drums, 0, 4)


def test_the_drummer_waits_through_the_pickup():
    bars = MeterMap(((0.0, Meter(1, 4)), (1.0, Meter()))).bars(9)
    voicings = [voiced(0, 1, Chord(7)), voiced(1, 9, Chord(0))]
    drums = arrange(voicings, bars, (), TempoMap(), read_groove("rock"))[2]
    assert drums.notes[0].start == 1
