import pytest

from sideman.bridge import events as ev
from sideman.errors import SidemanError
from sideman.presets.controllers import BUTTONS, controller_files, load_controller
from tests.bridge.stage import Stage


def test_a_learnt_pedal_works_once_a_press_however_many_values_it_sends():
    stage = Stage(models=False)
    stage.handle(ev.Learn("section"))
    stage.hear([0xB0, 123, 0], [0xB0, 64, 0], [0xB0, 67, 30], [0xB0, 67, 127], [0xB0, 67, 0])
    assert stage.state["settings"]["bindings"] == {"cc 67 channel 1": "section"}
    assert stage.state["section"] is None
    stage.hear(*([0xB0, 67, value] for value in (40, 70, 100, 127, 80, 0)))
    assert stage.state["section"] == "chorus"


def test_a_pad_that_works_a_control_is_not_heard_as_melody():
    stage = Stage(models=False, bindings={"note 36": "chorus"})
    stage.press(36)
    stage.lift(36)
    assert (stage.state["section"], stage.state["transport"]) == ("chorus", "stopped")
    assert not stage.of(ev.Played)


def test_learning_a_control_again_moves_it():
    stage = Stage(models=False, bindings={"cc 20": "intensity"})
    stage.handle(ev.Learn("intensity"))
    stage.press(60)
    stage.hear([0xB3, 21, 5], [0xB3, 21, 127], [0xB0, 20, 0])
    assert stage.state["intensity"] == 1
    assert stage.of(ev.Configure)[0].settings.rig()["bindings"] == {"cc 21 channel 4": "intensity"}


def test_a_knob_reaches_every_groove():
    stage, reached = Stage(models=False, controller="mpk-mini"), set()
    for value in range(128):
        stage.hear([0xB0, 71, value])
        reached.add(stage.state["settings"]["groove"])
    assert reached == {"auto", *stage.engine.conductor.band.grooves}


@pytest.mark.parametrize("button", BUTTONS)
def test_every_button_does_something_from_a_footswitch(button):
    def perform(*messages):
        stage = Stage(models=False, mode="left-hand", bindings={"program 5": button})
        stage.press(48, 52, 55)
        stage.wait(0.3)
        if button == "start":
            stage.act("stop")
        stage.hear(*messages)
        stage.wait(0.4)
        stage.hear(*messages * (button == "tap"))
        stage.wait(3)
        return stage.sent["band"], stage.state

    assert perform([0xC0, 5]) != perform()


@pytest.mark.parametrize("name", controller_files())
def test_every_preset_loads(name):
    preset = load_controller(name)
    assert preset.description
    assert "fill" in preset.bindings.values()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[controls]\n"cc 300" = "fill"', "cc 300"),
        ('[controls]\n"cc 3" = "jump"', "jump"),
        ("[controls", "not TOML"),
        ("a = 1", "controls"),
    ],
)
def test_a_faulty_preset_is_refused_by_name(private_home, text, cause):
    (private_home / "controllers").mkdir()
    (private_home / "controllers" / "mine.toml").write_text(text)
    with pytest.raises(SidemanError, match=rf"mine\.toml.*{cause}"):
        load_controller("Mine")
