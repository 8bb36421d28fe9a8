from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sideman.errors import SidemanError
from sideman.music.charts.chart import Chart
from sideman.music.charts.reader import load_chart, read_chart
from sideman.music.charts.writer import chart_text
from sideman.music.chords import QUALITIES, Chord, ChordSpan, merged
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.sections import Section
from sideman.music.symbols import symbol
from sideman.music.tempo import TempoMap


def heard(text):
    """Each chord, with its length in quarter notes unless that is 4."""
    return " ".join(
        symbol(chord) + (f":{end - start:.3g}" if end - start != 4 else "")
        for start, end, chord in read_chart(text).chords
    )


def form(text):
    return " ".join(f"{name}@{start:g}" for start, _, name in read_chart(text).sections)


@pytest.mark.parametrize(
    "text",
    [
        "D Bm G A",
        "D, Bm, G, A",
        "D-Bm-G-A",
        "D – Bm – G – A.",
        "D -> Bm → G > A",
        "D / Bm / G / A",
        "D/// Bm/// G/// A///",
        "D //// Bm //// G //// A ////",
        "d bm g a",
        "D | Bm | G | A",
        "|D|Bm|G|A|",
        "|| D | Bm |\n| G | A |]",
        "| D . . . | Bm . . . | G - - - | A / / / |.",
        "D\xa0\xa0Bm\u200b\tG\u3000A\r",
        "D  Bm\rG  A",
        "D   (Bm)   G*  A (let ring)",
        "D B minor G A",
        "1. D Bm\n2. G A",
        "- D Bm\n- G A",
        "Chords: D Bm G A",
        "Chords: A Bm D G\nD Bm G A",
        "[D]Tide is [Bm]out, I said it twice, [*softly]I'm [G]fine [A]",
        "[D] [Bm]\n[G]\n[A]",
        "[tab][ch]D[/ch]  [ch]Bm[/ch]\nslack water[/tab]\n[ch]G[/ch] [ch]A[/ch]",
        "D    Bm\nA gull went by\nG     A\nAm I awake\nA\u2019s and more\nAm I\nGo\nAh Ah",
        "D Bm\nA  -  men\nG A\nA minor thing\nEm casa\nBe\nDad\nOver the bridge\nA-ha",
        "| D | Bm |\n| slack water and | a falling glass |\n| G | A |",
        "A Day Out\nby The Oars\nAC/DC\nTuning: E A D G B E\nCapo 2\nKey: D\n\nD Bm G A",
        "Plan B\nKey of D | 96 bpm | 4/4\nStrumming: D DU UDU\nD D U U D U\nD Bm G A",
        "Bb Blues\n\nD  xx0232\nBm: x-2-4-4-3-2\nD Bm G A\ne|--2--3--|\nA|-----0---|\n------",
        "# from the notebook\n```\n| D | Bm | G | A |  # bars 1-4\n```\n// G7 once",
        "{t:Oars}\n{define: G base-fret 1 frets 3 2 0 0 0 3}\n{sot}\nE\n{eot}\n[D]a[Bm]b[G]c[A]d",
        "{key: C}\n{transpose: 2}\n{sog}\n| C . . . | Am . . . | F . . . | G . . . |\n{eog}",
    ],
)
def test_one_progression_however_it_is_typed(text):
    assert heard(text) == "D Bm G A"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| D A | G Em A |", "D:2 A:2 G:1.33 Em:1.33 A:1.33"),
        ("| D / / A | G /// A / | D // G // |", "D:3 A:1 G:3 A:1 D:2 G:2"),
        ("| D - A | G - - A | D, G |", "D:2 A:2 G:3 A:1 D:2 G:2"),
        ("| D | / / A / | | G |", "D:6 A:6 G"),
        ("D / / / G / A / D / / / / / / /", "D G:2 A:2 D:8"),
        ("| D G | % | A | ./. |", "D:2 G:2 D:2 G:2 A:8"),
        ("| D | G | %% | A |", "D G D G A"),
        ("D % G N.C.", "D:8 G N.C."),
        ("D (2 bars) G (1 bar)", "D:8 G"),
        ("6/8\n| D | G A |", "D:3 G:1.5 A:1.5"),
        ("Waltz in 3/4\nD G", "D:3 G:3"),
        ("{time: 3/4}\n[D]one [G]two", "D:3 G:3"),
        ("3/4 | D | G |", "D:3 G:3"),
        ("| D | 2/4 G | (4/4) A |", "D G:2 A"),
        ("D\n3/4 of the way there\nG", "D G"),
        ("| D7(b9, #11) | D6/9 | D-7 G- |", "D7♭9♯11 D6/9 Dm7:2 Gm:2"),
        ("| [D]Slack | water [G] [A] |", "D G:2 A:2"),
        ("| D7 (b9) | Am (maj7) | D//G |", "D7♭9 Am(maj7) D:3 G:1"),
        ("Page 1/2\nD\nB-b-baby, watch your\nG\nhead", "D G"),
        ("| Do | Go |", "Ddim Gdim"),
    ],
)
def test_chords_get_the_beats_they_were_given(text, expected):
    assert heard(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("||: D | G :|| x3\nA", "D G D G D G A"),
        ("|: D | G x3 :| A", "D G D G D G A"),
        ("𝄆 D | G 𝄇 A", "D G D G A"),
        ("| A |: D | G :||: E | F :|", "A D G D G E F E F"),
        ("|: D | G |\n| A | E :| (2x)", "D G A E D G A E"),
        ("|: D G :|", "D:2 G:2 D:2 G:2"),
        ("D | G :| A", "D G D G A"),
        ("|: D |1. G :|2. A | E |", "D G D A E"),
        ("|: D |1 G :|2 A :|3 E |", "D G D A D E"),
        ("|: D | [1.2. G :| [3. A |", "D G D G D A"),
        ("|: D |\n1st ending: | G :|\n2nd ending: | A |", "D G D A"),
        ("A\nD G (x2)\nE", "A D G D G E"),
        ("D G ×2 A E 2 times", "D G D G A E A E"),
        ("A (D G) x2", "A D G D G"),
        ("E\n\nD G\nA B\n(repeat)", "E D G A B D G A B"),
        ("D    G\nrow on (x2)\nA\nI told you twice", "D G D G A"),
        ("[D]row [G]on [x2]", "D G D G"),
        ("| D | G | Fine\n| A | D.C. al Fine", "D G A D G"),
        ("| E |\n𝄋 | D | To Coda | A | D.S. al Coda\nCoda\n| G |", "E D A D G"),
    ],
)
def test_repeats_are_played_out(text, expected):
    assert heard(text) == expected


