"""What each written measure of a MusicXML part holds, read by music21 a measure at a time.

music21's whole-score import would lose which drum a note is for, cue notes' silence, and the
tempo and jumps in `<sound>`. So we listen in on its measure parser. Positions are in quarter
notes from the start of the measure, and pitches are as they sound.
"""

# Much of music21 has no type hints.
# mypy: allow-untyped-calls

import re
import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from music21 import exceptions21, tempo
from music21.musicxml.xmlToM21 import MeasureParser, PartParser

from sideman.errors import SidemanError
from sideman.music.chords import Chord
from sideman.music.meter import Meter
from sideman.music.musicxml_harmony import read_harmony
from sideman.music.musicxml_roadmap import Signs
from sideman.music.sections import Marker, section_name

# The rest of a note and of <attributes> is engraving, which would only cost time or go wrong.
_HEARD = {
    "note": {"pitch", "unpitched", "rest", "chord", "grace", "cue", "duration", "tie"}
    | {"instrument", "staff"},
    "attributes": {"divisions", "time", "transpose"},
}
_GRACE_LENGTH = 0.125
_SNARE = 38
_MOST_BEATS, _LONGEST = 99, 4096
# Longer text that mentions a chorus is an instruction, not a heading.
_HEADING_WORDS = 3
# music21 lets Python's own errors through when an element is malformed.
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError)


class WrittenNote(NamedTuple):
    """`staff` counts from 1, and is 0 for a drum. A `tied` note goes on into the next."""

    start: float
    end: float
    pitch: int
    staff: int
    tied: bool


class TempoMark(NamedTuple):
    """Quarter notes a minute; or, if `relative`, the ratio to the tempo before."""

    start: float
    value: float
    relative: bool = False


@dataclass
class Measure:
    number: str
    meter: Meter
    length: float = 0.0
    notes: list[WrittenNote] = field(default_factory=list)
    chords: list[tuple[float, Chord | None]] = field(default_factory=list)
    tempi: list[TempoMark] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)


def read_part(part: Element, drum_keys: dict[str, int], signs: list[Signs]) -> list[Measure]:
    """The part's measures. Its repeat signs and jumps are added to `signs`, which parts share."""
    measures: list[Measure] = []
    context, semitones = PartParser(), 0
    for element, its_signs in zip(part.iterfind("measure"), signs, strict=False):
        measure = Measure(element.get("number", ""), measures[-1].meter if measures else Meter())
        listener = _Listener(element, context, measure, its_signs, drum_keys, semitones)
        try:
            with warnings.catch_warnings(action="ignore"):
                listener.listen()
        except SidemanError as error:
            raise SidemanError(f"measure {measure.number[:9]!r}: {error}") from error
        except (exceptions21.Music21Exception, *_MALFORMED) as error:
            cause = " ".join(str(error).split())[:100]
            raise SidemanError(f"measure {measure.number[:9]!r} is damaged: {cause}") from error
        semitones = listener.semitones
        measures.append(measure)
    return measures


