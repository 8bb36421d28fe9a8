import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sideman.errors import SidemanError
from sideman.music.analysis import clashes, numeral
from sideman.music.chords import Chord, ChordSpan, parse_label
from sideman.music.keys import Key
from sideman.music.notes import Note
from sideman.music.symbols import parse_symbol, symbol

SPELLINGS = {
    "C:maj": "C CM Cmaj Cmajor C/C",
    "C:min": "Cm C- Cmi Cmin Cminor CMIN C–",
    "C:maj7": "Cmaj7 CM7 CΔ CΔ7 C∆7 C△7 C^7 Cma7 CMA7 CMaj7 C7M Cj7 C(maj7) Cmaj⁷",
    "C:min7": "Cm7 C-7 Cmi7 CMI7 Cmin7 C−7",
    "C:hdim7": "Cø Cø7 CØ7 Cm7b5 Cm7(♭5) C-7b5 Cm7-5 Ch7 Cm7/5- Cmin7(b5)",
    "C:dim": "Cdim C° Co Cº Cmb5 Cm(b5)",
    "C:dim7": "Cdim7 C°7 Co7 Cº7 C˚7",
    "C:aug": "Caug C+ C+5 C(#5) Caug5",
    "C:aug(b7)": "C+7 C7+ Caug7 C7#5 C7+5 C7aug C7(♯5)",
    "C:aug(7)": "Cmaj7#5 C+M7 CΔ+ Caugmaj7",
    "C:minmaj7": "Cm(maj7) CmM7 Cmmaj7 C-Δ7 C-Δ Cm/maj7 CminMaj7 Cm7M Cm(M7) Cm#7",
    "C:sus4": "Csus Csus4 C4 C(sus4)",
    "C:sus4(b7)": "C7sus C7sus4 Csus7 C7(sus4) C7/4",
    "C:sus4(b7,9)": "C9sus4 C9sus",
    "C:sus2(4)": "Csus2sus4 Csus24",
    "C:maj(9)": "Cadd9 C(add9) C(9) C2 CAdd9",
    "C:min(9)": "Cmadd9 Cm(add9) Cm(9)",
    "C:maj6(9)": "C6/9 C69 C6add9 C6(9)",
    "C:min6(9)/b3": "Cm6/9/Eb Cm69/E♭",
    "C:7(b9)": "C7b9 C7(b9) C7-9 C7♭9",
    "C:7(b9,#11)": "C7(b9,#11) C7b9#11 C7(b9)(#11) C7(b9/#11)",
    "C:7(13)": "C7(13) C7add13 C7/13",
    "C:9(#11,13)": "C13#11",
    "C:5": "C5 C(no3) Comit3",
    "C#:9": "C#9 Db9",
    "Bb:5": "Bb5",
    "D:maj/3": "D/F# D/f# D/G♭",
    "N": "N.C. NC N.C n.c. N/C",
}


@pytest.mark.parametrize(("label", "spellings"), SPELLINGS.items())
def test_every_usual_spelling_is_the_same_chord(label, spellings):
    assert {text: parse_symbol(text) for text in spellings.split()} == dict.fromkeys(
        spellings.split(), parse_label(label)
    )


@pytest.mark.parametrize(
    "text",
    ["Gmja7", "H7", "C77", "C8", "Csus3", "C/H", "C/", "C7(b9", "Cadd", "Cmm", "Cm+7", "C/5", ""],
)
def test_a_doubtful_symbol_is_quoted_and_refused(text):
    with pytest.raises(SidemanError) as refusal:
        parse_symbol(text)
    assert repr(text) in str(refusal.value)


@settings(max_examples=400)
@given(
    st.builds(Chord, st.integers(0, 11), st.frozensets(st.integers(0, 22)), st.integers(0, 11)),
    st.builds(Key, st.integers(0, 11), st.booleans()),
)
def test_any_chord_reads_back_from_its_symbol(chord, key):
    assert parse_symbol(symbol(chord, key)) == chord


@pytest.mark.parametrize(
    ("typed", "key", "printed", "roman"),
    [
        ("A#-7", "Ab", "B♭m7", "ii7"),
        ("Gbø", "G", "F♯m7♭5", "viiø7"),
        ("D/Gb", "F", "D/F♯", "VI/♭2"),
        ("G/B", "C", "G/B", "V/7"),
        ("A#", "C", "B♭", "♭VII"),
        ("FΔ", "Am", "Fmaj7", "VImaj7"),
        ("Ab°", "Am", "G♯dim", "♯vii°"),
        ("C7(13)", "F", "C7(add13)", "V7(add13)"),
    ],
)
def test_chords_are_spelt_and_numbered_for_their_key(typed, key, printed, roman):
    chord, key = parse_symbol(typed), Key.parse(key)
    assert (symbol(chord, key), numeral(chord, key)) == (printed, roman)


def test_a_held_fourth_clashes_and_a_passing_one_does_not():
    passing = [Note(0, 0.5, 64), Note(0.5, 1, 65), Note(1, 2, 67)]
    held = Note(2, 4, 65)
    line = [*passing, held, Note(4, 8, 62)]
    assert clashes(ChordSpan(0, 8, parse_symbol("C")), line) == (held,)
    assert clashes(ChordSpan(2, 8, parse_symbol("Dm")), line) == ()