@pytest.mark.parametrize(
    ("verse", "chorus"),
    [
        ("[Verse 1]\n", "[Chorus]\n"),
        ("VERSE:\n", "Refrain:\n"),
        ("Verse One\n", "Final Chorus (all sing)\n"),
        ("## Verse 2\n", "**Chorus**\n"),
        ("(Verse)\n", "--- CHORUS ---\n"),
        ("V1: ", "Ch: "),
        ("[Verse 1: Ann] ", "Chorus - "),
        ("1st verse ", "**Chorus:** "),
        ("Verse A\n", "[Chorus 4/4]\n"),
        ("{c: Verse 1}\n", "{soc}\n{comment: Chorus}\n"),
        ('{start_of_verse: label="Verse 1"}\n', "{eov}\n{start_of_chorus: Final}\n"),
    ],
)
@pytest.mark.parametrize("bars", [("A D", "G E"), ("| A | D |", "|G|E|"), ("[A] [D]", "[G] [E]")])
def test_headings_name_the_sections(verse, chorus, bars):
    text = f"Cambridge Bridge Song\n\n{verse}{bars[0]}\n\n{chorus}{bars[1]}\n"
    assert (heard(text), form(text)) == ("A D G E", "verse@0 chorus@8")


@pytest.mark.parametrize(
    ("text", "chords", "sections"),
    [
        ("[Chorus]\nG A\n[Verse]\nD\n[Chorus]\n", "G A D G A", "chorus@0 verse@8 chorus@12"),
        ("Verse 1\nD\nBridge\nG\nVerse 2\nonly words", "D G D", "verse@0 bridge@4 verse@8"),
        ("[Chorus] x2\nG A", "G A G A", "chorus@0 chorus@8"),
        ("Intro: G A x2\nPre-Chorus\nD", "G A G A D", "intro@0 prechorus@16"),
        ("Chorus\nG\nSolo\nD\nRepeat chorus", "G D G", "chorus@0 solo@4 chorus@8"),
        (
            "{soc}\n[G]a\n{eoc}\n[D]b\n{chorus}\n[A]c",
            "G D G A",
            "chorus@0 verse@4 chorus@8 verse@12",
        ),
        ("[A]\n| D |\n[B]\n| G |\n[A]", "D G D", "part a@0 part b@4 part a@8"),
        ("A: | D |\nB: | G |\nTag: E", "D G E", "part a@0 part b@4 tag@8"),
        (
            "E\n[Verse]\n|: D | G :|\n[Big finish]\nA",
            "E D G D G A",
            "intro@0 verse@4 big finish@20",
        ),
        ("Verse\nD\nShe said:\nG\nMiddle 8\nA", "D G A", "verse@0 bridge@8"),
    ],
)
def test_sections_follow_the_road_map(text, chords, sections):
    assert (heard(text), form(text)) == (chords, sections)