class _Listener(MeasureParser):
    def __init__(
        self,
        element: Element,
        context: PartParser,
        measure: Measure,
        signs: Signs,
        drum_keys: dict[str, int],
        semitones: int,
    ) -> None:
        super().__init__(_without_engraving(element), context)
        self.measure, self.signs, self.drum_keys = measure, signs, drum_keys
        self.semitones = semitones
        self.graces: list[int] = []

    def listen(self) -> None:
        self.parse()
        if signature := self.stream.timeSignature:
            if signature.numerator < 1 or 64 % signature.denominator:
                raise SidemanError(f"MIDI has no metre like {signature.ratioString}")
            self.measure.meter = Meter(signature.numerator, signature.denominator)
        self.measure.length = float(max(self.stream.highestTime, self.offsetMeasureNote))
        if max([self.measure.length, *(note.end for note in self.measure.notes)]) > _LONGEST:
            raise SidemanError(f"it is over the limit of {_LONGEST:,} quarter notes")

    def parseAttributesTag(self, mxAttributes: Element) -> None:
        # music21 builds an object for every beat, however many there are said to be.
        for beats in mxAttributes.iter("beats"):
            if sum(map(int, re.findall(r"\d+", beats.text or ""))) > _MOST_BEATS:
                raise SidemanError(f"its metre is over the limit of {_MOST_BEATS} beats")
        super().parseAttributesTag(mxAttributes)

    def xmlTransposeToInterval(self, mxTranspose: Element) -> Any:
        # music21's own fails on an octave change with no <diatonic>, which is optional.
        octaves = int(mxTranspose.findtext("octave-change") or 0)
        self.semitones = round(float(mxTranspose.findtext("chromatic") or 0)) + 12 * octaves

    def xmlToSimpleNote(self, mxNote: Element, freeSpanners: bool = True) -> Any:
        note: Any = super().xmlToSimpleNote(mxNote, freeSpanners)
        if mxNote.find("cue") is not None:
            return note
        if mxNote.find("unpitched") is None:
            pitch, staff = round(note.pitch.ps) + self.semitones, int(mxNote.findtext("staff") or 1)
        elif self.drum_keys:
            played_on = [entry.get("id", "") for entry in mxNote.iterfind("instrument")]
            pitch, staff = self.drum_keys.get([*played_on, *self.drum_keys][0], _SNARE), 0
        else:
            pitch, staff = _SNARE, 0
        if not 0 <= pitch < 128 or note.quarterLength < 0:
            raise SidemanError("a note is outside MIDI's range, or has a negative length")
        start, notes = float(self.offsetMeasureNote), self.measure.notes
        end = float(self.offsetMeasureNote + note.quarterLength)
        if mxNote.find("grace") is None:
            self.graces = []
        else:
            # Grace notes are played before the beat, each one moving those before it earlier.
            for index in self.graces if mxNote.find("chord") is None else ():
                first = notes[index].start
                notes[index] = notes[index]._replace(start=first - _GRACE_LENGTH, end=first)
            self.graces.append(len(notes))
            start -= _GRACE_LENGTH
        if end > start:
            tied = mxNote.find("tie[@type='start']") is not None
            notes.append(WrittenNote(start, end, pitch, staff, tied))
        return note

    def xmlHarmony(self, mxHarmony: Element) -> None:
        # With no root it is a Roman numeral of an analysis, not a chord to play.
        if mxHarmony.find("root") is not None or mxHarmony.findtext("kind") == "none":
            chord = read_harmony(mxHarmony)
            start = self._position(mxHarmony)
            self.measure.chords.append((start, chord and chord.transposed(self.semitones)))

    def xmlBarline(self, mxBarline: Element) -> None:
        self.signs.read_barline(mxBarline)

    def xmlSound(self, mxSound: Element) -> None:
        self.xmlDirection(mxSound)

    def xmlDirection(self, mxDirection: Element) -> None:
        start = self._position(mxDirection)
        jumps = self.signs.read_direction(mxDirection, at_start=start == 0)
        for element in (*mxDirection.iter("rehearsal"), *mxDirection.iter("words")):
            text = " ".join((element.text or "").split())
            heading = text.count(" ") < _HEADING_WORDS and jumps <= {"coda"} and section_name(text)
            if text and (heading or element.tag == "rehearsal"):
                self.measure.markers.append(Marker(start, text))
        stated = [float(sound.get("tempo") or 0) for sound in mxDirection.iter("sound")]
        marks = [TempoMark(start, bpm) for bpm in stated if bpm] or [
            self._metronome(start, element) for element in mxDirection.iter("metronome")
        ]
        self.measure.tempi += [mark for mark in marks if 1e-3 < mark.value < 1e5]

    def _position(self, element: Element) -> float:
        return min(_LONGEST, max(0.0, float(self.offsetMeasureNote + self.xmlToOffset(element))))

    def _metronome(self, start: float, element: Element) -> TempoMark:
        # The number is free text, such as "c. 120" or "96-104".
        for rate in element.iter("per-minute"):
            rate.text = next(iter(re.findall(r"\d+(?:\.\d+)?", rate.text or "")), "")
        mark = self.xmlToTempoIndication(element)
        if isinstance(mark, tempo.MetricModulation):
            ratio = mark.newReferent.quarterLength / mark.oldReferent.quarterLength
            return TempoMark(start, float(ratio), relative=True)
        return TempoMark(start, float((mark.number or 0) * mark.referent.quarterLength))


def _without_engraving(measure: Element) -> Element:
    bare = Element("measure")
    for child in measure:
        if child.tag in _HEARD:
            # A tie that is drawn is meant, even if the file forgets to have it played.
            if child.find("notations/tied[@type='start']") is not None:
                child.append(Element("tie", type="start"))
            child[:] = [part for part in child if part.tag in _HEARD[child.tag]]
            child.attrib.clear()
        if child.tag != "print":
            bare.append(child)
    return bare
