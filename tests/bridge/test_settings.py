import json

import pytest

from sideman.bridge.settings import (
    OPTIONS,
    Settings,
    as_typed,
    load_settings,
    parse_changes,
    save_rig,
    settings_path,
)
from sideman.errors import SidemanError
from sideman.presets.controllers import Trigger

# As the first release saved it, with nothing at its default. It must open for ever.
FORMAT_1 = r"""{
  "format": 1,
  "dynamics": true,
  "split": 54,
  "clock": "lead",
  "count_in": 2,
  "click": true,
  "start_on_note": false,
  "latency_ms": -12.5,
  "programs": true,
  "controller": "pedals",
  "bindings": {
    "cc 67 channel 1": "fill",
    "note 36": "tap",
    "program 3 channel 16": "start-stop"
  },
  "inputs": [
    "Fl\u00fcgel 1",
    "pads, left"
  ],
  "thru_to": "synth",
  "band_to": "Module:in",
  "sound": "all"
}
"""


def test_settings_saved_by_the_first_release_open_whole():
    settings_path().write_text(FORMAT_1)
    settings = load_settings()
    assert {"format": 1, **settings.rig()}.items() >= json.loads(FORMAT_1).items()
    assert settings.inputs == ("Flügel 1", "pads, left")
    assert settings.bindings[Trigger("cc", 67, 1)] == "fill"
    assert settings.controller.bindings[Trigger("cc", 67)] == "section"


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("inputs", "Digital\N{NO-BREAK SPACE}Piano , pads,", ("Digital Piano", "pads")),
        ("band_to", " Digital\N{NO-BREAK SPACE}Piano", "Digital Piano"),
        ("thru_to", "None", None),
        ("key", "Auto", None),
        ("mute", "Bass, drums", ("bass", "drums")),
        ("split", "B♭3", 58),
    ],
)
def test_a_setting_is_read_as_people_type_it(name, text, value):
    assert parse_changes({name: text}) == {name: value}


@pytest.mark.parametrize("typed", [{}, {"key": "F#m", "band_to": "Nonesuch", "mute": "bass,drums"}])
def test_every_setting_is_shown_as_it_would_be_typed(typed):
    settings = Settings(**parse_changes(typed))
    shown = {name: as_typed(name, settings.as_json()[name]) for name in OPTIONS}
    assert Settings(**parse_changes(shown)) == settings
    assert shown["key"] == ("F♯ minor" if typed else "auto")


def test_the_rig_is_remembered_and_the_song_is_not():
    typed = {"split": "F#3", "inputs": "piano, pads", "controller": "pedals", "mode": "off"}
    save_rig(Settings(**parse_changes(typed)).rig())
    settings = load_settings({"click": "on"})
    assert (settings.split, settings.inputs, settings.click) == (54, ("piano", "pads"), True)
    assert (settings.controller.name, settings.mode) == ("pedals", "melody")


@pytest.mark.parametrize(
    "change",
    [
        {"tempo": "nan"},
        {"tempo": 0},
        {"count_in": 1.5},
        {"meter": "4"},
        {"mute": ["horns"]},
        {"click": 3},
        {"split": "H2"},
        {"key": []},
        {"volume": 1},
        {"inputs": [3]},
        {"inputs": list(map(str, range(65)))},
    ],
)
def test_a_bad_setting_is_refused_by_name(change):
    with pytest.raises(SidemanError, match=next(iter(change))):
        parse_changes(change)


@pytest.mark.parametrize(
    ("text", "cause"), [(json.dumps({"format": 2}), "newer"), ("{", "mend"), ("[]", "mend")]
)
def test_settings_that_cannot_be_read_are_refused_and_kept(text, cause):
    settings_path().write_text(text)
    with pytest.raises(SidemanError, match=cause):
        load_settings()
    assert settings_path().read_text() == text


def test_the_file_may_spell_names_as_they_are_typed():
    settings_path().write_text('{"format": 1, "latency-ms": 12, "count-in": "many"}')
    with pytest.raises(SidemanError, match="sideman serve --count-in 1"):
        load_settings()
    settings = load_settings({"count_in": 2})
    assert (settings.latency_ms, settings.count_in) == (12, 2)


def test_a_remembered_preset_that_has_gone_is_done_without():
    settings_path().write_text('{"format": 1, "controller": "mine", "click": true}')
    said = []
    assert load_settings(say=said.append) == Settings(click=True)
    assert said == ["The controller preset 'mine' has gone, so none is in use."]
