"""From a MusicXML score to a piece as it is played: repeats unrolled and ties joined."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, cycle, groupby
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sideman.errors import SidemanError
from sideman.music.chords import Chord, ChordSpan, merged
from sideman.music.meter import MAX_BARS, Meter, MeterMap
from sideman.music.midi_events import MAX_NOTES
from sideman.music.musicxml_file import read_score
from sideman.music.musicxml_measures import Measure, read_part
from sideman.music.musicxml_roadmap import Signs, playing_order
from sideman.music.musicxml_tempo import FASTEST_BPM, SLOWEST_BPM
from sideman.music.notes import DRUM_CHANNEL, Note, Ornament, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.music.tempo import DEFAULT_BPM, TempoMap

# Programs round the lengths of tuplets, so a full measure may be out by this many quarter notes.
_ROUNDING = 0.06
_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]


class _Visit(NamedTuple):
    """One playing of the measure at `written`."""

    written: int
    start: float
    end: float


def read_musicxml(path: Path) -> Piece:
    """Reads .musicxml, .xml and .mxl. Each staff is a track. Raises SidemanError or OSError."""
    entries: dict[str | None, Element] = {}
    parts, described = [], []
    signs: list[Signs] = []
    for element in read_score(path):
        if element.tag == "part-list":
            entries = {entry.get("id"): entry for entry in element.iterfind("score-part")}
            continue
        if len(element) > MAX_BARS:
            raise SidemanError(f"the music is over the limit of {MAX_BARS:,} bars")
        described.append(entries.get(element.get("id"), Element("score-part")))
        parts.append(read_part(element, _drum_keys(described[-1]), signs))
    if not signs:
        return Piece(())
    columns = [_together([part[i] for part in parts if i < len(part)]) for i in range(len(signs))]
    pickup = columns[0].length < columns[0].meter.length
    order = playing_order(signs, pickup)
    if sum(len(part[i].notes) for part in parts for i in order if i < len(part)) > MAX_NOTES:
        raise SidemanError(f"the music is over the limit of {MAX_NOTES:,} notes")
    edges = [round(edge, 9) for edge in accumulate((columns[i].length for i in order), initial=0)]
    visits = list(map(_Visit, order, edges, edges[1:]))
    channels = cycle(_PITCHED_CHANNELS)
    bars = _bars(columns, visits)
    return Piece(
        tracks=tuple(
            track
            for part, entry in zip(parts, described, strict=True)
            for track in _tracks(entry, _staves(part, visits), next(channels))
        ),
        tempo=_tempo(columns, visits, pickup),
        meters=MeterMap.from_events((start, meter) for start, meter, _ in bars),
        markers=tuple(
            Marker(start + at, text) for i, start, _ in visits for at, text in columns[i].markers
        ),
        chords=_chords(next((part for part in parts if any(m.chords for m in part)), []), visits),
        bar_numbers=tuple(number for _, _, number in bars),
        ornaments=tuple(sorted(sign for part in parts for sign in _ornaments(part, visits))),
    )


def _together(measures: Sequence[Measure]) -> Measure:
    """What all the parts say of one measure's length, tempo and markers."""
    meter, length = measures[0].meter, max(measure.length for measure in measures)
    tempi = {mark.start: mark for measure in reversed(measures) for mark in measure.tempi}
    return replace(
        measures[0],
        length=length if length and abs(length - meter.length) > _ROUNDING else meter.length,
        tempi=sorted(tempi.values()),
        markers=sorted({marker for measure in measures for marker in measure.markers}),
    )


def _bars(columns: Sequence[Measure], visits: Sequence[_Visit]) -> list[tuple[float, Meter, int]]:
    """The start, metre and printed number of each bar. Two measures that make one bar between
    them, as around a repeat sign before an upbeat, are joined."""
    bars: list[tuple[float, Meter, int]] = []
    joined = False
    for visit, after in zip(visits, [*visits[1:], None], strict=True):
        if joined:
            joined = False
            continue
        measure = columns[visit.written]
        meter, length = measure.meter, measure.length
        if after and columns[after.written].meter == meter:
            joined = abs(after.end - visit.start - meter.length) < 1e-6
        if not joined and (after or length > meter.length):
            meter = _meter_of(length, meter)
        printed = re.match(r"\d{1,9}", measure.number)
        number = int(printed[0]) if printed else bars[-1][2] if bars else 0
        bars.append((visit.start, meter, number))
    return bars


def _meter_of(length: float, written: Meter) -> Meter:
    """The metre of a measure that may be short or long; the next above, if none fits exactly."""
    for denominator in (written.denominator, 4, 8, 16, 32):
        if (count := round(length * denominator / 4, 6)) % 1 == 0 and 0 < count < 256:
            return Meter(int(count), denominator)
    return Meter(min(255, int(length) + 1), 4)


