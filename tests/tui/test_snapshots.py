"""The text of each view at two sizes, from fixed data. SNAPSHOTS=new writes them afresh."""

import os
from pathlib import Path

import pytest

from scripts.tui import material
from sideman.bridge.settings import Settings
from sideman.music.symbols import parse_symbol
from sideman.songs import edits, suggesting
from sideman.takes import study
from sideman.takes.comparison import MissedNote, PlayedNote
from sideman.takes.library import Library
from sideman.tui.link import Changed
from tests.tui.musician import saved_song, studio

pytestmark = [
    pytest.mark.usefixtures("no_band"),
    pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["small", "large"]),
]

STATE = {
    **{"ready": True, "pid": 1, "mode": "chart", "transport": "playing", "daw_leads": True},
    **{"tempo": 96.2, "tempo_source": "daw", "meter": "3/4", "beats": 3, "bar": 12, "beat": 2},
    **{"chord": {"symbol": "B♭m7"}, "next_chord": {"symbol": "E♭7"}, "key": "A♭ major"},
    **{"section": "verse", "next_section": "chorus", "style": "jazz", "groove": "jazz-waltz"},
    **{"intensity": 0.7, "keys": [58, 65, 68], "loop": None, "learning": None, "synth": None},
    **{"chart": {"title": "Last Ferry"}, "recording": True, "backend": "jack", "feedback": []},
    "settings": Settings(mute=("drums",)).as_json(),
    "links": [{"role": "band", "name": "Rack", "port": None}],
    "activity": {"in": 120, "clock": 3456, "thru": 120, "band": 789},
}


async def matches(musician, view, size):
    await musician.pilot.pause()
    path = Path(__file__).with_name("snapshots") / f"{view}-{size[0]}x{size[1]}.txt"
    if os.environ.get("SNAPSHOTS") == "new":
        path.write_text(musician.screen, "utf-8")
    assert musician.screen == path.read_text("utf-8")


async def test_compose(size, monkeypatch):
    ranked = [(parse_symbol(name), share) for name, share in (("C", 0.6), ("Am", 0.2), ("D", 0))]
    monkeypatch.setattr(suggesting, "other_chords", lambda *_: ranked)
    song = edits.lock(edits.type_chords(material.song(), 12, 16, "B7"), range(2))
    async with studio(saved_song(song=song), size) as writer:
        await writer.sees("bar 1 of 32")
        await writer.press("right", "right", "right")
        await writer.sees("bar 4 of 32", "60%")
        await matches(writer, "compose", size)


async def test_live(size):
    async with studio(saved_song(), size) as player:
        player.app.link.state = STATE
        player.app.post_message(Changed())
        await player.press("2")
        await player.sees("Last Ferry")
        await matches(player, "live", size)


def fixed_study(library, take, rival):
    notes = [
        PlayedNote(*note, "correct", 0, note.pitch, None) for note in material.verse().pitched_notes
    ]
    notes[4] = notes[4]._replace(pitch=72, verdict="wrong")
    notes[6] = notes[6]._replace(end_s=4.5, held="short")
    notes[8] = notes[8]._replace(verdict="extra")
    notes[16] = notes[16]._replace(held="long")
    missed = notes.pop(11)
    visits = [study.Visit(f"{n + 1}", 4 * n, 4 * n + 4, 50 + 7 * n, n / 40, 96) for n in range(8)]
    misses = [MissedNote(0, missed.pitch, missed.onset_s)]
    return study.Study(take, material.verse(), notes, misses, visits, ["Practise bar 1."], True)


async def test_takes(size, monkeypatch):
    monkeypatch.setattr(study, "study", fixed_study)
    for number, (mark, grade) in enumerate(
        ((2.1, "poor"), (3.0, "fair"), (4.4, "good"), (3.9, None))
    ):
        marks = {"overall": mark, "rhythm": mark + 0.2, "expressiveness": 3.0, "grade": grade}
        facts = {"name": "Keeper" * (mark > 4), "starred": mark > 4, "accuracy": mark / 5}
        kind = {"reviewed": True, "style": "pop", "passage": "verse"}
        material.add_take(Library(), number, material.verse(), **marks, **facts, **kind)
    async with studio(saved_song(), size) as pupil:
        await pupil.press("3")
        await pupil.sees("✕ wrong")
        await matches(pupil, "takes", size)
