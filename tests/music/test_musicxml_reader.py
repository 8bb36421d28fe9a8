import zipfile

import pytest

from sideman.errors import SidemanError
from sideman.music.meter import Meter
from sideman.music.reading import read_piece
from sideman.music.symbols import parse_symbol

OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'
TIE = '<tie type="start"/>'


def note(name, beats=4, more=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1:] or 4}</octave></pitch>"
    return f"<note>{more}{pitch}<duration>{round(12 * beats)}</duration></note>"


def grace(name):
    return note(name, 0, "<grace/>").replace("<duration>0</duration>", "")


def direction(inner, sound=""):
    return f"<direction><direction-type>{inner}</direction-type>{sound}</direction>"


def words(text):
    return direction(f"<words>{text}</words>")


def ending(numbers):
    return f'<barline location="left"><ending number="{numbers}" type="start"/></barline>'


def harmony(root, kind, *degrees, more=""):
    changes = "".join(
        f"<degree><degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter>"
        f"<degree-type>{action}</degree-type></degree>"
        for action, value, alter in degrees
    )
    root = f"<root><root-step>{root}</root-step></root>"
    return f"<harmony>{root}<kind>{kind}</kind>{changes}{more}</harmony>"


def score(*measures, attributes="", entry=""):
    time = "<time><beats>4</beats><beat-type>4</beat-type></time>"
    head = f"<attributes><divisions>12</divisions>{time}{attributes}</attributes>"
    body = "".join(
        f'<measure number="{number}">{head * (number == 1)}{measure}</measure>'
        for number, measure in enumerate(measures, 1)
    )
    parts = f'<score-part id="P"><part-name>Tune</part-name>{entry}</score-part>'
    return (
        f'<score-partwise><part-list>{parts}</part-list><part id="P">{body}</part></score-partwise>'
    )


@pytest.fixture
def read(tmp_path):
    def read(*measures, **options):
        (tmp_path / "song.musicxml").write_text(score(*measures, **options), encoding="utf-8")
        return read_piece(tmp_path / "song.musicxml")

    return read


def timed(piece):
    return [note[:3] for note in piece.pitched_notes]


SEGNO, CODA = direction("<segno/>"), direction("<coda/>")
THRICE = CLOSE.replace("/>", ' times="3"/>')
ROADMAPS = {
    "a repeat": (["@", OPEN + "@", "@" + CLOSE, "@"], "123234"),
    "three times from the top": (["@" + THRICE, "@"], "1112"),
    "two strains with no opening signs": (["@" + CLOSE, "@" + CLOSE], "1122"),
    "nested": ([OPEN + "@", OPEN + "@" + CLOSE, "@" + CLOSE], "12231223"),
    "endings": (["@", ending(1) + "@", "@" + CLOSE, ending(2) + "@", "@"], "123145"),
    "a shared ending": (["@", ending("1, 2") + "@" + CLOSE, ending(3) + "@"], "121213"),
    "misnumbered endings": (["@", ending(2) + "@" + CLOSE, ending(2) + "@"], "1213"),
    "a repeat never closed": (["@", OPEN + "@"], "12"),
    "al fine": (["@" + CLOSE, "@" + words("Fine"), "@" + words("D.C. al Fine")], "112312"),
    "da capo takes the last ending": (
        ["@", ending(1) + "@" + CLOSE, ending(2) + "@", '@<sound dacapo="yes"/>'],
        "12134134",
    ),
    "al coda": (
        [
            "@",
            SEGNO + "@" + words("To Coda"),
            "@" + words("D.S. al Coda"),
            CODA + OPEN + "@" + CLOSE,
        ],
        "123244",
    ),
    "coda signs alone": (["@", CODA + "@" + words("D.C. al Coda"), CODA + "@"], "1213"),
}


@pytest.mark.parametrize(("measures", "order"), ROADMAPS.values(), ids=ROADMAPS)
def test_repeats_and_jumps_are_played_out(read, measures, order):
    piece = read(*(text.replace("@", note(f"C{n}")) for n, text in enumerate(measures, 1)))
    assert timed(piece) == [(4 * i, 4 * i + 4, 12 + 12 * int(n)) for i, n in enumerate(order)]
    assert piece.bar_numbers == tuple(map(int, order))


