from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sideman.errors import SidemanError
from sideman.music.charts.reader import read_chart
from sideman.music.chords import QUALITIES, Chord
from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.music.notes import Note, Track
from sideman.music.symbols import parse_symbol, symbol
from sideman.music.tempo import TempoMap
from sideman.songs import document, edits, form
from sideman.songs.display import working_chart
from sideman.songs.drafting import Brief, draft
from sideman.songs.example import example_piece
from sideman.songs.history import History
from sideman.songs.moving import move_section
from sideman.songs.opening import song_of_chart
from sideman.songs.places import bar_indexes, stretch
from sideman.songs.spans import within
from sideman.songs.suggesting import other_chords, regenerate


def bar(song, number):
    return " ".join(symbol(span.chord) for span in within(song.chords, *song.bars[number - 1][:2]))


def typed(song, place, text):
    return edits.set_chords(song, *stretch(song, place), [*map(parse_symbol, text.split())])


def test_regenerating_changes_those_bars_and_their_repeats_only(song):
    after = regenerate(song, range(8, 12), seed=1)
    changed = set(edits.changed_bars(song, after))
    assert changed
    assert changed <= {*range(8, 12), *range(24, 28)}
    assert [bar(after, n) for n in range(9, 13)] == [bar(after, n) for n in range(25, 29)]


def test_each_try_is_repeatable_and_tries_differ(song):
    tries = [regenerate(song, range(8), seed) for seed in (1, 1, 2, 3, 4)]
    assert tries[0] == tries[1]
    assert len({attempt.chords for attempt in tries}) >= 3


@pytest.mark.parametrize("index", range(0, 32, 3))
def test_even_one_bar_comes_back_different(song, index):
    assert index in edits.changed_bars(song, regenerate(song, [index], seed=1))


def test_the_songs_own_cadence_outlives_a_new_first_chorus(song):
    ending = typed(form.split_section(song, 3), "32", "Eb")
    after = regenerate(form.link_section(ending, 3, 1), song.bars_of(1), seed=1)
    assert (bar(after, 25), bar(after, 32)) == (bar(after, 9), "E♭")


def test_a_long_intro_with_no_tune_can_be_regenerated(song):
    late = replace(song, played=replace(song.played, notes=song.played.notes[-10:]))
    assert 0 in edits.changed_bars(late, regenerate(late, [0], seed=1))


def test_a_typed_chord_reaches_the_other_chorus_until_they_are_split(song):
    both = typed(song, "10", "Bb7 A7")
    assert bar(both, 10) == bar(both, 26) == "B♭7 A7"
    apart = typed(form.split_section(both, 3), "26.4", "F7")
    assert (bar(apart, 10), bar(apart, 26)) == ("B♭7 A7", "B♭7 A7 F7")
    joined = typed(form.link_section(apart, 3, 1), "26", "N.C.")
    assert bar(joined, 10) == "N.C."


def test_a_chorus_in_another_key_gets_the_change_in_its_own_key(song):
    lifted = replace(song, keys=((0.0, Key(7)), (96.0, Key(9))))
    assert bar(typed(lifted, "9", "Cm6"), 25) == "Dm6"


def test_a_locked_bar_refuses_a_typed_chord_and_says_why(song):
    locked = edits.lock(song, [8])
    assert locked.locks == {8, 24}
    with pytest.raises(SidemanError, match="bar 25 is locked"):
        typed(locked, "chorus 2", "C")
    assert edits.unlock(locked, [24]) == song


def test_suggestions_are_ranked_and_leave_out_the_chord_that_is_there(song):
    offers = other_chords(typed(song, "3", "Em"), 8, 12)
    chances = [chance for _, chance in offers]
    assert chances == sorted(chances, reverse=True)
    assert parse_symbol("Em") not in dict(offers)
    assert {"Em7", "C"} <= {symbol(chord) for chord, _ in offers[:4]}


