"""What each written measure of a MusicXML part holds.

Positions are in quarter notes from the start of the measure, and pitches are as they sound.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sideman.errors import SidemanError
from sideman.music.chords import Chord
from sideman.music.keys import NATURALS
from sideman.music.meter import Meter
from sideman.music.musicxml_harmony import read_harmony
from sideman.music.musicxml_roadmap import Signs
from sideman.music.musicxml_tempo import TempoMark, read_tempi
from sideman.music.notes import Ornament
from sideman.music.sections import Marker, section_name

_GRACE_LENGTH = 0.125
_SNARE = 38
_MOST_BEATS, _LONGEST = 99, 4096
# Longer text that mentions a chorus is an instruction, not a heading.
_HEADING_WORDS = 3


class WrittenNote(NamedTuple):
    """`staff` counts from 1, and is 0 for a drum. A `tied` note goes on into the next."""

    start: float
    end: float
    pitch: int
    staff: int
    tied: bool


@dataclass
class Measure:
    number: str
    meter: Meter
    length: float = 0.0
    notes: list[WrittenNote] = field(default_factory=list)
    ornaments: list[Ornament] = field(default_factory=list)
    chords: list[tuple[float, Chord | None]] = field(default_factory=list)
    tempi: list[TempoMark] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)


def read_part(part: Element, drum_keys: dict[str, int], signs: list[Signs]) -> list[Measure]:
    """The part's measures. Its repeat signs and jumps are added to `signs`, which parts share."""
    elements = part.findall("measure")
    signs += [Signs() for _ in elements[len(signs) :]]
    reader, measures = _PartReader(drum_keys), []
    for element, its_signs in zip(elements, signs, strict=False):
        name = f"measure {element.get('number', '')[:9]!r}"
        try:
            measures.append(reader.read(element, its_signs))
        except SidemanError as error:
            raise SidemanError(f"{name}: {error}") from error
        except (ValueError, ArithmeticError) as error:
            raise SidemanError(f"{name} is damaged: {str(error)[:100]}") from error
    return measures


