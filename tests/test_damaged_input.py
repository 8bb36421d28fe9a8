"""Whatever a parser lets through is then used, since a value can be read and still do harm."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from scripts.bridge.rig import Rig
from sideman.bridge import endpoint
from sideman.bridge.settings import Settings, load_settings, save_rig, settings_path
from sideman.cli import main
from sideman.errors import SidemanError
from sideman.music.performance import Performance
from sideman.music.reading import read_piece
from sideman.presets.controllers import controller_files, load_controller
from sideman.presets.grooves import groove_file, load_grooves, user_folder
from sideman.songs import document, edits
from sideman.songs.export import Rendering, export_bytes
from sideman.songs.history import History, Step
from sideman.songs.opening import open_history, song_of_lead_sheet
from sideman.takes.filing import file_journals
from sideman.takes.library import Library
from sideman.takes.take import Take, sidecar_bytes
from tests.fuzzing import fuzz

EXAMPLES = Path(__file__).parents[1] / "examples"
CHARTS = [
    (EXAMPLES / "last-ferry.txt").read_bytes(),
    b"{title: Tide}\n{key: Eb}\n{tempo: 90}\n{capo: 2}\n{soc}\n[C]Out [G7/B]far\n{eoc}\n{chorus}\n",
    b"Time: 3/4\n[A]\n|: C . G | % |1. F/A / / :|2. N.C. | x3\n[B]\n| 5/4 Dm7(b5) | G13 |\n[A]\n",
]
SCORE = b"""<score-partwise>
<part-list><score-part id="P"><part-name>Voice</part-name>
<midi-instrument><midi-channel>1</midi-channel><midi-program>54</midi-program></midi-instrument>
</score-part></part-list><part id="P">
<measure number="0" implicit="yes"><attributes><divisions>2</divisions>
<time><beats>3</beats><beat-type>4</beat-type></time>
<transpose><chromatic>-2</chromatic><octave-change>1</octave-change></transpose></attributes>
<direction><direction-type><rehearsal>Verse</rehearsal></direction-type>
<direction-type><metronome><beat-unit>quarter</beat-unit><per-minute>80</per-minute></metronome>
</direction-type></direction>
<note><pitch><step>G</step><octave>4</octave></pitch><duration>2</duration></note>
</measure><measure number="1">
<barline location="left"><repeat direction="forward"/></barline>
<sound tempo="96" dynamics="70" segno="s"/>
<harmony><root><root-step>B</root-step><root-alter>-1</root-alter></root><kind>dominant</kind>
<bass><bass-step>D</bass-step></bass><offset>1</offset><degree><degree-value>9</degree-value>
<degree-alter>1</degree-alter><degree-type>add</degree-type></degree></harmony>
<note><grace/><pitch><step>D</step><octave>5</octave></pitch></note>
<note dynamics="90"><pitch><step>C</step><alter>1</alter><octave>5</octave></pitch>
<duration>6</duration><tie type="start"/></note>
<backup><duration>6</duration></backup>
<forward><duration>2</duration></forward>
<note><pitch><step>E</step><octave>3</octave></pitch><duration>4</duration></note>
<note><chord/><pitch><step>G</step><octave>3</octave></pitch><duration>4</duration></note>
</measure><measure number="2">
<barline location="left"><ending number="1, 2" type="start"/></barline>
<note><pitch><step>C</step><alter>1</alter><octave>5</octave></pitch><duration>6</duration></note>
<barline><ending number="1, 2" type="stop"/><repeat direction="backward" times="3"/></barline>
</measure><measure number="3">
<note><rest/><duration>6</duration></note>
<sound dalsegno="s"/>
</measure></part></score-partwise>"""
JOURNAL = b"""{"format": 1, "played_at": "2027-01-04T18:30:00.000+00:00"}
[-0.5,"bar",120.000,4,4]
[0.0,"midi","903c50"]
[0.1,"midi","b0407f"]
[0.4,"midi","803c00"]
[0.5,"chord","Bbm7"]
[1.5,"bar",90.000,6,8]
[1.6,"midi","914050"]
[2.5,"end"]
"""
REQUESTS = [
    {"do": "status", "id": 7},
    {"do": "set", "settings": {"tempo": 96, "meter": "6/8", "key": "F#m", "mute": ["bass"]}},
    {"do": "set", "settings": {"groove": "bossa", "intensity": 0.7, "split": "C4", "count_in": 0}},
    {"do": "set", "settings": {"controller": "pedals", "bindings": {"cc 67 channel 1": "fill"}}},
    {"do": "act", "control": "start-stop"},
    {"do": "learn", "control": "fill", "id": "a"},
    {"do": "midi", "message": [144, 60, 90]},
]


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def export(history):
    for kind in ("chart", "song", "midi"):
        export_bytes(history, kind, Rendering(programs=True))


@pytest.fixture
def song(tmp_path):
    return song_of_lead_sheet(read_piece(written(tmp_path / "a.xml", SCORE)), "Tide")


def test_charts(tmp_path):
    fuzz(lambda text: export(open_history(written(tmp_path / "chart.txt", text))), CHARTS, 60)


def test_song_files(song, tmp_path):
    history = History(edits.lock(edits.transpose(song, 2), [1]), (Step("transpose", song),))
    saved = document.document_bytes(history)
    fuzz(lambda text: export(document.load(written(tmp_path / "a.sideman", text))), [saved], 200)


def test_musicxml(tmp_path):
    def use(content):
        piece = read_piece(written(tmp_path / "score.musicxml", content))
        assert all(0 <= a <= b and 0 <= pitch < 128 for a, b, pitch, _ in piece.pitched_notes)
        Performance.of(piece)
        export(History(song_of_lead_sheet(piece, "Tide")))

    fuzz(use, [SCORE], 150)


def test_grooves(song):
    history = History(replace(song, groove="mine"))

    def use(content):
        written(user_folder() / "mine.toml", content)
        export_bytes(history, "midi", Rendering(programs=True))

    fuzz(use, [groove_file(name).read_bytes() for name in load_grooves()], 300)


def test_controller_presets(private_home):
    def use(content):
        written(private_home / "controllers" / "mine.toml", content)
        assert all(trigger.number < 128 for trigger in load_controller("mine").bindings)

    fuzz(use, [path.read_bytes() for path in controller_files().values()], 500)


def test_settings():
    def use(content):
        written(settings_path(), content)
        json.dumps(load_settings().as_json(), allow_nan=False)

    chosen = {"controller": "pedals", "bindings": {"note 36": "tap"}, "inputs": ["Keystation 49"]}
    save_rig(Settings().rig() | chosen)
    fuzz(use, [settings_path().read_bytes()], 500)


def test_control_messages():
    with Rig() as rig:
        _, client = rig.serve("--backend", "none")
        link, token = endpoint.connect(30)
        rig.enter_context(link)
        replies = rig.enter_context(link.makefile("rb"))

        def use(line):
            link.sendall(line.replace(b"\n", b" ") + b"\n")
            if "error" in (reply := json.loads(replies.readline())):
                raise SidemanError(reply["error"])

        fuzz(use, [endpoint.encode({**fields, "token": token}) for fields in REQUESTS], 300)
        assert client.status()["ready"]


def test_journals():
    library = Library()

    def use(content):
        path = written(library.journal_folder / "take.journal", content)
        if problems := file_journals(library):
            assert path.read_bytes() == content
            raise SidemanError(problems[0][1])
        take = library.get("take")
        assert len(library.piece(take).tracks[0].notes) <= take.notes
        library.midi_path(take).unlink()
        library.sidecar_path("take").unlink()

    fuzz(use, [JOURNAL], 200)


def test_sidecars(song):
    library, when = Library(), datetime(2027, 1, 4, tzinfo=UTC).isoformat()
    take = Take("take", when, 9, 4.5, 96.0, name="Tide", reviewed=True, style="pop", overall=3.5)
    take = take._replace(rhythm=3.0, expressiveness=4.0, accuracy=0.9, passage="take", grade="fair")
    library.add(take, export_bytes(History(song), "midi", Rendering()))

    def use(content):
        written(library.sidecar_path("take"), content)
        main(["takes"])
        json.dumps(library.get("take"), allow_nan=False)

    fuzz(use, [sidecar_bytes(take)], 100)
