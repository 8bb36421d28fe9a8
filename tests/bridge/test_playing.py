from dataclasses import replace
from itertools import groupby
from statistics import fmean

import pytest

from sideman.bridge import events as ev
from sideman.bridge.advisor import Advisor
from sideman.bridge.left_hand import recognise
from sideman.bridge.offline import follow
from sideman.music.chords import Chord, label
from sideman.music.melody import Melody
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from tests.bridge.stage import BASS, DRUMS, KEYS, START, STOP, TUNE, Stage, chart_of
from tests.models.style import playing

G_MAJOR = {7, 9, 11, 0, 2, 4, 6}


def melody_of(pitches, **fields):
    return Melody(tuple(Note(at, at + 0.9, pitch) for at, pitch in enumerate(pitches)), **fields)


def test_the_band_finds_the_key_of_a_melody_and_changes_chord_with_it():
    stage = Stage()
    stage.play(TUNE * 2)
    tones = [note.pitch % 12 in G_MAJOR for note in stage.onsets(KEYS, BASS, since=4)]
    assert fmean(tones) > 0.9
    assert 3 <= len(stage.of(ev.ChordChanged)) <= 16
    assert stage.state["key"] in ("G major", "E minor", "D major")


def test_the_band_keeps_going_through_a_rest():
    stage = Stage()
    stage.play(TUNE)
    stage.wait(16)
    assert all(stage.onsets(BASS, since=at_s, until=at_s + 2) for at_s in range(8, 24, 2))


def test_clients_are_told_of_a_chord_before_it_sounds():
    stage, shown = Stage(), []
    for pitch in TUNE:
        stage.press(pitch)
        stage.wait(0.45)
        shown.append((stage.state["next_chord"] or {}).get("label"))
        stage.lift(pitch)
        stage.wait(0.05)
    changes = stage.of(ev.ChordChanged)
    assert changes
    assert all(shown[round(change.position) - 1] for change in changes)


def test_a_late_answer_is_dropped_and_the_band_keeps_its_chord():
    stage = Stage(models=False)
    stage.press(60)
    stage.wait(0.45)
    stage.handle(ev.Predicted(stage.of(ev.Predict)[-1].generation, Chord(0), None))
    stage.wait(0.5)
    late = stage.of(ev.Predict)[-1]
    stage.wait(0.05)
    stage.handle(ev.Predicted(late.generation, Chord(6), None))
    stage.wait(4)
    assert [change.chord for change in stage.of(ev.ChordChanged)] == [Chord(0)]
    assert stage.onsets(BASS, since=4)


def test_a_file_gets_the_chords_that_playing_it_live_would():
    stage = Stage()
    stage.play(TUNE * 2)
    live = [
        (change.position, change.chord)
        for change in stage.of(ev.ChordChanged)
        if change.position < 32
    ]
    _, chords = follow(melody_of(TUNE * 2))
    assert [(span.start, span.chord) for span in chords[1:]] == live


def test_live_chords_owe_nothing_to_later_notes():
    _, whole = follow(melody_of(TUNE * 2))
    _, cut = follow(melody_of((*TUNE, 61, 63, 66, 68)))
    assert [span[::2] for span in whole if span.start <= 16] == [
        span[::2] for span in cut if span.start <= 16
    ]


def test_live_chords_follow_a_files_changes_of_metre_and_tempo():
    meters = MeterMap(((0.0, Meter(1, 4)), (1.0, Meter(6, 8)), (13.0, Meter())))
    melody = melody_of(TUNE * 2, meters=meters, tempo=TempoMap(((0.0, 80.0), (9.0, 170.0))))
    _, chords = follow(melody)
    assert {span.start for span in chords} <= {pulse for bar in melody.bars for pulse in bar.pulses}
    assert (chords[0].start, chords[-1].end) == (0, melody.end)
    assert len(chords) > 3


@pytest.mark.parametrize(
    ("pitches", "name"),
    [
        ((48, 52, 55), "C:maj"),
        ((52, 55, 60), "C:maj/3"),
        ((40, 45, 48), "A:min/5"),
        ((43, 47, 53), "G:7"),
        ((45, 48, 52, 55), "A:min7"),
        ((48, 52, 55, 57), "C:maj6"),
        ((47, 50, 53, 57), "B:hdim7"),
        ((50, 55, 57), "D:sus4"),
        ((36, 48), "C:maj"),
        ((45, 48), "A:min"),
        ((48, 49, 50), "N"),
    ],
)
def test_left_hand_chords_are_named(pitches, name):
    assert label(recognise(pitches)) == name


