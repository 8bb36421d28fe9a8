"""Files as the first release saved them. They must open whole for ever: never rewrite these."""

import json

import numpy as np
import pytest

from sideman.models.style import tag
from sideman.models.style.taggers import load_tagger, taught_path
from sideman.music.meter import Meter
from sideman.takes.library import Library
from sideman.takes.practice import playing_of, review_take
from tests.models.style import playing

ID = "20270104-152112-97da6e"
SIDECAR = (
    r'{"format": 1, "played_at": "2027-01-04T15:21:12.897+00:00", "notes": 12, "length_s": 7.93, '
    r'"bpm": 90.0, "recovered": false, "name": "F\u00fcr Anna", "starred": true, "own_style": '
    r'"hymn", "reviewed": true, "style": "unsure", "overall": 3.41, "rhythm": 4.94, '
    r'"expressiveness": 3.4, "accuracy": 0.917, "reference": "waltz-3c86efe7.mid", "passage": '
    r'"20270104-152112-97da6e", "sketch": "f5c7536b5a1c3e7d359f6ac0da7a827f01c275f6386420ce3326ab1'
    r'c4b46fad94497f0fa1cddccc061ae2b7424d83b2a9ebc6a67cfbb5bfdb89534ebdae14eeb", "grade": "fair",'
    r' "doubts": null}'
)
TAKE = bytes.fromhex(
    "4d546864000000060001000203c04d54726b0000003d00ff58040302180800ff51030a2c2b00ff0605473a6d616a"
    "9640ff51030a2c2b9640ff51030a2c2b00ff0605443a6d616a9640ff51030a2c2b00ff2f004d54726b0000008100"
    "ff030454616b6500b1407f0091433c86608143006091453f86608145006091474286608147006091484586608148"
    "0060914a488660814a006091474b86608147006091454e8660814500609149518660814900609147548660814700"
    "6091455786608145006091425a86608142006091435d86608143008300b1400000ff2f00"
)
REFERENCE = bytes.fromhex(
    "4d546864000000060001000203c04d54726b0000001300ff58040402180800ff510307a12000ff2f004d54726b00"
    "00007400ff030000904350874080434000904550874080454000904750874080474000904850874080484000904a"
    "508740804a4000904750874080474000904550874080454000904850874080484000904750874080474000904550"
    "874080454000904250874080424000904350874080434000ff2f00"
)
DOUBTS = "eJxjYGBgmDVT0p6Boc2JgaEAiB2AbAYHBgYFIHYA8hWAuMEOAHsxBcc="
JOURNAL = """{"format": 1, "played_at": "2027-01-04T15:21:12.897+00:00"}
[0.000000,"bar",90.000,3,4]
[0.000000,"chord","G:maj"]
[0.000000,"midi","b1407f"]
[0.000000,"midi","91433c"]
[0.600000,"midi","814300"]
[2.000000,"bar",90.000,3,4]
[2.000000,"chord","D:maj"]
[2.000000,"midi","914845"]
[2.600000,"midi","814800"]
[4.000000,"end"]
"""


@pytest.fixture
def folder(private_home):
    for name in ("journals", "references"):
        (private_home / "takes" / name).mkdir(parents=True)
    return private_home / "takes"


def test_a_reviewed_take_opens_with_its_name_marks_and_reference(folder):
    (folder / f"{ID}.json").write_text(SIDECAR)
    (folder / f"{ID}.mid").write_bytes(TAKE)
    (folder / "references" / "waltz-3c86efe7.mid").write_bytes(REFERENCE)
    library = Library()
    take = library.change(library.find("last")[0], starred=True)
    assert json.loads(SIDECAR).items() <= {"format": 1, **take._asdict()}.items()
    assert library.piece(take).markers == ((0, "G:maj"), (6, "D:maj"))
    notes = review_take(library, take).comparison.notes()
    assert [note.velocity for note in notes] == list(range(60, 96, 3))
    assert [(note.pitch, note.reference_pitch) for note in notes if note.verdict != "correct"] == [
        (73, 72)
    ]


def test_a_take_from_a_recording_keeps_its_doubts(folder):
    (folder / f"{ID}.json").write_text(SIDECAR.replace("null", f'"{DOUBTS}"'))
    (folder / f"{ID}.mid").write_bytes(TAKE)
    rows = playing_of(Library(), Library().get(ID)).rows
    assert rows[rows[:, 4] < 1][:, [0, 2, 4]].tolist() == [[0, 67, 0.75], [2, 48, 0.25]]


def test_a_journal_becomes_its_take(folder):
    (folder / "journals" / f"{ID}.journal").write_text(JOURNAL)
    (take,), problems = Library().listing()
    assert (take[:6], problems) == ((ID, "2027-01-04T15:21:12.897+00:00", 2, 2.6, 90, False), [])
    piece = Library().piece(take)
    assert piece.pitched_notes == [(0, 0.9, 67, 60), (3, 3.9, 72, 69)]
    assert (piece.markers, piece.meters.main(6)) == (((0, "G:maj"), (3, "D:maj")), Meter(3, 4))
    assert list(piece.tracks[0].controls) == [(0, 64, 127), (6, 64, 0)]


def teach(medium, inputs):
    """Small weights that give every input a say, so that no input can change its meaning."""

    def layer(rows, columns):
        return np.sin(np.arange((rows + 1) * columns, dtype=np.float32)).reshape(-1, columns)

    taught_path(medium).parent.mkdir(exist_ok=True)
    np.savez_compressed(
        taught_path(medium),
        format=1,
        styles=["boogie", ""],
        mean=np.zeros(inputs, np.float32),
        scale=np.full(inputs, 4, np.float32),
        first_layer=layer(inputs, 4),
        second_layer=4 * layer(4, 3),
        output_layer=layer(3, 8),
        priors=np.full((2, 4), 1 / 8),
        starts=np.tile([0.5, 0.3, 0.2], (2, 1)),
        transitions=np.tile(0.1 + 0.7 * np.eye(3), (2, 1, 1)),
        mixtures=np.tile(0.1 + 0.6 * np.eye(3, 4), (2, 1, 1)),
        temperature=1.5,
    )


def test_taught_styles_give_the_same_answers():
    teach("notes", 659)
    teach("audio", 747)
    scores = [tag(playing.play(style)).scores["boogie"] for style in playing.STYLES]
    assert scores == pytest.approx([0.39774, 0.40831, 0.42899, 0.4375, 0.42153], abs=1e-4)
    heard = load_tagger("audio")
    assert (heard.styles[-1], len(heard.taught.mean)) == ("boogie", len(heard.shipped.mean))
