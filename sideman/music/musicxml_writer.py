"""A lead sheet in MusicXML: the melody, chord symbols and section names on one staff."""

# Much of music21 has no type hints.
# mypy: allow-untyped-calls

import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from statistics import median
from typing import Any
from xml.etree import ElementTree

import music21
from music21.musicxml.m21ToXml import ScoreExporter

from sideman.music.chords import Chord, ChordSpan, merged, root_name
from sideman.music.keys import Key, in_ascii
from sideman.music.melody import Melody, top_line
from sideman.music.meter import Bar
from sideman.music.musicxml_harmony import kind_of
from sideman.music.musicxml_rhythm import Value, exact, written_bars
from sideman.music.sections import Section
from sideman.music.symbols import NO_CHORD, suffix, symbol
from sideman.text import printable

_BARS_A_LINE = 4
_LOWEST_TREBLE = 57
# A tempo that holds for fewer quarter notes than this is the player's rubato.
_STEADY = 4
_DOCTYPE = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE score-partwise PUBLIC '
    b'"-//Recordare//DTD MusicXML 4.0 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">\n'
)


def lead_sheet(
    melody: Melody, chart: Sequence[ChordSpan], sections: Sequence[Section], key: Key, title: str
) -> bytes:
    """The melody is quantised beat by beat; rhythms already on a grid are kept exactly."""
    bars = melody.meters.bars(max([melody.end, *(span.end for span in chart)]))
    measures = _measures(melody, bars, key)
    starts = [bar.start for bar in bars]
    for at, mark in _marks(melody, chart, sections, key, bars):
        # A chord that was played a hair early belongs to the next bar.
        index = bisect_right(starts, at + 0.02) - 1
        if at < bars[-1].end - 0.02:
            measures[index].insert(max(0, Fraction(round(24 * (at - starts[index])), 24)), mark)
    _break_lines(measures, {bisect_right(starts, section.start) - 1 for section in sections})
    part: Any = music21.stream.Part(measures)
    part.partName = "Melody"
    part.style.printPartName = False
    player = music21.instrument.Piano()
    player.partId, player.instrumentId, player.instrumentAbbreviation = "P1", "P1-I1", None
    measures[0].insert(0, player)
    music21.stream.makeNotation.makeAccidentalsInMeasureStream(part)
    # Read back, a tie holds in music21 only if the notes at both ends state the same alteration.
    for note in part[music21.note.Note]:
        if note.tie and note.pitch.accidental is None:
            note.pitch.accidental = music21.pitch.Accidental("natural")
            note.pitch.accidental.displayStatus = False
    with warnings.catch_warnings(action="ignore"):
        music21.stream.makeNotation.makeBeams(part, inPlace=True)
    score = music21.stream.Score([part])
    score.metadata = music21.metadata.Metadata(title=printable(title).strip())
    root = ScoreExporter(score, makeNotation=False).parse()
    _tidy(root, printable(title).strip())
    return _DOCTYPE + ElementTree.tostring(root, encoding="utf-8", xml_declaration=False)


def _measures(melody: Melody, bars: Sequence[Bar], key: Key) -> list[Any]:
    line = top_line(melody.notes)
    pickup = len(bars) > 1 and bars[0].end < bars[1].end - bars[1].start
    measures, shown = [], None
    for index, (bar, values) in enumerate(zip(bars, written_bars(line, bars), strict=True)):
        measure = music21.stream.Measure(number=index + (not pickup))
        meter = bars[max(index, pickup)].meter
        if meter != shown:
            measure.timeSignature = music21.meter.TimeSignature(str(shown := meter))
        if pickup and not index:
            measure.paddingLeft = exact(meter.length - bar.end)
            measure.showNumber = music21.stream.enums.ShowNumber.NEVER
        if all(value.pitch is None for value in values) and bar.end - bar.start == meter.length:
            measure.append(music21.note.Rest(quarterLength=meter.length, fullMeasure=True))
        else:
            measure.append([_engraved(value, key) for value in values])
            music21.stream.makeNotation.makeTupletBrackets(measure, inPlace=True)
        measures.append(measure)
    low = line and median(note.pitch for note in line) < _LOWEST_TREBLE
    measures[0].clef = music21.clef.BassClef() if low else music21.clef.TrebleClef()
    mode = "minor" if key.minor else "major"
    measures[0].keySignature = music21.key.KeySignature(key.sharps).asKey(mode)
    measures[-1].rightBarline = music21.bar.Barline("final")
    return measures


