from random import Random

import pytest

from sideman.bridge import events as ev
from sideman.music.chords import Chord
from tests.bridge.stage import (
    BASS,
    CLOCK,
    CONTINUE,
    DRUMS,
    KEYS,
    START,
    STOP,
    TUNE,
    Stage,
    chart_of,
    grooves,
    locate,
)

ROOTS = {"C": 0, "F": 5, "G": 7, "A": 9}
HIGH_CLICK = 76


def with_chart(**settings):
    stage = Stage(models=False, mode="chart", groove="pop", **settings)
    stage.handle(ev.Load(chart_of("C:maj", "F:maj", "G:maj", "A:min")))
    return stage


def misses_ms(stage, lines_s):
    """From each bar line to the nearest bass note."""
    onsets = [onset.at_s for onset in stage.onsets(BASS)]
    return [1000 * min(abs(onset - line) for onset in onsets) for line in lines_s]


def follow_ticks(ideal_s, lateness_s, **settings):
    stage = with_chart(**settings)
    stage.hear(START)
    for tick_s in ideal_s:
        stage.wait(max(0, tick_s + lateness_s(tick_s) - stage.now))
        stage.hear(CLOCK)
    return stage


def ticks_s(bpm_at, bars):
    times = [0.0]
    for tick in range(96 * bars - 1):
        times.append(times[-1] + 2.5 / bpm_at(tick / 96))
    return times


def test_the_band_is_steadier_than_a_jittery_clock():
    dice, ideal = Random(1), ticks_s(lambda _: 120, 24)
    stage = follow_ticks(ideal, lambda _: dice.uniform(-0.006, 0.006))
    misses = misses_ms(stage, ideal[96::96])
    assert max(misses) < 4
    assert sum(misses) / len(misses) < 1.5
    assert stage.state["tempo"] == pytest.approx(120, abs=2)


@pytest.mark.parametrize(
    "bpm_at",
    [
        lambda bar: 90 + 5 * bar,
        lambda bar: 160 - 6 * bar,
        lambda bar: 120 if bar < 4.5 else 80,
        lambda bar: 70 if bar < 4.5 else 180,
    ],
    ids=["speeding up", "slowing down", "suddenly slow", "suddenly fast"],
)
def test_downbeats_keep_up_with_the_tempo(bpm_at):
    ideal = ticks_s(bpm_at, 10)
    assert max(misses_ms(follow_ticks(ideal, lambda _: 0), ideal[96::96])) < 3


def test_ticks_that_are_held_up_and_come_in_a_bunch_do_not_move_the_band():
    ideal = ticks_s(lambda _: 120, 4)
    stage = follow_ticks(ideal, lambda at: 3.97 - at if 3.85 < at < 3.97 else 0)
    assert max(misses_ms(stage, ideal[96::96])) < 1


def test_a_latency_offset_puts_the_band_ahead_of_the_clock():
    ideal = ticks_s(lambda _: 120, 4)
    stage = follow_ticks(ideal, lambda _: 0, latency_ms=30)
    assert max(misses_ms(stage, [line - 0.03 for line in ideal[96::96]])) < 0.1


def test_clock_that_ticks_while_the_daw_is_stopped_starts_nothing():
    stage = with_chart()
    stage.hear(STOP)
    stage.roll(8, TUNE, bpm=90)
    assert not stage.onsets()
    assert (stage.state["tempo"], stage.state["tempo_source"]) == (90, "daw")


def test_clock_with_no_transport_gives_the_tempo_for_a_start_by_first_note():
    stage = with_chart()
    stage.roll(2, bpm=80)
    began = stage.now
    stage.roll(12, [60], bpm=80)
    assert max(misses_ms(stage, [began, began + 3, began + 6])) < 1


@pytest.mark.parametrize("messages", [[STOP, locate(8), CONTINUE], [locate(8)]])
def test_a_locate_goes_to_that_bar_of_the_chart(messages):
    stage = with_chart()
    stage.hear(START)
    stage.roll(1.3)
    stage.hear(*messages)
    assert not stage.left_on("band")
    located = stage.now
    stage.roll(1)
    assert stage.onsets(BASS, since=located)[0][::2] == (located, 36 + ROOTS["G"])
    assert stage.state["bar"] == 3


