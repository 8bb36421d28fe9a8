import pytest

from sideman.bridge import events as ev
from sideman.bridge import midi
from tests.bridge.stage import TUNE, Stage


class LoopedStage(Stage):
    """Whatever leaves by `ports` comes back in 10 ms later, as through a DAW."""

    def __init__(self, *ports):
        super().__init__(mode="left-hand", models=False)
        self.ports, self.returning = ports, []
        self.on_send = lambda send: self.returning.extend(
            [send.message] * (send.port in self.ports)
        )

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
