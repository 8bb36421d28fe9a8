"""Written values as MusicXML notes, with their accidentals, ties, beams and triplet brackets."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from xml.etree.ElementTree import Element

from sideman.music.keys import Key, alteration
from sideman.music.meter import Bar
from sideman.music.musicxml_rhythm import NOTE_TYPES, Value, exact

_TYPE_NAMES = {length: name for name, length in NOTE_TYPES.items()}
_ACCIDENTALS = {-1: "flat", 0: "natural", 1: "sharp"}


def element(tag: str, *content: object, **attributes: str) -> Element:
    """`content` is child elements, or else the text. `print_object` stands for `print-object`."""
    made = Element(tag, {name.replace("_", "-"): value for name, value in attributes.items()})
    for part in content:
        if isinstance(part, Element):
            made.append(part)
        else:
            made.text = str(part)
    return made


class Engraver:
    """Takes the bars of one staff in order. There are `divisions` in a quarter note."""

    def __init__(self, key: Key, divisions: int) -> None:
        self._key, self._divisions = key, divisions
        scale = (key.spell(key.relative_major + step) for step in (0, 2, 4, 5, 7, 9, 11))
        self._signature = {name[0]: alteration(name) for name in scale}
        # By letter and octave, the alterations in this bar and in the one before.
        self._altered: dict[tuple[str, str], int] = {}
        self._lately: dict[tuple[str, str], int] = {}

    def notes(self, bar: Bar, values: Sequence[Value]) -> Iterator[tuple[Fraction, Element]]:
        """Each note or rest, with where it starts."""
        self._lately, self._altered = self._altered, {}
        if all(value.pitch is None for value in values) and bar.end - bar.start == bar.meter.length:
            rest = element("rest", measure="yes")
            yield values[0].start, element("note", rest, self._duration(exact(bar.meter.length)))
            return
        pulses = list(map(exact, bar.pulses))
        for _, group in groupby(values, lambda value: bisect_right(pulses, value.start)):
            beat = list(group)
            for index, value in enumerate(beat):
                yield value.start, element("note", *self._parts(beat, index))

    def _parts(self, beat: Sequence[Value], index: int) -> Iterator[Element]:
        """In the order that the schema asks for."""
        value, accidentals = beat[index], list[Element]()
        if value.pitch is None:
            yield element("rest")
        else:
            name = self._key.spell(value.pitch)
            step, alter = name[0], alteration(name)
            octave = self._key.note_name(value.pitch).removeprefix(name)
            yield element(
                "pitch", *map(element, ("step", "alter", "octave"), (step, alter, octave))
            )
            if "stop" not in value.ties and self._needs_accidental(step, octave, alter):
                accidentals.append(element("accidental", _ACCIDENTALS[alter]))
        yield self._duration(value.length)
        yield from (element("tie", type=end) for end in value.ties)
        yield from _type(value.printed, "type", "dot")
        yield from accidentals
        notations = [element("tied", type=end) for end in value.ties]
        if value.triplet:
            triplet = [other for other in beat if other.triplet]
            unit = _type(
                (triplet[-1].start + triplet[-1].length - triplet[0].start) / 2,
                "normal-type",
                "normal-dot",
            )
            ratio = element("actual-notes", 3), element("normal-notes", 2)
            yield element("time-modification", *ratio, *unit)
            edges = {"start": triplet[0], "stop": triplet[-1]}
            notations += [element("tuplet", type=edge) for edge in edges if edges[edge] is value]
        yield from _beams(beat, index)
        if notations:
            yield element("notations", *notations)

    def _needs_accidental(self, step: str, octave: str, alter: int) -> bool:
        """As a courtesy, also where the bar before had the note otherwise."""
        place, usual = (step, octave), self._signature[step]
        known = self._altered.get(place)
        self._altered[place] = alter
        if known is not None:
            return known != alter
        return alter != usual or self._lately.get(place, usual) != usual

    def _duration(self, length: Fraction) -> Element:
        return element("duration", length * self._divisions)


def _type(length: Fraction, tag: str, dot_tag: str) -> list[Element]:
    """Nothing for a length with no name, which a reader then takes from the duration."""
    if length in _TYPE_NAMES:
        return [element(tag, _TYPE_NAMES[length])]
    if (undotted := length * 2 / 3) in _TYPE_NAMES:
        return [element(tag, _TYPE_NAMES[undotted]), element(dot_tag)]
    return []


def _beams(beat: Sequence[Value], index: int) -> Iterator[Element]:
    """Flagged notes are beamed within their beat."""
    before, own, after = (
        _flags(beat[at]) if 0 <= at < len(beat) else 0 for at in (index - 1, index, index + 1)
    )
    for level in range(1, own + 1) if before or after else ():
        hook = "backward hook" if before else "forward hook"
        kind = (hook, "begin", "end", "continue")[2 * (before >= level) + (after >= level)]
        yield element("beam", kind, number=str(level))


def _flags(value: Value) -> int:
    return 0 if value.pitch is None else sum(value.printed < 2**-level for level in range(4))
