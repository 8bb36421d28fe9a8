import pytest

from sideman.bridge import events as ev
from sideman.bridge import midi
from sideman.takes.library import Library
from sideman.takes.recorder import Recorder
from tests.bridge.stage import TUNE, Stage


class LoopedStage(Stage):
    """Whatever leaves by `ports` comes back in 10 ms later, as through a DAW."""

    def __init__(self, *ports, **settings):
        super().__init__(mode="left-hand", models=False, **settings)
        self.recorder = None
        self.ports, self.returning = ports, []
        self.on_send = lambda send: self.returning.extend(
            [send.message] * (send.port in self.ports)
        )

    def handle(self, event):
        done = len(self.effects)
        super().handle(event)
        for effect in self.effects[done:] if self.recorder else ():
            if isinstance(effect, ev.Played):
                self.recorder.played(effect.message, self.now)
            elif isinstance(effect, ev.Echoed):
                self.recorder.echoed(effect.message, effect.at_s)

    def record(self):
        self.recorder = Recorder(Library(), clock=lambda: self.now, silence_s=1000)

    def takes(self):
        self.recorder.close()
        listing = Library().listing()
        assert not listing.problems
        return [
            [note.pitch for track in Library().piece(take).tracks for note in track.notes]
            for take in listing.takes
        ]

    def wait(self, seconds):
        for _ in range(round(seconds / 0.01)):
            super().wait(0.01)
            returning, self.returning = self.returning, []
            self.hear(*returning)


@pytest.mark.parametrize("ports", [("thru",), ("band",), ("thru", "band")])
def test_a_loop_is_broken_and_reported_and_the_player_still_sounds_once(ports):
    stage = LoopedStage(*ports)
    stage.press(48, 52, 55)
    stage.play(TUNE[:6])
    stage.lift(48, 52, 55)
    assert stage.state["feedback"] == sorted(ports)
    assert "Feedback loop" in stage.of(ev.Notice)[0].text
    since = stage.now
    stage.play(TUNE)
    notes = [
        message[1]
        for at_s, message in stage.sent["thru"]
        if at_s >= since and midi.is_note_on(message)
    ]
    assert notes == list(TUNE)
    assert not stage.left_on("thru")


def test_thru_goes_back_to_normal_when_the_routing_is_mended():
    stage = LoopedStage("thru")
    stage.play(TUNE[:2])
    stage.ports = ()
    stage.wait(5)
    assert stage.gate_open
    assert "has gone" in stage.of(ev.Notice)[-1].text


def test_an_arpeggiator_is_not_taken_for_a_loop():
    stage = Stage(models=False)
    for _ in range(300):
        stage.press(60)
        stage.wait(0.01)
        stage.lift(60)
    assert len(stage.sent["thru"]) == 600
    assert not stage.of(ev.Gate)


@pytest.mark.parametrize("ports", [("thru",), ("band",), ("thru", "band")])
def test_a_take_has_every_note_that_was_played_and_no_echo(ports):
    stage, run = LoopedStage(), [60, 60, 60, 62, 64, 62, 60, 62, 64, 65, 65, 67] * 3
    stage.record()
    stage.set(start_on_note=False)
    for count, pitch in enumerate(run):
        if count == 3:
            stage.wait(0.5)
            stage.ports = ports
            stage.act("start")
        stage.press(pitch)
        stage.wait(0.06)
        stage.lift(pitch)
        stage.wait(0.03)
    assert stage.state["feedback"] == sorted(ports)
    assert stage.takes() == [run]


@pytest.mark.parametrize("ports", [("band",), ("thru", "band")])
def test_the_band_alone_makes_no_take_even_by_a_slow_click(ports):
    stage = LoopedStage(*ports, tempo=50)
    stage.record()
    stage.act("start")
    stage.wait(4)
    assert stage.state["feedback"] == sorted(ports)
    assert stage.takes() == []


def test_keys_and_pedal_that_are_held_while_a_loop_comes_and_goes_ring_on():
    stage = LoopedStage("thru", "band")
    stage.hear(midi.control(0, 64, 127))
    stage.press(48, 52, 55)
    stage.wait(6)
    stage.ports = ()
    stage.wait(6)
    assert stage.gate_open
    assert stage.left_on("thru") == {(0, 48), (0, 52), (0, 55), (0, "pedal")}


def test_the_echo_of_a_note_that_waited_behind_a_flood_is_still_known():
    stage = LoopedStage("thru")
    stage.play(TUNE[:1])
    stage.ports, note = (), midi.note_on(0, 60, 80)
    stage.handle(ev.Heard(note, forwarded=False, waited_s=1))
    stage.wait(1.01)
    stage.hear(note)
    assert stage.of(ev.Played).count(ev.Played(note)) == 1