class _PartReader:
    """Holds what carries on from measure to measure. Its positions count `divisions` of a quarter
    note, as the file does, so that tuplets add up exactly."""

    def __init__(self, drum_keys: dict[str, int]) -> None:
        self.drum_keys = drum_keys
        self.divisions, self.semitones, self.meter = 1.0, 0, Meter()

    def read(self, element: Element, signs: Signs) -> Measure:
        self.measure = measure = Measure(element.get("number", ""), self.meter)
        self.position = self.chord_position = 0.0
        self.graces: list[int] = []
        for child in element:
            match child.tag:
                case "note":
                    self._note(child)
                case "backup":
                    self.position = max(0.0, self.position - _duration(child))
                case "forward":
                    self._reach(self.position + _duration(child))
                case "attributes":
                    self._attributes(child)
                case "harmony":
                    self._harmony(child)
                case "direction" | "sound":
                    self._direction(child, signs)
                case "barline":
                    signs.read_barline(child)
        return measure

    def _reach(self, position: float) -> None:
        self.position = position
        self.measure.length = max(self.measure.length, _within_limit(position / self.divisions))

    def _attributes(self, attributes: Element) -> None:
        if text := attributes.findtext("divisions"):
            if not 0 < float(text) < 1e9:
                raise ValueError(f"a quarter note can't have {text[:20]!r} divisions")
            self.position *= float(text) / self.divisions
            self.divisions = float(text)
        if (time := attributes.find("time[beats]")) is not None:
            self.meter = self.measure.meter = _meter(time)
        if (transpose := attributes.find("transpose")) is not None:
            octaves = int(transpose.findtext("octave-change") or 0)
            self.semitones = round(float(transpose.findtext("chromatic") or 0)) + 12 * octaves

    def _note(self, note: Element) -> None:
        # One pass over the children is several times quicker than a search for each.
        parts = {part.tag: part for part in note}
        duration = 0.0 if "grace" in parts else _duration(note)
        if "chord" not in parts:
            self.chord_position = self.position
            self._reach(self.position + duration)
        if "rest" in parts or "cue" in parts:
            return
        pitch, staff = self._pitch_and_staff(note)
        start = self.chord_position / self.divisions
        end = _within_limit((self.chord_position + duration) / self.divisions)
        notes = self.measure.notes
        if "grace" in parts:
            # Grace notes are played before the beat, each one moving those before it earlier.
            for index in self.graces if "chord" not in parts else ():
                first = notes[index].start
                notes[index] = notes[index]._replace(start=first - _GRACE_LENGTH, end=first)
            self.graces.append(len(notes))
            start -= _GRACE_LENGTH
        else:
            self.graces = []
        if end <= start:
            return
        ties = note.findall("tie")
        for notations in note.findall("notations"):
            # A tie that is drawn is meant, even if the file forgets to have it played.
            ties += notations.findall("tied")
            self.measure.ornaments += [
                Ornament(start, end, pitch, sign.tag)
                for ornaments in notations.findall("ornaments")
                for sign in ornaments
                if staff and sign.tag != "accidental-mark"
            ]
        tied = any(tie.get("type") == "start" for tie in ties)
        notes.append(WrittenNote(start, end, pitch, staff, tied))

    def _pitch_and_staff(self, note: Element) -> tuple[int, int]:
        if note.find("unpitched") is not None:
            played_on = [entry.get("id", "") for entry in note.findall("instrument")]
            return self.drum_keys.get([*played_on, *self.drum_keys, ""][0], _SNARE), 0
        written = note.find("pitch")
        if written is None or (step := written.findtext("step", "").strip()) not in NATURALS:
            raise ValueError("a note has no letter from A to G")
        height = 12 * (int(written.findtext("octave") or 4) + 1) + NATURALS[step]
        pitch = round(height + float(written.findtext("alter") or 0)) + self.semitones
        if not 0 <= pitch < 128:
            raise SidemanError("a note is outside MIDI's range")
        return pitch, int(note.findtext("staff") or 1)

    def _harmony(self, harmony: Element) -> None:
        # With no root it is a Roman numeral of an analysis, not a chord to play.
        if harmony.find("root") is not None or harmony.findtext("kind") == "none":
            chord = read_harmony(harmony)
            self.measure.chords.append(
                (self._place(harmony), chord and chord.transposed(self.semitones))
            )

    def _direction(self, direction: Element, signs: Signs) -> None:
        start = self._place(direction)
        jumps = signs.read_direction(direction, at_start=start == 0)
        for element in (*direction.iter("rehearsal"), *direction.iter("words")):
            text = " ".join((element.text or "").split())
            heading = text.count(" ") < _HEADING_WORDS and jumps <= {"coda"} and section_name(text)
            if text and (heading or element.tag == "rehearsal"):
                self.measure.markers.append(Marker(start, text))
        self.measure.tempi += read_tempi(direction, start)

    def _place(self, element: Element) -> float:
        position = self.position + float(element.findtext("offset") or 0)
        return min(_LONGEST, max(0.0, position / self.divisions))


def _duration(element: Element) -> float:
    duration = float(element.findtext("duration") or 0)
    if not duration >= 0:
        raise ValueError("a note has a negative length")
    return duration


def _within_limit(quarter_notes: float) -> float:
    if quarter_notes > _LONGEST:
        raise SidemanError(f"it is over the limit of {_LONGEST:,} quarter notes")
    return quarter_notes


def _meter(time: Element) -> Meter:
    """3+2/8 is 5/8, and so is 2/8 + 3/8."""
    counts = [
        sum(map(int, re.findall(r"\d+", beats.text or ""))) for beats in time.findall("beats")
    ]
    units = [int(unit.text or 0) for unit in time.findall("beat-type")]
    if sum(counts) > _MOST_BEATS:
        raise SidemanError(f"its metre is over the limit of {_MOST_BEATS} beats")
    if len(counts) != len(units) or min(counts + units) < 1 or any(64 % unit for unit in units):
        written = " + ".join(map("{}/{}".format, counts, units))
        raise SidemanError(f"MIDI has no metre like {written[:40]!r}")
    return Meter(
        sum(n * max(units) // unit for n, unit in zip(counts, units, strict=True)), max(units)
    )
