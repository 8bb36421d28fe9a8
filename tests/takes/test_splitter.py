from hypothesis import given
from hypothesis import strategies as st

from sideman.takes.splitter import (
    LONGEST_S,
    BandChord,
    BarLine,
    Begin,
    End,
    Played,
    Splitter,
    Transport,
    strikes,
)


def on(at_s, pitch=60):
    return Played(at_s, bytes((0x90, pitch, 80)))


def off(at_s, pitch=60):
    return Played(at_s, bytes((0x80, pitch, 0)))


def control(at_s, number, value):
    return Played(at_s, bytes((0xB0, number, value)))


def takes_of(*events):
    splitter, takes = Splitter(), []
    entries = [entry for event in events for entry in splitter.handle(event)]
    for entry in entries + splitter.tick(1e9):
        if isinstance(entry, Begin):
            takes.append([])
        takes[-1].append(entry)
    return takes


def pitches(take):
    played = [entry for entry in take if isinstance(entry, Played) and entry.at_s <= take[-1].at_s]
    return [message[1] for _, message in played if strikes(message)]


def test_silence_ends_a_take_but_a_breath_does_not():
    takes = takes_of(on(0), off(1), on(4, 62), off(5, 62), on(11, 64), off(12, 64))
    assert [pitches(take) for take in takes] == [[60, 62], [64]]


def test_a_long_held_chord_is_not_silence():
    assert len(takes_of(on(0), off(12), on(13), off(14))) == 1


def test_a_long_rest_while_the_daw_rolls_is_not_the_end():
    assert len(takes_of(Transport(0, True), on(0), off(1), on(16), off(17))) == 1


def test_each_pass_of_a_loop_is_a_take_and_keeps_its_early_first_note():
    takes = takes_of(
        *(Transport(0, True), on(0), off(1), on(1.97, 62), Transport(2, True), Transport(2, True)),
        *(off(3, 62), Transport(4, True), on(4, 64), off(5, 64)),
    )
    assert [pitches(take) for take in takes] == [[60], [62], [64]]


def test_the_daws_resets_neither_begin_nor_end_a_take():
    assert takes_of(control(0, 123, 0), control(0, 64, 0), off(1)) == []
    (take,) = takes_of(on(0), control(1, 120, 0), control(1, 123, 0), off(2))
    assert take == [Begin(0), on(0), off(2), End(7)]


def test_a_take_inherits_the_pedal_the_bar_and_the_chord():
    bar, chord = BarLine(0, 120, 4, 4), BandChord(0, "A:min")
    (take,) = takes_of(bar, chord, control(0.5, 64, 127), on(1), off(2))
    assert take[:5] == [Begin(1), bar, chord, control(1, 64, 127), on(1)]
    (later,) = takes_of(bar, chord, on(60), off(61))
    assert later == [Begin(60), on(60), off(61), End(66)]


def test_an_endless_stream_is_cut_into_takes():
    assert len(takes_of(*(on(at_s) for at_s in range(int(LONGEST_S) + 5)))) == 2


@given(
    st.lists(
        st.tuples(
            st.sampled_from((0.001, 0.02, 0.5, 7, 40)),
            st.booleans() | st.binary(max_size=3) | st.sampled_from((on(0)[1], off(0)[1])),
        ),
        max_size=60,
    )
)
def test_every_note_lands_in_exactly_one_take(steps):
    events, now = [], 0.0
    for wait, what in steps:
        now += wait
        events.append(Transport(now, what) if isinstance(what, bool) else Played(now, what))
    takes = takes_of(*events)
    assert all(isinstance(take[-1], End) and pitches(take) for take in takes)
    struck = sum(event[1] == on(0).message for event in events)
    assert sum(pitches(take).count(60) for take in takes) == struck