def _engraved(value: Value, key: Key) -> Any:
    duration = music21.duration.Duration(value.length * (Fraction(3, 2) if value.triplet else 1))
    if value.triplet:
        duration.appendTuplet(music21.duration.Tuplet(3, 2, "eighth"))
    if value.pitch is None:
        return music21.note.Rest(duration=duration, fullMeasure=False)
    name = key.spell(value.pitch)
    octave = int(key.note_name(value.pitch).removeprefix(name))
    note = music21.note.Note(_music21_name(name), octave=octave, duration=duration)
    note.tie = music21.tie.Tie(value.tie) if value.tie else None
    return note


def _marks(
    melody: Melody,
    chart: Sequence[ChordSpan],
    sections: Sequence[Section],
    key: Key,
    bars: Sequence[Bar],
) -> Iterator[tuple[float, Any]]:
    end, changes = bars[-1].end, melody.tempo.changes
    stops = [start for start, _ in changes[1:]] + [end + _STEADY]
    steady = {
        at: bpm for (at, bpm), stop in zip(changes, stops, strict=True) if stop - at >= _STEADY
    }
    if len(changes) > len(bars):
        steady = {}
    steady.setdefault(0.0, melody.tempo.mean_bpm(0, min([end, *steady])))
    beat = 1.5 if melody.meters.main(end).is_compound else 1.0
    for start, bpm in steady.items():
        mark = music21.tempo.MetronomeMark(number=max(1, round(bpm / beat)), referent=beat)
        mark.numberSounding = round(bpm / beat, 3)
        yield start, mark
    for section in sections:
        yield (
            section.start,
            music21.expressions.RehearsalMark(printable(section.name.title()).strip()),
        )
    # A chord that carries on into a new section is printed again there.
    opening = {section.start for section in sections}
    spans = merged(chart)
    printed = {span.end: None for span in spans} | {span.start: span.chord for span in spans}
    printed |= {span.start: span.chord for span in chart if span.start in opening}
    for start, chord in printed.items():
        if chord or start:
            yield start, _chord_symbol(chord, key)


def _chord_symbol(chord: Chord | None, key: Key) -> Any:
    if chord is None:
        return music21.harmony.NoChord(kindStr=NO_CHORD)
    kind, degrees = kind_of(chord.intervals)
    mark = music21.harmony.ChordSymbol()
    mark.root(music21.pitch.Pitch(_music21_name(root_name(chord, key))))
    if chord.inversion:
        bass = symbol(chord, key).rpartition("/")[2]
        mark.bass(music21.pitch.Pitch(_music21_name(bass)), allow_add=True)
    mark.chordKind = kind
    mark.chordKindStr = in_ascii(suffix(chord.intervals))
    for action, number, alter in degrees:
        change = music21.harmony.ChordStepModification(action, number, alter)
        mark.addChordStepModification(change, updatePitches=False)
    return mark


def _break_lines(measures: Sequence[Any], section_starts: set[int]) -> None:
    """Four bars a line, and a new line after a double bar for each section."""
    count = 0
    for index, measure in enumerate(measures):
        opens = index in section_starts and count > 0
        if opens:
            measures[index - 1].rightBarline = music21.bar.Barline("double")
        if opens or (
            count == _BARS_A_LINE and index + 1 < len(measures) and index + 1 not in section_starts
        ):
            measure.insert(0, music21.layout.SystemLayout(isNew=True))
            count = 0
        count += measure.number > 0


def _tidy(root: ElementTree.Element, title: str) -> None:
    """music21 names itself as the composer, gives the title twice, makes up inversions for
    chords built from their parts, and lets marks fall below the staff."""
    for tag in ("creator", "movement-title" if title else "work", "inversion"):
        for parent in root.findall(f".//{tag}/.."):
            parent[:] = [child for child in parent if child.tag != tag]
    for direction in root.iter("direction"):
        direction.set("placement", "above")
    # The kind's text is the whole symbol already.
    for degree in root.iter("degree"):
        degree.set("print-object", "no")
    ElementTree.indent(root)


def _music21_name(name: str) -> str:
    return name.replace("♭", "-").replace("♯", "#")