def test_continue_goes_on_from_where_the_daw_stopped():
    stage = with_chart()
    stage.hear(START)
    stage.roll(6.5)
    stage.hear(STOP)
    stage.roll(3)
    resumed = stage.now
    stage.hear(CONTINUE)
    stage.roll(2)
    assert stage.onsets(BASS, since=resumed)[0].pitch % 12 in (ROOTS["F"], ROOTS["C"])
    assert stage.onsets(BASS, since=resumed + 0.75)[0].pitch % 12 == ROOTS["G"]


def test_a_clock_that_breaks_off_leaves_no_note_on_and_is_picked_up_again():
    stage = with_chart()
    stage.hear(START)
    stage.roll(4.5)
    stage.wait(2)
    assert not stage.left_on("band")
    assert "broke off" in stage.of(ev.Notice)[0].text
    stage.roll(4)
    assert stage.state["bar"] == 3


@pytest.mark.parametrize("turn", [[locate(0)], [STOP, locate(0), CONTINUE], [STOP, START]])
def test_a_loop_is_harmonised_whole_from_its_second_pass(turn):
    stage = Stage()
    stage.hear(START)
    stage.roll(16, TUNE)
    stage.hear(*turn)
    second = stage.now
    stage.roll(16, TUNE)
    stage.hear(*turn)
    stage.roll(15.5, TUNE)
    (asked,) = stage.of(ev.HarmonizeLoop)
    assert [note.pitch for note in asked.notes] == list(TUNE)
    assert stage.state["loop"] == {"start": 0, "end": 16, "known": True}
    for voicing in stage.advisor.answer(asked).chart.voicings:
        for began in (second, second + 8):
            at_s = began + voicing.start / 2
            assert voicing.bass % 12 in [
                n.pitch % 12 for n in stage.onsets(BASS, since=at_s, until=at_s + 0.01)
            ]


def test_a_known_loop_turns_without_a_stumble_even_with_a_latency_offset():
    stage = with_chart(latency_ms=25)
    stage.hear(START)
    for _ in range(3):
        stage.roll(8)
        stage.hear(STOP, locate(0), CONTINUE)
    stage.roll(1)
    turn = stage.onsets(BASS, since=11.9, until=12.1)
    assert [(round(note.at_s, 3), note.pitch % 12) for note in turn] == [(11.975, ROOTS["C"])]
    drums = [note.pitch for note in stage.onsets(DRUMS, since=11.9, until=12.1)]
    assert len(drums) == len(set(drums)) > 0


def test_a_daw_that_announces_its_turn_early_gets_the_downbeat_on_time_and_once():
    stage = with_chart(latency_ms=10, click=True)
    stage.hear(START)
    for _ in range(3):
        stage.roll(8 - 1 / 24)
        stage.hear(CLOCK, STOP, locate(0), CONTINUE)
        stage.wait(0.5 / 24)
    stage.roll(0.25)
    turn = stage.onsets(since=11.9, until=12.1)
    assert {round(note.at_s, 2) for note in turn if note.channel != KEYS} == {11.99}
    assert len(turn) == len({note[1:3] for note in turn})
    assert HIGH_CLICK in [note.pitch for note in turn if note.channel == DRUMS]


@pytest.mark.parametrize("groove", [name for name, groove in grooves().items() if groove.push])
@pytest.mark.parametrize("top", [0, 4])
def test_no_chord_from_outside_a_loop_is_pushed_across_its_turn(groove, top):
    stage = with_chart(intensity=1)
    stage.set(groove=groove)
    stage.hear(locate(top), CONTINUE)
    for _ in range(3):
        stage.roll(4)
        stage.hear(locate(top))
    played = {note.pitch % 12 for note in stage.onsets(KEYS, since=4)}
    assert played == ({5, 9, 0} if top else {0, 4, 7})


