import json

import pretty_midi


def test_the_list_has_every_kind_of_groove(sideman):
    names = {json.loads(line)["name"] for line in sideman("grooves", "--json").stdout.splitlines()}
    assert {"pad", "ballad", "pop", "rock", "swing", "bossa", "waltz", "stride", "hymn"} <= names


def test_a_copied_groove_can_be_saved_as_midi_in_another_metre(sideman, tmp_path):
    assert "mine.toml" in sideman("grooves", "rock", "--copy", "mine").stdout
    assert sideman("grooves", "mine", "--meter", "7/8", "-o", "mine.mid").returncode == 0
    saved = pretty_midi.PrettyMIDI(str(tmp_path / "mine.mid"))
    parts = [(part.name, part.is_drum) for part in saved.instruments]
    assert parts == [("Chords", False), ("Bass", False), ("Drums", True)]
    assert saved.time_signature_changes[0].numerator == 7


def test_an_unknown_groove_gets_one_line_with_the_choices(sideman):
    result = sideman("grooves", "polka")
    assert result.returncode == 1
    assert (
        result.stderr.count("\n") == 1 and "'polka'" in result.stderr and "waltz" in result.stderr
    )