def test_suggestions_are_as_rich_as_the_song_and_lie_on_several_roots(song):
    plain, rich = (dict(other_chords(replace(song, colour=colour), 28, 32)) for colour in (0, 1))
    assert {len(chord.intervals) for chord in plain} == {3}
    assert symbol(next(iter(rich))) == "D7"
    assert len({chord.root for chord in rich}) >= 3


def test_transposing_moves_tune_key_and_chords_together(song):
    moved = edits.transpose(typed(song, "1", "G/B"), edits.interval_to(song, Key.parse("Eb")))
    assert (str(moved.key), bar(moved, 1)) == ("E♭ major", "E♭/G")
    assert moved.played.notes[0].pitch == song.played.notes[0].pitch - 4
    with pytest.raises(SidemanError, match="range"):
        edits.transpose(song, 60)


def test_a_moved_section_takes_its_tune_pickup_chords_tempo_and_locks(song):
    song = replace(song, tempo=TempoMap(((0.0, 100.0), (96.0, 110.0))), locks=frozenset({24}))
    moved = move_section(typed(form.split_section(song, 3), "26", "F7"), 3, 2)
    assert [section.name for section in moved.sections] == ["verse", "chorus", "chorus", "verse"]
    assert (bar(moved, 18), moved.locks) == ("F7", {16})
    assert moved.tempo.changes == ((0, 100), (64, 110), (96, 100))

    def tune(song, start, end):
        return [(n.start - start, n.pitch) for n in song.played.notes if start <= n.start < end]

    assert tune(moved, 62.5, 96) == tune(song, 94.5, 128)
    assert len(moved.played.notes) == len(song.played.notes)


def with_pickups(song, *pickups):
    """Each section is one long note, after so many quarter notes. All have its index as pitch."""
    notes = [
        Note(at, at + 1, index, 80)
        for index, ((start, _, _), count) in enumerate(zip(song.sections, pickups, strict=True))
        for at in range(int(start) - count, int(start) + 1)
    ]
    return replace(song, played=Track("", tuple(notes)))


@pytest.mark.parametrize("first", [1, 3])
def test_the_pickup_that_opens_the_song_goes_with_its_section(song, first):
    song = with_pickups(form.begin_section(song, 1, "verse"), -1, first, 1, 0, 0)
    heard = [(note.start, note.pitch) for note in move_section(song, 1, 2).played.notes]
    assert heard[:-2] == [(3, 2), (4, 2), *((at, 1) for at in range(36 - first, 37))]


def test_a_pickup_with_no_room_stays_behind_unless_another_comes_to_its_place(song):
    assert Note(63, 64, 1, 80) in move_section(with_pickups(song, 0, 1, 0, 0), 1, 0).played.notes
    crowded = move_section(with_pickups(song, 0, 1, 1, 0), 1, 0)
    assert [note.pitch for note in crowded.played.notes if note.start == 63] == [2]


def test_transposing_keeps_the_mode_and_says_so_when_another_is_asked_for(song):
    minor = replace(song, keys=((0.0, Key.parse("Em")),))
    for text in ("Bb", "bb", "Bbm", "Bb minor"):
        assert edits.transpose_to(minor, text).key == Key.parse("Bbm")
    with pytest.raises(SidemanError, match=r"keeps the mode: A gives A major.*--key Am"):
        edits.transpose_to(song, "Am")
    with pytest.raises(SidemanError, match="keeps the mode: Bb gives B♭ minor"):
        edits.transpose_to(minor, "Bb major")


@pytest.mark.parametrize("bpm", [0, -90, 601, float("nan")])
def test_a_tempo_that_nobody_could_play_is_refused(song, bpm):
    with pytest.raises(SidemanError, match="from 10 to 600"):
        edits.set_tempo(song, bpm)


def test_sections_can_be_divided_renamed_and_joined_again(song):
    divided = form.begin_section(song, 6, "Pre-Chorus")
    assert divided.sections[:2] == ((0, 24, "verse"), (24, 32, "prechorus"))
    assert form.rename_section(divided, 1, "B").section_labels[1] == "Part b"
    assert form.move_section_start(divided, 2, 6).sections[1] == (24, 64, "chorus")
    with pytest.raises(SidemanError, match="heading"):
        form.rename_section(song, 0, "Am7")