def test_a_loops_chords_that_take_a_moment_cut_no_note_short():
    stage = Stage(models=False, groove="pop")
    stage.hear(START)
    stage.roll(3.5, TUNE)
    stage.handle(ev.Predicted(stage.of(ev.Predict)[-1].generation, Chord(2), None))
    stage.roll(0.5)
    for chord in ("G:maj", "A:min"):
        stage.hear(locate(0))
        stage.roll(1 / 24)
        stage.handle(ev.LoopHarmonized(stage.of(ev.HarmonizeLoop)[-1].generation, chart_of(chord)))
        stage.roll(4 - 1 / 24, TUNE[4:])
        assert stage.state["chord"]["label"] == chord

    def bass(turn_s):
        onsets = stage.onsets(BASS, since=turn_s + 0.001, until=turn_s + 0.4)
        return [note.pitch % 12 for note in onsets], stage.onsets(BASS, since=turn_s)[0].at_s

    # The second pass waits for its first chord, and the third keeps the old one for a beat.
    assert bass(2)[0] == [ROOTS["G"]]
    assert bass(4) == ([], pytest.approx(4))


def test_a_known_loop_that_is_played_differently_is_asked_about_before_its_turn():
    stage = Stage()
    stage.hear(START)
    stage.roll(4, TUNE)
    stage.hear(locate(0))
    stage.roll(4, TUNE[4:])
    assert [note.pitch for note in stage.of(ev.HarmonizeLoop)[-1].notes] == list(TUNE[4:8])


def test_a_loop_is_harmonised_again_in_a_key_that_is_set():
    stage = Stage()
    for key in ("auto", "auto", "Em", "Em"):
        stage.hear(START)
        stage.roll(1, TUNE)
        stage.set(key=key)
        stage.roll(3, TUNE[1:])
    assert [str(asked.key) for asked in stage.of(ev.HarmonizeLoop)] == ["None", "E minor"]


def test_a_loop_is_asked_about_again_if_no_answer_came():
    stage = Stage(models=False)
    for _ in range(3):
        stage.hear(START)
        stage.roll(4, TUNE)
    assert len(stage.of(ev.HarmonizeLoop)) > 1


def test_a_left_hand_chord_rings_through_the_turn_of_a_known_loop():
    stage = Stage(models=False, mode="left-hand", groove="pop", latency_ms=25)
    stage.hear(START)
    stage.press(48, 52, 55)
    for _ in range(3):
        stage.roll(4)
        stage.hear(STOP, locate(0), CONTINUE)
    stage.roll(0.25)
    assert (BASS, 36) in stage.left_on("band")


def test_a_locate_by_hand_is_not_taken_for_a_loop():
    stage = with_chart()
    stage.hear(START)
    stage.roll(6.4)
    stage.hear(locate(0))
    stage.roll(1)
    assert stage.state["loop"] is None


def test_the_band_goes_on_when_the_loop_is_switched_off():
    stage = with_chart()
    stage.hear(START)
    stage.roll(4)
    stage.hear(locate(0))
    stage.roll(9)
    assert stage.state["loop"] is None
    assert stage.state["chord"]["symbol"] == "G"


def test_a_count_in_clicks_for_a_bar_before_the_band():
    stage = with_chart(count_in=1)
    stage.act("start")
    assert stage.state["transport"] == "count-in"
    stage.wait(2.1)
    clicks = [(round(note.at_s, 3), note.pitch) for note in stage.onsets(until=2)]
    assert clicks == [(0, 76), (0.5, 77), (1, 77), (1.5, 77)]
    assert misses_ms(stage, [2]) < [0.01]
    assert (stage.state["bar"], stage.state["beat"]) == (1, 1)


def test_the_click_can_go_on_throughout_in_any_metre():
    stage = Stage(models=False, mode="off", click=True, count_in=0, meter="6/8")
    stage.act("start")
    stage.wait(2.9)
    assert [note.pitch for note in stage.onsets()] == [76, 77, 76, 77]


def test_the_first_note_is_the_downbeat_and_later_ones_never_move_it():
    stage, dice = Stage(), Random(2)
    stage.wait(0.3)
    for pitch in TUNE:
        stage.press(pitch)
        stage.wait(dice.uniform(0.4, 0.62))
        stage.lift(pitch)
    assert stage.onsets(DRUMS)[0].at_s == 0.3
    assert max(misses_ms(stage, [2.3, 4.3, 6.3])) < 0.01


