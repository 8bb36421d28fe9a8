"""CoCoPops: the Billboard and Rolling Stone transcriptions, in Humdrum."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from scripts.chords.corpora.lead_sheet import LeadSheet, chord_or_none
from sideman.music.chords import ChordSpan, merged
from sideman.music.keys import Key, pitch_class
from sideman.music.melody import Melody
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.sections import Section, section_name
from sideman.music.tempo import TempoMap

TEST_ARTISTS = re.compile(
    "(The)?(BigStar|Blondie|BoDiddley|BruceSpringsteen|BuddyHolly|Clash|DavidBowie|DepecheMode"
    "|DrHook|FatsDomino|FontellaBass|GloriaGaynor|HankWilliams_|Hollies|IggyPop|JFrankWilson|Kiss_"
    "|LindaRonstadt|MamasAndThePapas|MarvinGaye|NakedEyes|PatBenatar|PaulSimon|SamCooke"
    "|StephanieMills|Turtles|U2|UB40|VanHalen|VanMorrison|Wham|WilsonPickett)"
)
# Rolling Stone files give onsets alone; a note lasts until the next, or for this many quarters.
_LONGEST_UNTIMED = 2.0


def read(data: Path) -> Iterator[LeadSheet]:
    for path in sorted(data.glob("cocopops/*/Data/*.hum")):
        if not TEST_ARTISTS.match(path.name):
            lines = path.read_text(errors="replace").splitlines()
            header, *rows = [line.split("\t") for line in lines if line and line[0] != "!"]
            if {"**kern", "**harte"} <= set(header):
                spines = _Spines(header)
                for row in rows:
                    spines.read(row)
                if len(spines.notes) > 30:
                    yield spines.lead_sheet(path.name.split(".")[0])


def _length(token: str) -> float:
    """In quarter notes, of a token with a reciprocal duration such as `8.` or `8%9`."""
    match = re.search(r"(\d+)(?:%(\d+))?(\.*)", token)
    if not match:
        return 0.0
    return 4 * int(match[2] or 1) / (int(match[1]) or 0.5) * (2 - 0.5 ** len(match[3]))


def _pitch(token: str) -> int | None:
    match = re.search(r"([a-gA-G])\1*", token)
    if not match or "r" in token:
        return None
    octave = 4 + len(match[0]) if match[0].islower() else 5 - len(match[0])
    return 12 * octave + pitch_class(match[1]) + token.count("#") - token.count("-")


@dataclass
class _Spines:
    """Reads the first voice and the first annotator's chords, row by row."""

    header: list[str]
    notes: list[Note] = field(default_factory=list)
    labels: dict[float, str] = field(default_factory=dict)
    sections: dict[float, str] = field(default_factory=dict)
    meters: dict[float, Meter] = field(default_factory=dict)
    keys: dict[float, Key] = field(default_factory=dict)
    stamps_s: dict[float, float] = field(default_factory=dict)
    meter: Meter = field(default_factory=Meter)
    row_length: float | None = None
    bar_start: float = 0.0
    voice_at: float = 0.0
    chord_at: float = 0.0
    begun: bool = False

    def read(self, row: list[str]) -> None:
        cells = dict(reversed(list(zip(self.header, row, strict=False))))
        if row[0].startswith("="):
            if self.begun and max(self.voice_at, self.chord_at) > self.bar_start:
                self.bar_start += self.meter.length
            self.voice_at = self.chord_at = self.bar_start
            self.begun = True
        elif row[0].startswith("*"):
            self._interpret(row[0])
        elif self.begun and "**kern" in cells:
            self._play(cells)

    def _interpret(self, token: str) -> None:
        if match := re.fullmatch(r"\*M(\d+)/(\d+)", token):
            self.meter = self.meters[self.bar_start] = Meter(int(match[1]), int(match[2]))
        elif token.startswith("*tb"):
            self.row_length = _length(token)
        elif match := re.match(r"\*([A-Ga-g][#-]?):", token):
            tonic = match[1][0] + match[1][1:].replace("-", "b")
            self.keys[self.bar_start] = Key(pitch_class(tonic), tonic[0].islower())
        elif token.startswith("*>") and not token.startswith("*>Letter"):
            self.sections[self.bar_start] = section_name(token.split(">")[-1]) or "other"

    def _play(self, cells: dict[str, str]) -> None:
        voice = cells["**kern"].split(" ")[0]
        if cells["**harte"] != ".":
            self.labels[self.chord_at] = cells["**harte"].replace("-", "b")
        if self.chord_at == self.bar_start and re.fullmatch(
            r"[\d.]*\d", cells.get("**timestamp", "")
        ):
            self.stamps_s.setdefault(self.bar_start, float(cells["**timestamp"]))
        length = self.row_length or _length(voice)
        if (pitch := _pitch(voice)) and length:
            end = self.voice_at + (_LONGEST_UNTIMED if self.row_length else length)
            if self.notes and ("]" in voice or "_" in voice):
                self.notes[-1] = self.notes[-1]._replace(end=end)
            else:
                self.notes.append(Note(self.voice_at, end, pitch))
        self.voice_at += length
        self.chord_at += self.row_length or _length(re.split(r"[^\d.%]", cells["**harm"])[0])

    def lead_sheet(self, name: str) -> LeadSheet:
        end = self.bar_start + self.meter.length
        notes = sorted(self.notes)
        notes = [
            a._replace(end=min(a.end, b.start)) for a, b in pairwise(notes) if b.start > a.start
        ]
        tempi = sorted(
            60 * (b - a) / (b_s - a_s)
            for (a, a_s), (b, b_s) in pairwise(self.stamps_s.items())
            if b_s > a_s
        )
        sections = pairwise([*self.sections.items(), (end, "")])
        labels = pairwise([*sorted(self.labels.items()), (end, "")])
        return LeadSheet(
            corpus="cocopops",
            name=name,
            group=name.split("_")[0].removeprefix("The"),
            melody=Melody(
                tuple(notes),
                TempoMap.constant(tempi[len(tempi) // 2] if tempi else 120),
                MeterMap.from_events(self.meters.items()),
                tuple(Section(a, b, title) for (a, title), (b, _) in sections),
            ),
            chords=merged(ChordSpan(a, b, chord_or_none(text)) for (a, text), (b, _) in labels),
            keys=tuple(self.keys.items()),
        )