@pytest.mark.parametrize(
    ("text", "line", "quoted"),
    [
        ("| D |\n| Bmn7 | G |", 2, "Bmn7"),
        ("| D | Xyz |", 1, "Xyz"),
        ("| H7 |", 1, "H7"),
        ("D G\nwords here\nAmja7\nmore words", 3, "Amja7"),
        ("D Hm G", 1, "Hm"),
        ("D G\nAm     Fmoj\nsome words", 2, "Fmoj"),
        ("D G\nXm G", 2, "Xm"),
        ("D G\nD-Bmx-G", 2, "D-Bmx-G"),
        ("D a G", 1, "a"),
        ("D G (Amja7)", 1, "Amja7"),
        ("| D7(b9 | G |", 1, "D7(b9"),
        ("| D/H |", 1, "D/H"),
        ("Intro: D Gsuss", 1, "Gsuss"),
        ("[D]row [Gx]on", 1, "Gx"),
        ("[D]row\n[Q]on", 2, "Q"),
        ("[D]row\n[Gmja7]", 2, "Gmja7"),
        ("| I | IV | V |", 1, "I"),
        ("| % | D |", 1, "%"),
        ("D\n|: G | A |\nD", 2, "|:"),
        ("Time: 4/5\nD", 1, "4/5"),
    ],
)
def test_what_cannot_be_read_is_quoted_with_its_line(text, line, quoted):
    with pytest.raises(SidemanError) as refusal:
        read_chart(text)
    assert f"line {line}: " in str(refusal.value)
    assert repr(quoted) in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"only words here", "no chords"),
        ("D G".encode("utf-16"), "UTF-8"),
        (b"| D | x999999", "4,000 bars"),
        (b"D " * 600_000, "1 MB"),
    ],
)
def test_a_file_that_is_no_chart_is_refused(tmp_path, content, cause):
    (tmp_path / "chart.txt").write_bytes(content)
    with pytest.raises(SidemanError, match=cause):
        load_chart(tmp_path / "chart.txt")


def test_the_head_of_a_chart_gives_title_key_tempo_and_capo():
    chart = read_chart("Slack Water\nKey: F#m  Tempo: 84  Time: 6/8\nCapo on 2nd fret\nF#m D")
    assert (chart.title, chart.key, chart.capo) == ("Slack Water", Key(6, minor=True), 2)
    assert (chart.tempo, chart.end) == (TempoMap.constant(84), 6)


def test_a_question_mark_leaves_its_beats_open():
    chart = read_chart("| D | ? | G ? |")
    assert ([span[:2] for span in chart.chords], chart.end) == ([(0, 4), (8, 10)], 12)


@st.composite
def charts(draw):
    kinds = st.sampled_from([Meter(), Meter(3, 4), Meter(6, 8), Meter(7, 8), Meter(1, 4)])
    meters = draw(st.lists(kinds, min_size=1, max_size=9))
    *starts, end = accumulate((meter.length for meter in meters), initial=0.0)
    edges = sorted({0, *draw(st.sets(st.integers(0, int(4 * end) - 1), max_size=20)), 4 * end})
    qualities = st.sampled_from(list(QUALITIES.values()))
    chords = st.none() | st.builds(Chord, st.integers(0, 11), qualities, st.integers(0, 11))
    spans = [ChordSpan(a / 4, b / 4, draw(chords)) for a, b in pairwise(edges)]
    cuts = sorted({0.0, *draw(st.sets(st.sampled_from(starts))), end})
    names = st.sampled_from(["verse", "chorus", "prechorus", "part a", "strum part"])
    return Chart(
        chords=merged(span for span in spans if draw(st.integers(0, 9))),
        end=end,
        sections=tuple(Section(a, b, draw(names)) for a, b in pairwise(cuts)),
        meters=MeterMap.from_events(zip(starts, meters, strict=True)),
        tempo=TempoMap.constant(draw(st.integers(40, 200))),
        key=draw(st.builds(Key, st.integers(0, 11), st.booleans())),
        title=draw(st.sampled_from(["", "A", "Chorus", "3/4 | G # [Am] {soc}"])),
    )


@settings(max_examples=150)
@given(charts(), st.booleans())
def test_whatever_is_printed_reads_back_the_same(chart, numerals):
    assert read_chart(chart_text(chart, numerals=numerals, remark=lambda _: "Gm x2")) == chart