def test_notes_played_through_a_stop_do_not_start_the_band_again():
    stage = Stage(models=False)
    stage.play(TUNE[:4])
    stage.act("stop")
    stage.play(TUNE[:8])
    assert stage.state["transport"] == "stopped"
    stage.wait(3)
    stage.play(TUNE[:1])
    assert stage.state["transport"] == "playing"


def test_leading_sends_start_on_the_downbeat_and_24_clocks_a_beat():
    stage = with_chart(clock="lead", count_in=1)
    stage.act("start")
    stage.hear(STOP)
    stage.wait(3.99)
    stage.act("stop")
    system = [(at_s, message) for at_s, message in stage.sent["band"] if message[0] > 0xF0]
    assert [message for _, message in system] == [CLOCK] * 96 + [START] + [CLOCK] * 96 + [STOP]
    assert system[96][0] == pytest.approx(2)


def test_taps_set_the_tempo_and_a_pause_starts_the_count_afresh():
    stage = Stage(models=False)
    for gap_s in (0.4, 0.4, 5, 0.74, 0.76, 0.75, 0):
        stage.act("tap")
        stage.wait(gap_s)
    assert stage.state["tempo"] == 80


def test_the_band_can_sit_out_and_come_back_while_the_daw_rolls():
    stage = with_chart()
    stage.hear(START)
    stage.roll(2)
    stage.act("stop")
    stage.roll(6, TUNE)
    assert not stage.onsets(since=1.01)
    stage.act("start")
    stage.roll(1)
    assert stage.onsets(BASS, since=4)[0].pitch % 12 == ROOTS["G"]


def looped_and_stopped():
    """Bars 9 to 12, whose chords the live model would never guess."""
    stage = Stage(models=False)
    for _ in range(2):
        stage.hear(locate(32), CONTINUE)
        stage.roll(16, TUNE)
    chart = chart_of("C#:maj", "F#:maj", "G#:maj", "A#:min")
    stage.handle(ev.LoopHarmonized(stage.of(ev.HarmonizeLoop)[-1].generation, chart))
    stage.hear(locate(32))
    stage.roll(5.5, TUNE)
    stage.hear(STOP)
    stage.wait(10)
    stage.effects.clear()
    return stage


def roots(stage):
    return [(at.position, at.chord.root) for at in stage.of(ev.ChordChanged) if at.chord]


@pytest.mark.parametrize("pre_roll", [0, 4])
@pytest.mark.parametrize("tune", [TUNE, (*TUNE[:2], 60, *TUNE[3:])], ids=["same", "a slip"])
def test_bars_that_were_looped_keep_their_chords_after_a_stop(pre_roll, tune):
    stage = looped_and_stopped()
    stage.hear(locate(32 - pre_roll), CONTINUE)
    stage.roll(pre_roll)
    stage.roll(24, tune)
    assert roots(stage) == [(32, 1), (36, 6), (40, 8), (44, 10)]


def test_another_tune_in_the_bars_that_were_looped_is_followed_afresh():
    stage = looped_and_stopped()
    stage.hear(locate(32), CONTINUE)
    stage.roll(16, [pitch + 1 for pitch in TUNE])
    assert roots(stage) == [(32, 1)]


def test_a_loop_that_is_taken_up_halfway_is_not_harmonised_from_that_half():
    stage = looped_and_stopped()
    stage.hear(locate(40), CONTINUE)
    stage.roll(8, TUNE[8:])
    stage.hear(locate(32))
    stage.roll(1, TUNE)
    assert roots(stage) == [(40, 8), (44, 10), (32, 1)]
    assert not stage.of(ev.HarmonizeLoop)


def test_a_clock_that_dies_cuts_no_note_and_says_what_to_press():
    stage = with_chart()
    stage.hear(START)
    stage.press(60)
    stage.roll(2)
    stage.wait(10)
    assert stage.left_on("thru") == {(0, 60)}
    assert "panic" in stage.of(ev.Notice)[0].text
