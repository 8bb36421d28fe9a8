"""A lead sheet in MusicXML: the melody, chord symbols and section names on one staff."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from statistics import median
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sideman.music.chords import Chord, ChordSpan, merged, root_name
from sideman.music.keys import Key, alteration, in_ascii
from sideman.music.melody import Melody, top_line
from sideman.music.meter import Bar, Meter
from sideman.music.musicxml_harmony import kind_of
from sideman.music.musicxml_notes import Engraver, element
from sideman.music.musicxml_rhythm import exact, written_bars
from sideman.music.sections import Section
from sideman.music.symbols import NO_CHORD, suffix, symbol
from sideman.text import printable

_BARS_A_LINE = 4
_LOWEST_TREBLE = 57
# A tempo that holds for fewer quarter notes than this is the player's rubato.
_STEADY = 4
# Chords and other marks are placed to this share of a quarter note.
_MARK_STEPS = 24
_DOCTYPE = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC '
    b'"-//Recordare//DTD MusicXML 4.0 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
# MuseScore reports an error for a part with no instrument.
_PART_LIST = """<part-list><score-part id="P1">
<part-name print-object="no">Melody</part-name>
<score-instrument id="P1-I1"><instrument-name>Piano</instrument-name></score-instrument>
<midi-instrument id="P1-I1"><midi-program>1</midi-program></midi-instrument>
</score-part></part-list>"""


def lead_sheet(
    melody: Melody, chart: Sequence[ChordSpan], sections: Sequence[Section], key: Key, title: str
) -> bytes:
    """The melody is quantised beat by beat; rhythms already on a grid are kept exactly."""
    bars = melody.meters.bars(max([melody.end, *(span.end for span in chart)]))
    marks = [*_directions(melody, sections, bars), *_chord_symbols(chart, sections, key)]
    measures = _measures(melody, bars, key, marks)
    starts = [bar.start for bar in bars]
    _break_lines(measures, {bisect_right(starts, section.start) - 1 for section in sections})
    title = printable(title).strip()
    score = element(
        "score-partwise",
        *[element("work", element("work-title", title))] * bool(title),
        element("identification", element("encoding", element("software", "sideman"))),
        ElementTree.fromstring(_PART_LIST),
        element("part", *measures, id="P1"),
        version="4.0",
    )
    ElementTree.indent(score)
    return _DOCTYPE + ElementTree.tostring(score, encoding="utf-8", xml_declaration=False)


def _measures(
    melody: Melody, bars: Sequence[Bar], key: Key, marks: list[tuple[float, Element]]
) -> list[Element]:
    line = top_line(melody.notes)
    written = written_bars(line, bars)
    lengths = {value.length.denominator for values in written for value in values}
    divisions = math.lcm(_MARK_STEPS, *lengths)
    engraver = Engraver(key, divisions)
    pickup = len(bars) > 1 and bars[0].end < bars[1].end - bars[1].start
    measures, placed, shown = [], [], None
    for index, (bar, values) in enumerate(zip(bars, written, strict=True)):
        measures.append(measure := element("measure", number=str(index + (not pickup))))
        if (meter := bars[max(index, pickup)].meter) != shown:
            measure.append(element("attributes", _time(shown := meter)))
        placed += [(start, measure, [note]) for start, note in engraver.notes(bar, values)]
    # A mark stands before the note that sounds at its place.
    for at, mark in marks:
        place = Fraction(round(_MARK_STEPS * at), _MARK_STEPS)
        if place < exact(bars[-1].end):
            start, _, run = placed[bisect_right(placed, place, key=lambda entry: entry[0]) - 1]
            if offset := (place - start) * divisions:
                # The schema has it last in a chord symbol, and before a direction's <sound>.
                mark.insert(1 if mark.tag == "direction" else len(mark), element("offset", offset))
            run.insert(-1, mark)
    for _, measure, run in placed:
        measure.extend(run)
    low = bool(line) and median(note.pitch for note in line) < _LOWEST_TREBLE
    mode = element("mode", "minor" if key.minor else "major")
    measures[0][0][:] = [
        element("divisions", divisions),
        element("key", element("fifths", key.sharps), mode),
        *measures[0][0],
        element("clef", element("sign", "F" if low else "G"), element("line", 4 if low else 2)),
    ]
    if pickup:
        measures[0].set("implicit", "yes")
    return measures


def _time(meter: Meter) -> Element:
    return element("time", *map(element, ("beats", "beat-type"), meter))


def _directions(
    melody: Melody, sections: Sequence[Section], bars: Sequence[Bar]
) -> Iterator[tuple[float, Element]]:
    def direction(printed: Element, *played: Element) -> Element:
        return element("direction", element("direction-type", printed), *played, placement="above")

    for start, _, name in sections:
        yield start, direction(element("rehearsal", printable(name.title()).strip()))
    end, changes = bars[-1].end, melody.tempo.changes
    stops = [start for start, _ in changes[1:]] + [end + _STEADY]
    steady = {
        at: bpm for (at, bpm), stop in zip(changes, stops, strict=True) if stop - at >= _STEADY
    }
    if len(changes) > len(bars):
        steady = {}
    steady.setdefault(0.0, melody.tempo.mean_bpm(0, min([end, *steady])))
    dotted = melody.meters.main(end).is_compound
    for start, bpm in steady.items():
        metronome = element(
            "metronome",
            element("beat-unit", "quarter"),
            *[element("beat-unit-dot")] * dotted,
            element("per-minute", max(1, round(bpm / (1.5 if dotted else 1)))),
        )
        yield start, direction(metronome, element("sound", tempo=f"{bpm:.3f}"))


def _chord_symbols(
    chart: Sequence[ChordSpan], sections: Sequence[Section], key: Key
) -> Iterator[tuple[float, Element]]:
    # A chord that carries on into a new section is printed again there.
    opening = {section.start for section in sections}
    spans = merged(chart)
    printed = {span.end: None for span in spans} | {span.start: span.chord for span in spans}
    printed |= {span.start: span.chord for span in chart if span.start in opening}
    for start, chord in sorted(printed.items()):
        if chord or start:
            yield start, element("harmony", *_harmony(chord, key))


def _harmony(chord: Chord | None, key: Key) -> Iterator[Element]:
    if chord is None:
        # The schema wants a root even here.
        yield element("root", element("root-step", "C", text=""))
        yield element("kind", "none", text=NO_CHORD)
        return
    kind, degrees = kind_of(chord.intervals)
    yield _spelt("root", root_name(chord, key))
    yield element("kind", kind, text=in_ascii(suffix(chord.intervals)))
    if chord.inversion:
        yield _spelt("bass", symbol(chord, key).rpartition("/")[2])
    for action, number, alter in degrees:
        tags = "degree-value", "degree-alter", "degree-type"
        # The kind's text is the whole symbol already.
        yield element("degree", *map(element, tags, (number, alter, action)), print_object="no")


def _spelt(tag: str, name: str) -> Element:
    altered = [element(f"{tag}-alter", alteration(name))] * (len(name) > 1)
    return element(tag, element(f"{tag}-step", name[0]), *altered)


def _break_lines(measures: Sequence[Element], section_starts: set[int]) -> None:
    """Four bars a line, and a new line after a double bar for each section."""
    count = 0
    for index, measure in enumerate(measures):
        opens = index in section_starts and count > 0
        if opens:
            measures[index - 1].append(element("barline", element("bar-style", "light-light")))
        if opens or (
            count == _BARS_A_LINE and index + 1 < len(measures) and index + 1 not in section_starts
        ):
            measure.insert(0, element("print", new_system="yes"))
            count = 0
        count += measure.get("implicit") is None
    measures[-1].append(element("barline", element("bar-style", "light-heavy")))