def test_a_left_hand_chord_is_answered_at_once_even_between_beats():
    stage = Stage(models=False, mode="left-hand")
    stage.press(48, 52, 55, 73)
    stage.wait(1.15)
    stage.lift(48, 52, 55)
    stage.press(41, 45, 48)
    stage.wait(0.02)
    assert stage.onsets(BASS, since=1.15)[0].pitch % 12 == 5
    assert {pitch % 12 for channel, pitch in stage.left_on("band") if channel != DRUMS} <= {5, 9, 0}


def test_a_rolled_chord_is_one_chord():
    stage = Stage(models=False, mode="left-hand")
    for pitch in (40, 43, 48):
        stage.press(pitch)
        stage.wait(0.09)
    assert [label(change.chord) for change in stage.of(ev.ChordChanged)] == ["C:maj/3"]


def test_a_legato_change_ends_on_the_new_chord_and_lifting_keeps_it():
    stage = Stage(models=False, mode="left-hand")
    stage.press(48, 52, 55)
    stage.wait(1)
    stage.press(50, 53, 57)
    stage.wait(0.06)
    stage.lift(48, 52, 55)
    stage.wait(0.5)
    for pitch in (50, 53, 57):
        stage.lift(pitch)
        stage.wait(0.2)
    assert [label(change.chord) for change in stage.of(ev.ChordChanged)] == ["C:maj", "D:min"]


def test_a_key_that_is_kept_down_belongs_to_the_next_chord():
    stage = Stage(models=False, mode="left-hand")
    stage.press(48, 52, 55)
    stage.wait(1.2)
    stage.press(53, 57)
    for pitch in (52, 55):
        stage.wait(0.02)
        stage.lift(pitch)
    stage.wait(0.02)
    assert [label(change.chord) for change in stage.of(ev.ChordChanged)] == ["C:maj", "F:maj/5"]


def test_with_the_daw_stopped_a_left_hand_chord_sounds_while_it_is_held():
    stage = Stage(models=False, mode="left-hand")
    stage.hear(STOP)
    stage.wait(1)
    stage.press(45, 48, 52)
    stage.wait(3)
    assert {pitch % 12 for _, pitch in stage.left_on("band")} == {9, 0, 4}
    stage.lift(45, 48, 52)
    assert not stage.left_on("band")


def test_a_chart_is_played_in_order_with_its_rests_and_repeats():
    stage = Stage(models=False, mode="chart", count_in=0)
    stage.handle(
        ev.Load(
            chart_of(
                "C:maj", "N", "G:7", sections=(Section(0, 8, "verse"), Section(8, 12, "chorus"))
            )
        )
    )
    assert stage.state["next_chord"]["symbol"] == "C"
    stage.act("start")
    stage.wait(4.5)
    assert (stage.state["section"], stage.state["next_chord"]["symbol"]) == ("chorus", "C")
    stage.wait(2)
    assert not stage.onsets(KEYS, BASS, since=2, until=3.7)
    assert [stage.onsets(BASS, since=at_s)[0].pitch % 12 for at_s in (0, 4, 6)] == [0, 7, 0]
    assert stage.state["bar"] == 1


def test_chart_chords_between_beats_are_shown_when_they_fall():
    stage = Stage(models=False, mode="chart", count_in=0)
    stage.handle(ev.Load(chart_of("C:maj", "F:maj", "G:maj", beats=4 / 3)))
    stage.act("start")
    stage.wait(1.9)
    assert [change.position for change in stage.of(ev.ChordChanged)] == pytest.approx(
        [0, 4 / 3, 8 / 3]
    )


def test_mode_off_passes_the_player_through_and_adds_nothing():
    stage = Stage(mode="off")
    stage.hear(START)
    stage.roll(8, TUNE)
    assert (len(stage.sent["thru"]), stage.sent["band"]) == (16, [])


def vamp(**settings):
    stage = Stage(models=False, mode="left-hand", **{"groove": "pop", **settings})
    stage.press(48, 52, 55)
    stage.wait(0.012)
    return stage


def bar_of(stage, number, *channels):
    return [note[1:] for note in stage.onsets(*channels, since=2 * number, until=2 * number + 2)]


def test_a_chorus_is_led_into_with_a_fill_and_begins_at_the_bar_line():
    plain, called = vamp(), vamp()
    for stage in (plain, called):
        stage.wait(2.2)
    called.act("chorus")
    assert (called.state["section"], called.state["next_section"]) == (None, "chorus")
    for stage in (plain, called):
        stage.wait(6)
    assert bar_of(called, 0) == bar_of(plain, 0)
    assert bar_of(called, 1, DRUMS) != bar_of(plain, 1, DRUMS)
    assert len(bar_of(called, 3)) > len(bar_of(plain, 3))
    assert called.state["section"] == "chorus"