def test_a_pickup_is_a_short_bar_and_completes_the_last_bar_on_the_repeat(read):
    piece = read(note("G", 1), note("C"), note("E", 3) + CLOSE)
    assert piece.meters.changes == ((0, Meter(1, 4)), (1, Meter(4, 4)))
    assert [bar.start for bar in piece.meters.bars(piece.end)] == [0, 1, 5, 9, 13]


def test_ties_tuplets_chords_grace_and_cue_notes(read):
    triplet = note("C", 2 / 3) + note("D", 2 / 3) + note("E", 2 / 3)
    piece = read(
        triplet + note("G", 2, TIE) + note("B", 2, "<chord/>"),
        note("G", 1)
        + note("G", 1, TIE)
        + note("F", 1, "<cue/>")
        + grace("A")
        + grace("B")
        + note("C5", 1),
    )
    assert [(round(a, 3), round(b, 3), pitch) for a, b, pitch in timed(piece)] == [
        *[(0, 0.667, 60), (0.667, 1.333, 62), (1.333, 2, 64), (2, 4, 71), (2, 5, 67), (5, 6, 67)],
        *[(6.75, 6.875, 69), (6.875, 7, 71), (7, 8, 72)],
    ]


def test_tempo_marks_count_their_own_beat_and_come_back_on_the_repeat(read):
    unit = "<beat-unit>quarter</beat-unit><beat-unit-dot/>"
    dotted = f"<metronome>{unit}<per-minute>c. 60</per-minute></metronome>"
    piece = read(
        direction(dotted) + note("C"),
        note("C", 2) + direction(dotted, '<sound tempo="50"/>') + note("C", 2) + CLOSE,
    )
    assert piece.tempo.changes == ((0, 90), (6, 50), (8, 90), (14, 50))


def test_a_tenor_sax_part_and_its_chords_sound_at_concert_pitch(read):
    down = "<diatonic>-1</diatonic><chromatic>-2</chromatic><octave-change>-1</octave-change>"
    piece = read(
        note("D5"),
        harmony("D", "major") + note("D5"),
        attributes=f"<transpose>{down}</transpose>",
        entry='<midi-instrument id="I"><midi-program>67</midi-program></midi-instrument>',
    )
    assert timed(piece) == [(0, 4, 60), (4, 8, 60)]
    assert (piece.tracks[0].program, piece.chords) == (66, ((4, 8, parse_symbol("C")),))


def test_each_drum_gets_its_own_key_on_the_drum_channel(read):
    kit = "".join(
        f'<midi-instrument id="{name}"><midi-unpitched>{key}</midi-unpitched></midi-instrument>'
        for name, key in (("kick", 37), ("hat", 43))
    )
    hit = '<note><unpitched/><duration>24</duration><instrument id="{}"/></note>'
    (drums,) = read(hit.format("hat") + hit.format("kick"), entry=kit).tracks
    assert drums.is_drums and [note.pitch for note in drums.notes] == [42, 36]


def test_a_piano_has_a_track_for_each_hand(read):
    back = "<backup><duration>48</duration></backup>"
    piece = read(note("E5") + back + note("C3", 4, "<staff>2</staff>"), note("D5"))
    assert [(track.name, len(track.notes)) for track in piece.tracks] == [
        ("Tune (right hand)", 2),
        ("Tune (left hand)", 1),
    ]
    assert piece.end == 8