def test_places_are_named_as_musicians_count(song):
    assert stretch(song, "5.3") == (18, 20)
    assert stretch(song, "5.2-6.1") == (17, 21)
    assert stretch(song, "Verse2") == (64, 96)
    assert bar_indexes(song, ["1-2,4", "32"]) == [0, 1, 3, 31]
    for place in ("0", "33", "5.5", "8-5", "bridge", "chorus 3", ""):
        with pytest.raises(SidemanError):
            stretch(song, place)


def test_a_chart_without_a_melody_cannot_be_regenerated():
    with pytest.raises(SidemanError, match="melody"):
        regenerate(song_of_chart(read_chart("C G"), "two bars"), [0], seed=1)


def test_undo_then_regenerate_gives_a_new_seed_and_ends_the_redo(song):
    first = History(song).after("type", typed(song, "1", "F"))
    undone = first.undo()
    assert undone.next_seed != History(song).next_seed
    assert undone.after("lock", edits.lock(song, [0])).future == ()
    with pytest.raises(SidemanError, match="nothing to undo"):
        undone.undo()


CHORDS = st.none() | st.builds(
    Chord, st.integers(0, 11), st.sampled_from(list(QUALITIES.values())), st.integers(0, 11)
)
METERS = st.sampled_from([Meter(), Meter(3, 4), Meter(6, 8), Meter(5, 4), Meter(7, 8)])


def some_edit(draw, song):
    """The name of an edit, and the song after it."""
    bars = st.integers(0, len(song.bars) - 1)
    sections = st.integers(0, len(song.sections) - 1)
    first = draw(bars)
    run = range(first, min(first + draw(st.integers(1, 12)), len(song.bars)))
    start, end = song.bars[run[0]].start, song.bars[run[-1]].end
    choices = {
        "regenerate": lambda: regenerate(song, run, draw(st.integers(1, 99))),
        "type": lambda: edits.set_chords(song, start, end, draw(st.lists(CHORDS, max_size=3))),
        "lock": lambda: edits.lock(song, run),
        "split": lambda: form.split_section(song, draw(sections)),
        "link": lambda: form.link_section(song, draw(sections), draw(sections)),
        "divide": lambda: form.begin_section(song, first, "bridge"),
        "start": lambda: form.move_section_start(song, draw(sections), first),
        "move": lambda: move_section(song, draw(sections), draw(sections)),
        "transpose": lambda: edits.transpose(song, draw(st.integers(-5, 5))),
    }
    name = draw(st.sampled_from(list(choices)))
    with suppress(SidemanError):
        return name, choices[name]()
    return name, song


@settings(max_examples=30, phases=[Phase.generate])
@given(st.data(), METERS)
def test_locks_hold_and_undo_restores_exactly_through_a_saved_file(tmp_path_factory, data, meter):
    first = draft(example_piece(), "Any", Brief(meter=meter)).song
    history = History(edits.lock(first, data.draw(st.sets(st.integers(0, 20), max_size=8))))
    seen = [history.song]
    for _ in range(6):
        before = history.song
        name, after = some_edit(data.draw, before)
        if name not in ("move", "transpose"):
            assert before.locks.isdisjoint(edits.changed_bars(before, after))
        history = history.after(name, after)
        seen += [after] if after != before else []
    chart = read_chart(working_chart(history.song))
    assert chart.sections == history.song.sections
    assert [span.chord for span in chart.chords] == [span.chord for span in history.song.chords]

    path = tmp_path_factory.mktemp("songs") / "any.sideman"
    for expected in reversed(seen[:-1]):
        document.save(history, path)
        history = document.load(path).undo()
        assert history.song == expected
    document.save(history, path)
    history = document.load(path)
    for expected in seen[1:]:
        history = history.redo()
        assert history.song == expected