def test_programs_that_are_switched_on_are_sent_at_the_next_bar_line():
    stage = vamp()
    stage.effects.clear()
    stage.set(programs=True)
    stage.wait(6)
    assert len(stage.of(ev.Programs)) == 1


def test_a_fill_lasts_one_bar():
    plain, filled = vamp(), vamp()
    filled.act("fill")
    for stage in (plain, filled):
        stage.wait(6)
    assert bar_of(filled, 0, DRUMS) != bar_of(plain, 0, DRUMS)
    assert bar_of(filled, 2, DRUMS) == bar_of(plain, 2, DRUMS)


def test_a_muted_part_stops_at_once_and_the_others_go_on():
    stage = vamp()
    stage.act("mute-bass")
    assert BASS not in [channel for channel, _ in stage.left_on("band")]
    stage.wait(4)
    assert {note.channel for note in stage.onsets(since=0.1)} == {KEYS, DRUMS}
    stage.act("mute-bass")
    stage.wait(2)
    assert stage.onsets(BASS, since=4)


def test_with_dynamics_the_band_plays_harder_when_the_player_does():
    def loudness(velocity, dynamics):
        stage = vamp(dynamics=dynamics)
        stage.play(TUNE, velocity=velocity)
        return fmean(note.velocity for note in stage.onsets(since=4))

    assert loudness(120, True) > loudness(120, False) == loudness(40, False) > loudness(40, True)


def test_the_auto_groove_follows_the_style_at_the_next_bar_line():
    stage = vamp(groove="auto")
    before = stage.state["groove"]
    stage.handle(ev.Styled("jazz"))
    stage.wait(1.5)
    assert stage.state["groove"] == before
    stage.wait(0.6)
    assert "jazz" in stage.engine.conductor.band.groove.styles
    assert stage.state["groove"] != before


def test_playing_ragtime_turns_the_auto_groove_to_one_for_it_and_no_further():
    stage, advisor, heard = Stage(models=False), Advisor(), []
    rag = playing.play(playing.ragtime, length_s=40)
    strikes = [
        (at_s, stage.press, pitch) for at_s, pitch in zip(rag.onset_s, rag.pitch, strict=True)
    ]
    lifts = [
        (at_s - 0.01, stage.lift, pitch) for at_s, pitch in zip(rag.end_s, rag.pitch, strict=True)
    ]
    for at_s, move, pitch in sorted(strikes + lifts, key=lambda entry: entry[0]):
        stage.wait(at_s - stage.now)
        stage.effects.clear()
        move(pitch)
        for question in stage.of(ev.TagStyle):
            stage.handle(advisor.answer(question))
        heard.append(stage.engine.conductor.band.groove)
    assert stage.state["style"] == "ragtime"
    assert ["ragtime" in groove.styles for groove, _ in groupby(heard)] == [False, True]


def test_a_charts_style_chooses_the_auto_groove():
    stage = Stage(models=False, mode="chart", count_in=0)
    stage.handle(ev.Load(replace(chart_of("C:maj"), style="jazz")))
    stage.act("start")
    assert "jazz" in stage.engine.conductor.band.groove.styles


SONG = chart_of("C:maj", "F:maj", "G:maj", sections=(Section(0, 12, "intro"),))
FRESH_STARTS = {
    "stop": lambda stage: (stage.act("stop"), stage.act("start")),
    "panic": lambda stage: (stage.act("panic"), stage.act("start")),
    "load": lambda stage: stage.handle(ev.Load(SONG)),
    "mode": lambda stage: (stage.set(mode="melody"), stage.set(mode="chart")),
    "DAW": lambda stage: (stage.hear(STOP), stage.wait(1), stage.hear(START), stage.roll(0.1)),
}


@pytest.mark.parametrize("since_call_s", [0.5, 2.5])
@pytest.mark.parametrize("way", FRESH_STARTS)
def test_a_fresh_start_has_the_songs_own_sections_whatever_was_called(way, since_call_s):
    stage = Stage(models=False, mode="chart", count_in=0)
    stage.handle(ev.Load(SONG))
    stage.act("start")
    stage.act("chorus")
    stage.wait(since_call_s)
    assert "chorus" in (stage.state["section"], stage.state["next_section"])
    FRESH_STARTS[way](stage)
    assert (stage.state["section"], stage.state["next_section"]) == ("intro", None)