def _tempo(columns: Sequence[Measure], visits: Sequence[_Visit], pickup: bool) -> TempoMap:
    """After a jump, the tempo is the one written for that place."""
    # The opening tempo is often printed over the first whole bar.
    opening = [mark for measure in columns[: 1 + pickup] for mark in measure.tempi[:1]]
    bpm = next((m.value for m in opening if not m.start and not m.relative), DEFAULT_BPM)
    written = []
    for measure in columns:
        marks = {0.0: bpm}
        for start, value, relative in measure.tempi:
            marks[start] = bpm = min(
                max(SLOWEST_BPM, value * bpm if relative else value), FASTEST_BPM
            )
        written.append(marks)
    events = {start + at: bpm for i, start, _ in visits for at, bpm in written[i].items()}
    runs = groupby(sorted(events.items()), key=lambda event: event[1])
    return TempoMap.from_events(next(run) for _, run in runs)


def _staves(part: Sequence[Measure], visits: Sequence[_Visit]) -> dict[int, list[Note]]:
    staves: dict[int, list[Note]] = defaultdict(list)
    # By pitch: the staff and place of each note whose tie is waiting.
    waiting: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for index, origin, _ in visits:
        for start, end, pitch, staff, tied in sorted(
            part[index].notes if index < len(part) else ()
        ):
            start, end = round(origin + start, 9), round(origin + end, 9)
            ties = waiting[pitch]
            ties[:] = [(s, at) for s, at in ties if staves[s][at].end > start - _ROUNDING]
            home = next(((s, at) for s, at in ties if staves[s][at].end < start + _ROUNDING), None)
            if home:
                ties.remove(home)
                staves[home[0]][home[1]] = staves[home[0]][home[1]]._replace(end=end)
            else:
                home = (staff, len(staves[staff]))
                # A grace note before the very first beat has to be played on it.
                staves[staff].append(Note(max(0.0, start), max(end, end - start), pitch))
            if tied:
                ties.append(home)
    return staves


def _ornaments(part: Sequence[Measure], visits: Sequence[_Visit]) -> Iterator[Ornament]:
    for index, origin, _ in visits:
        for start, end, pitch, sign in part[index].ornaments if index < len(part) else ():
            yield Ornament(round(origin + start, 9), round(origin + end, 9), pitch, sign)


def _tracks(entry: Element, staves: dict[int, list[Note]], channel: int) -> Iterator[Track]:
    name = " ".join((entry.findtext("part-name") or "").split())
    program = _midi_number(entry.findtext("midi-instrument/midi-program"))
    pitched = sorted(staves.keys() - {0})
    for staff, notes in sorted(staves.items()):
        # Two voices in unison are one key; the longer note comes last, and stays.
        ordered = tuple(sorted({(note.start, note.pitch): note for note in sorted(notes)}.values()))
        if not staff:
            yield Track(name, ordered, DRUM_CHANNEL)
        elif len(pitched) == 1:
            yield Track(name, ordered, channel, program)
        else:
            which = (
                ("right hand", "left hand")[staff - 1] if pitched == [1, 2] else f"staff {staff}"
            )
            yield Track(f"{name} ({which})".strip(), ordered, channel, program)


def _drum_keys(entry: Element) -> dict[str, int]:
    return {
        instrument.get("id", ""): key
        for instrument in entry.iterfind("midi-instrument")
        if (key := _midi_number(instrument.findtext("midi-unpitched"))) is not None
    }


def _midi_number(text: str | None) -> int | None:
    """MusicXML counts programs and drums from 1."""
    match = re.fullmatch(r"\s*([0-9]{1,3})\s*", text or "")
    return int(match[1]) - 1 if match and 1 <= int(match[1]) <= 128 else None


def _chords(part: Sequence[Measure], visits: Sequence[_Visit]) -> tuple[ChordSpan, ...]:
    """Each symbol lasts until the next. Several over one note share its length."""
    changes: dict[float, Chord | None] = {}
    for index, origin, end in visits:
        symbols = sorted(part[index].chords if index < len(part) else (), key=lambda pair: pair[0])
        if not symbols:
            continue
        onsets = sorted([note.start for note in part[index].notes] + [at for at, _ in symbols])
        for start, group in groupby(symbols, key=lambda pair: pair[0]):
            chords = list(dict.fromkeys(chord for _, chord in group))
            later = bisect_right(onsets, start)
            share = (min([*onsets[later : later + 1], end - origin]) - start) / len(chords)
            for place, chord in enumerate(chords):
                changes[round(origin + start + place * max(0, share), 9)] = chord
    starts = sorted(start for start in changes if start < visits[-1].end)
    ends = [*starts[1:], visits[-1].end]
    return merged(ChordSpan(a, b, changes[a]) for a, b in zip(starts, ends, strict=False))
