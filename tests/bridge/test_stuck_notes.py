import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.bridge.settings import MODES
from sideman.music.chords import Chord
from sideman.presets.controllers import BUTTONS
from tests.bridge.stage import CONTINUE, START, STOP, TUNE, Stage, chart_of, grooves, locate

PEDAL_DOWN = midi.control(0, 64, 127)
CHART = chart_of("C:maj", "N", "G:7", "F:maj7", beats=3)
ENDINGS = {
    "stop": lambda stage: stage.hear(STOP),
    "locate": lambda stage: stage.hear(locate(64)),
    "mode change": lambda stage: stage.set(mode="off"),
    "unplugging": lambda stage: stage.handle(ev.Unplugged()),
    "stop button": lambda stage: stage.act("stop"),
    "panic": lambda stage: stage.act("panic"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_note_and_the_pedal_are_released(ending):
    stage = Stage(models=False, mode="left-hand")
    stage.hear(START, PEDAL_DOWN)
    stage.press(48, 52, 55)
    stage.roll(4.1)
    assert stage.left_on("band")
    ENDINGS[ending](stage)
    assert not stage.left_on("band")
    stage.wait(0.15)
    assert not stage.left_on("thru")


def test_notes_that_the_daw_lifts_itself_after_stop_are_not_lifted_twice():
    stage = Stage(models=False)
    stage.hear(START)
    stage.roll(0.5, TUNE)
    stage.hear(STOP)
    stage.lift(TUNE[0])
    stage.wait(1)
    assert len(stage.sent["thru"]) == 2


def test_a_note_held_through_the_turn_of_a_loop_keeps_sounding():
    stage = Stage(models=False)
    stage.hear(START)
    stage.press(60)
    stage.roll(4)
    stage.hear(STOP, locate(0), CONTINUE)
    stage.roll(2)
    assert stage.left_on("thru") == {(0, 60)}


def answer(stage, root):
    for question in stage.of(ev.Predict)[-1:]:
        stage.handle(ev.Predicted(question.generation, Chord(root), None))
    for question in stage.of(ev.HarmonizeLoop)[-1:]:
        stage.handle(ev.LoopHarmonized(question.generation, CHART))


def loop(stage, beats, last_turn):
    for _ in range(3):
        stage.hear(START)
        stage.roll(beats, TUNE)
        answer(stage, 0)
    stage.hear(*last_turn)


def step(action, *arguments):
    return st.tuples(st.just(action), *arguments)


def setting(name, values):
    return step(lambda stage, value: stage.set(**{name: value}), values)


PITCHES = st.integers(45, 66)
STEPS = st.one_of(
    step(Stage.press, PITCHES, PITCHES, PITCHES),
    step(Stage.lift, PITCHES),
    step(Stage.hear, st.sampled_from([START, STOP, CONTINUE, PEDAL_DOWN])),
    step(Stage.hear, st.floats(0, 4095).map(locate)),
    step(lambda stage, junk: stage.handle(ev.Heard(junk)), st.binary(max_size=2)),
    step(Stage.roll, st.floats(0, 5), st.just(TUNE), st.floats(20, 400)),
    step(Stage.wait, st.floats(0, 3)),
    step(Stage.act, st.sampled_from(list(BUTTONS))),
    step(answer, st.integers(0, 11)),
    step(loop, st.sampled_from([1, 2.5, 4]), st.sampled_from([(), (STOP,), (START,)])),
    step(Stage.handle, st.sampled_from([ev.Load(CHART), ev.Unplugged()])),
    setting("mode", st.sampled_from(MODES)),
    setting("meter", st.sampled_from(["3/4", "6/8", "7/8", "1/16"])),
    setting("groove", st.sampled_from(list(grooves()))),
    setting("clock", st.sampled_from(["follow", "follow", "own", "lead"])),
    setting("latency_ms", st.floats(-200, 200)),
    setting("tempo", st.floats(20, 400)),
    setting("click", st.booleans()),
)


@settings(max_examples=150)
@given(st.sampled_from(MODES), st.lists(STEPS, min_size=8, max_size=40), st.booleans())
def test_no_playing_or_transport_leaves_a_note_on(mode, steps, by_daw):
    stage = Stage(models=False, mode=mode)
    stage.handle(ev.Load(CHART))
    for action, *arguments in steps:
        action(stage, *arguments)
        assert stage.state["mode"] in MODES
    if by_daw and stage.engine.settings.clock == "follow":
        stage.hear(STOP)
    else:
        stage.act("stop")
    stage.wait(0.5)
    assert not stage.left_on("band")
    assert not stage.left_on("thru")
    sounding = set()
    for _, message in stage.sent["band"]:
        key = message[0] & 15, message[1:2]
        assert not (midi.is_note_on(message) and key in sounding), "struck twice, lifted once"
        (sounding.add if midi.is_note_on(message) else sounding.discard)(key)
    asked = [(question.song, question.start) for question in stage.of(ev.Predict)]
    assert asked == sorted(asked)
