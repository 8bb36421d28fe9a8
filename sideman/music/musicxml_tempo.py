"""MusicXML's tempo marks: the playback tempo, metronome marks and metric modulations."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sideman.music.musicxml_rhythm import NOTE_TYPES

SLOWEST_BPM, FASTEST_BPM = 1e-3, 1e5


class TempoMark(NamedTuple):
    """Quarter notes a minute; or, if `relative`, the ratio to the tempo before."""

    start: float
    value: float
    relative: bool = False


def read_tempi(direction: Element, start: float) -> list[TempoMark]:
    """Takes a `<direction>` or a `<sound>`. What is to be played wins over what is printed."""
    stated = [float(sound.get("tempo") or 0) for sound in direction.iter("sound")]
    marks = [TempoMark(start, bpm) for bpm in stated if bpm] or [
        _printed(metronome, start) for metronome in direction.iter("metronome")
    ]
    return [mark for mark in marks if SLOWEST_BPM < mark.value < FASTEST_BPM]


def _printed(metronome: Element, start: float) -> TempoMark:
    units: list[float] = []
    dot = 0.0
    for part in metronome:
        if part.tag == "beat-unit":
            units.append(dot := float(NOTE_TYPES.get((part.text or "").strip(), 0)))
        elif part.tag == "beat-unit-dot" and units:
            units[-1] += (dot := dot / 2)
    if len(units) > 1 and units[0]:
        return TempoMark(start, units[1] / units[0], relative=True)
    # The number is free text, such as "c. 120" or "96-104".
    rate = re.search(r"\d+(?:\.\d+)?", metronome.findtext("per-minute", ""))
    return TempoMark(start, float(rate[0]) * [*units, 1][0] if rate else 0.0)
