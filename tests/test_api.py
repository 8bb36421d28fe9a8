from pathlib import Path

import mido
import pretty_midi
import pytest

import sideman

TUNE = Path(__file__).parents[1] / "examples" / "porch-light.mid"


@pytest.mark.parametrize("load", [str, mido.MidiFile, pretty_midi.PrettyMIDI, sideman.read])
def test_a_tune_gets_the_same_chords_however_it_is_handed_over(load):
    assert sideman.harmonize(load(str(TUNE))).chords == sideman.harmonize(TUNE).chords


@pytest.mark.parametrize(
    "options", [{"tempo": 0}, {"tempo": float("inf")}, {"colour": 2}, {"pace": float("nan")}]
)
def test_a_setting_out_of_range_is_refused_by_name(options):
    with pytest.raises(sideman.SidemanError, match=f"{next(iter(options))} must be from"):
        sideman.harmonize(TUNE, **options)


def test_an_object_that_mido_cannot_save_gets_a_plain_error():
    file = mido.MidiFile(tracks=[mido.MidiTrack([mido.Message("clock")])])
    with pytest.raises(sideman.SidemanError, match="realtime messages"):
        sideman.read(file)


def test_a_song_is_not_taken_for_a_file():
    with pytest.raises(TypeError, match="expected a path"):
        sideman.tag(sideman.harmonize(TUNE))