def test_rehearsal_marks_and_section_words_are_markers_but_instructions_are_not(read):
    piece = read(
        direction("<rehearsal>A</rehearsal>") + words("dolce") + note("C"),
        words("Chorus") + note("C") + words("To Coda") + words("second time repeat the chorus"),
    )
    assert piece.markers == ((0, "A"), (4, "Chorus"))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (harmony("G", "dominant", ("alter", 5, 1), ("add", 9, -1)), "G7#5b9"),
        (harmony("G", "suspended-fourth", ("add", 7, 0)), "G7sus4"),
        (harmony("G", "dominant", ("add", 4, 0), ("subtract", 3, 0)), "G7sus4"),
        (harmony("C", "minor", ("add", 7, 1)), "Cm(maj7)"),
        (harmony("C", "dominant-13th", ("alter", 11, 1)), "C13#11"),
        (harmony("C", "major", more="<bass><bass-step>E</bass-step></bass>"), "C/E"),
        (harmony("C", "major", more="<inversion>2</inversion>"), "C/G"),
        (harmony("C", "other").replace("<kind>", '<kind text="6/9">'), "C6/9"),
        (harmony("C", "none"), "N.C."),
    ],
    ids=lambda text: text[-8:],
)
def test_chord_symbols_keep_their_altered_degrees(read, written, meant):
    assert read(written + note("C")).chords == ((0, 4, parse_symbol(meant)),)


def test_chords_over_one_note_share_it_unless_they_give_an_offset(read):
    late = harmony("G", "major", more="<offset>36</offset>")
    piece = read(
        harmony("C", "major") + harmony("A", "minor") + note("C"),
        harmony("F", "major") + late + note("C"),
    )
    assert [span.start for span in piece.chords] == [0, 2, 4, 7]


def test_compressed_and_utf16_files_read_alike_and_leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "a.xml").write_text(score(note("C")), encoding="utf-16")
    with zipfile.ZipFile(tmp_path / "b.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="full.xml"/></c>')
        archive.writestr("part.xml", score(note("D")))
        archive.writestr("full.xml", score(note("C")))
    assert [timed(read_piece(path)) for path in tmp_path.iterdir()] == [[(0, 4, 60)]] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (score(note("C"))[:-30], "cut short"),
        ("<html></html>", "not MusicXML"),
        ("PK\x03\x04 and no more", "damaged or cut short"),
        (score(note("C"), note("H")), "measure '2' is damaged"),
        (score(note("C")).replace(">12<", ">0<"), "measure '1' is damaged"),
        (score(note("C12")), "outside MIDI's range"),
        (score(harmony("C", "mystic") + note("C")), "measure '1': can't read the chord 'C mystic'"),
        (score(note("C") + THRICE.replace("3", "999999999")), "limit of 4,000 bars"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.xml").write_text(content)
    with pytest.raises(SidemanError, match=cause) as caught:
        read_piece(tmp_path / "bad.xml")
    assert "\n" not in str(caught.value)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(
        tmp_path / "big.mxl", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("score.xml", b" " * (65 << 20))
    with pytest.raises(SidemanError, match="limit of 64 MB"):
        read_piece(tmp_path / "big.mxl")


def test_a_guitar_sounds_an_octave_below_its_part(read):
    down = "<transpose><chromatic>0</chromatic><octave-change>-1</octave-change></transpose>"
    assert timed(read(note("E4"), attributes=down)) == [(0, 4, 52)]


def test_ornaments_are_listed_each_time_they_are_played(read):
    trill = "<notations><ornaments><trill-mark/><accidental-mark/></ornaments></notations>"
    piece = read(note("C", 2) + note("E", 2, trill) + CLOSE)
    assert piece.ornaments == ((2, 4, 64, "trill-mark"), (6, 8, 64, "trill-mark"))


@pytest.mark.parametrize("pairs", [[("3+2", 8)], [("1", 4), ("3", 8)]])
def test_an_added_metre_is_its_sum(read, pairs):
    time = "".join(f"<beats>{beats}</beats><beat-type>{unit}</beat-type>" for beats, unit in pairs)
    piece = read(note("C"), f"<attributes><time>{time}</time></attributes>" + note("D", 2.5))
    assert piece.meters.changes[-1] == (4, Meter(5, 8))


def test_divisions_may_change_inside_a_measure(read):
    finer = "<attributes><divisions>24</divisions></attributes>"
    assert timed(read(note("C", 2) + finer + note("D", 4))) == [(0, 2, 60), (2, 4, 62)]
