import re

import pytest

from sideman.errors import SidemanError
from sideman.models.style.taggers import style_names, taught_path
from sideman.music.meter import Meter
from sideman.presets.audition import audition
from sideman.presets.grooves import STYLES, choose_groove, copy_groove, load_grooves, read_groove
from sideman.presets.patterns import fitted

VERSE = '[verse]\nkeys = "x- .x -- x."\nbass = "R - 5 -"\n'


@pytest.fixture
def mine(private_home):
    (private_home / "grooves").mkdir()
    return private_home / "grooves" / "mine.toml"


@pytest.mark.parametrize(
    ("meter", "bpm", "style", "name"),
    [
        ("4/4", 60, None, "ballad"),
        ("4/4", 88, "pop", "pulse"),
        ("4/4", 120, "a style the user taught", "pop"),
        ("4/4", 170, None, "rock"),
        ("4/4", 160, "jazz", "swing"),
        ("4/4", 60, "jazz", "lounge"),
        ("4/4", 110, "classical", "alberti"),
        ("2/2", 180, "ragtime", "stride"),
        ("3/4", 80, "hymn", "hymn"),
        ("3/4", 150, None, "waltz"),
        ("3/4", 150, "jazz", "jazz-waltz"),
        ("12/8", 90, None, "six-eight"),
        ("6/8", 180, None, "jig"),
        ("5/4", 160, "jazz", "swing"),
        ("7/8", 120, None, "pop"),
    ],
)
def test_auto_suits_the_metre_tempo_and_style(meter, bpm, style, name):
    assert choose_groove("auto", Meter.parse(meter), bpm, style).name == name


def test_beats_are_regrouped_for_other_metres():
    assert "".join(fitted(tuple("abcd"), 5)) == "abcab"
    assert "".join(fitted(tuple("abcd"), 7)) == "abcdabc"
    assert "".join(fitted(tuple("abc"), 4)) == "abcc"


def test_a_short_groove_saved_by_notepad_plays_and_ends(mine):
    mine.write_text(VERSE, encoding="utf-8-sig", newline="\r\n")
    keys, bass = audition(choose_groove("Mine", Meter(), 100)).tracks
    assert sorted({round(note.start, 1) for note in keys.notes})[:3] == [0, 1.5, 3]
    assert bass.notes[-1][:3] == (32, 36, 36)


def test_auto_takes_a_users_groove_that_says_what_it_suits(mine):
    mine.write_text('meters = ["5/4"]\nstyles = ["pop"]\n[verse]\nbass = "R . R . 5"')
    assert choose_groove("auto", Meter(5, 4), 100).name == "mine"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"swnig = 0.6\n{VERSE}", "swnig: .* did you mean 'swing'"),
        (f"swing = 66\n{VERSE}", "swing: must be a number from 0.5 to 0.75, not 66"),
        (f"swing = nan\n{VERSE}", "swing: must be a number"),
        (f"velocity = true\n{VERSE}", "velocity: must be a whole number"),
        (f'meters = ["waltz"]\n{VERSE}', "meters: 'waltz' is not a metre"),
        (f"tempo = [120, 80]\n{VERSE}", "tempo: must be a number from 120"),
        (f'styles = ["pop", "Jaz"]\n{VERSE}', "styles: 'jaz' is not a style; did you mean 'jazz'"),
        (f"landing = [1]\n{VERSE}", "landing: .* is not a drum"),
        (f"format = 2\nnew = 1\n{VERSE}", "format: version 2 needs a newer sideman"),
        (f'{VERSE}snair = ". x . x"', "verse.snair: .* did you mean 'snare'"),
        (f'{VERSE}[chorus]\nkick = "x.x."', "chorus.kick: bar 1 has 1 beats, not 4"),
        (f'{VERSE}[fill]\nbass = "R q"', "fill.bass: 'q' is not a sign"),
        (f'{VERSE}left = "b - - - | - - - -"', "verse.left: bar 2 starts with '-'"),
        (f"{VERSE}hat = []", "verse.hat: bar 1 has 0 beats"),
        ("verse = 3", "verse: must be a table"),
        ('description = "nothing"', r"verse: a groove needs a \[verse\]"),
        ("[verse]\nkeys = x", "not valid TOML: .*line 2"),
        ("", "the file is empty"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(mine, text, cause):
    mine.write_text(text)
    with pytest.raises(SidemanError, match=f"^{re.escape(str(mine))}: {cause}"):
        load_grooves()
    assert read_groove("rock").name == "rock"


def test_a_copy_takes_the_place_of_ours_and_is_never_overwritten():
    path = copy_groove("bossa", "Pop")
    assert load_grooves()["pop"].verse == read_groove("bossa").verse
    with pytest.raises(SidemanError, match="exists already"):
        copy_groove("rock", "pop")
    assert "Bossa" in path.read_text()


@pytest.mark.parametrize("name", ["../outside", "auto", ""])
def test_a_copy_stays_in_the_grooves_folder_under_a_usable_name(name):
    with pytest.raises(SidemanError, match="can't name a groove"):
        copy_groove("pop", name)


def test_auto_follows_a_taught_style_that_a_groove_lists(mine):
    mine.write_text(f'styles = ["Polka"]\n{VERSE}')
    assert choose_groove("auto", Meter(), 120, "polka").name == "mine"
    assert choose_groove("auto", Meter(), 120).name == "pop"


def test_a_taught_style_may_be_spelt_much_like_one_of_ours(mine):
    assert set(STYLES) == set(style_names())
    mine.write_text(f'styles = ["neoclassical"]\n{VERSE}')
    taught_path("notes").parent.mkdir()
    taught_path("notes").touch()
    assert choose_groove("auto", Meter(), 120, "neoclassical").name == "mine"
