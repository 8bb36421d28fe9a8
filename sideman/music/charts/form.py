"""Playing through a chart: bars from rows of signs, with repeats, endings and jumps written out."""

import re
from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.music.charts.beats import Slots, bars_without_lines, share_bar
from sideman.music.charts.headings import Heading
from sideman.music.charts.signs import Sign, times
from sideman.music.meter import MAX_BARS, Meter

_FILLS_TIME = ("chord", "unknown", "beat", "dash", "same")


class WrittenBar(NamedTuple):
    """`turn` tells one playing of a section from the next. `name` is None under no heading."""

    slots: Slots
    meter: Meter
    bpm: float | None
    name: str | None
    turn: int


class Form:
    """Takes a chart's headings and rows in reading order, and keeps `bars` in playing order."""

    def __init__(self) -> None:
        self.bars: list[WrittenBar] = []
        self.meter = Meter()
        self.bpm: float | None = None
        self.repeat_is_open = False
        self._turns = count(1)
        self._turn = 0
        self._heading: Heading | None = None
        self._written: dict[str, list[WrittenBar]] = {}
        # Indexes into `bars`: where each thing that can be repeated begins.
        self._section = self._repeat = self._phrase = self._segno = 0
        self._paragraph, self._paragraph_ended = 0, False
        self._exit: int | None = None
        # The bars that lead to every ending, and the ending in hand: its start and its passes.
        self._common: list[WrittenBar] | None = None
        self._ending: tuple[int, int] | None = None
        self._just_repeated: list[WrittenBar] | None = None

    def begin_section(self, heading: Heading | None) -> None:
        self.end_section()
        self._heading, self._turn = heading, next(self._turns)
        self._section = self._paragraph = self._phrase = len(self.bars)
        if not self.repeat_is_open:
            self._repeat, self._common, self._ending = len(self.bars), None, None
        self._just_repeated = None
        if heading and heading.again:
            if heading.name not in self._written:
                raise SidemanError(f"there is no earlier {heading.name} to repeat")
            self._heading = heading._replace(again=False)

    def end_section(self) -> None:
        """A heading with no chords under it stands for the last section of that name."""
        if heading := self._heading:
            bars, plays = self.bars[self._section :], heading.times - 1
            if bars:
                self._written[heading.name] = self._written[heading.label] = bars
            else:
                bars = self._written.get(heading.label) or self._written.get(heading.name, [])
                plays += 1
            for _ in range(plays if bars else 0):
                turn = next(self._turns)
                self._play([bar._replace(turn=turn) for bar in bars])
        self._heading = None

    def end_paragraph(self) -> None:
        self._paragraph_ended = True

    def repeat_last_row(self, total: int) -> None:
        self._count(total)

    def add_row(self, signs: Sequence[Sign]) -> None:
        if any(sign.kind in ("chord", "unknown", "same", "bar") for sign in signs):
            self._phrase = len(self.bars)
            if self._paragraph_ended:
                self._paragraph, self._paragraph_ended = len(self.bars), False
        elif any(sign.kind == "count" for sign in signs):
            self._phrase = self._paragraph
        barred = any(sign.kind == "bar" for sign in signs)
        before = ""
        for fills_time, group in groupby(signs, lambda sign: sign.kind in _FILLS_TIME):
            if fills_time:
                self._add_bars(list(group), barred, before)
                before = ""
                continue
            for sign in group:
                if sign.text == before == "|":
                    self._add_bars([Sign("beat", "/")], barred, before)
                self._obey(sign)
                before = sign.text

    def _add_bars(self, signs: list[Sign], barred: bool, before: str) -> None:
        if all(sign.kind == "dash" for sign in signs) and not before.endswith("|"):
            return
        if not barred:
            for bar in bars_without_lines(signs, self.meter):
                self._add_bar(bar)
        else:
            self._add_bar(signs)

    def _add_bar(self, signs: list[Sign]) -> None:
        marks = [sign.text for sign in signs if sign.kind not in ("beat", "dash")]
        if marks in (["%"], ["./."], ["%%"]):
            back = 2 if marks == ["%%"] else 1
            if len(self.bars) < back:
                raise SidemanError(f"{marks[0]!r} has no bar before it to repeat")
            bars = [bar.slots for bar in self.bars[-back:]]
        else:
            held = self.bars[-1].slots[-1][1] if self.bars else None
            bars = [share_bar(signs, self.meter, held)]
        name = self._heading.name if self._heading else None
        self._play([WrittenBar(slots, self.meter, self.bpm, name, self._turn) for slots in bars])
        self._just_repeated = None

    def _obey(self, sign: Sign) -> None:
        here = len(self.bars)
        match sign.kind:
            case "bar":
                if sign.text.startswith(":"):
                    self._close_repeat()
                if sign.text.endswith(":"):
                    self._repeat, self.repeat_is_open = len(self.bars), True
                    self._common = self._ending = None
            case "ending":
                if self._common is None:
                    self._common = self.bars[self._repeat :]
                self._ending = here, max(1, len(re.findall("[0-9]", sign.text)))
            case "count":
                self._count(times(sign.text))
            case "length" if here - self._phrase == 1:
                self._count(times(sign.text))
            case "group":
                self._phrase = here
            case "meter":
                self.meter = Meter.parse(sign.text)
            case "segno":
                self._segno = here
            case "exit" if self._exit is None:
                self._exit = here
            case "jump":
                start = self._segno if re.match(r"(?i)d\W*s|dal", sign.text) else 0
                self._play(self.bars[start : self._exit])

    def _close_repeat(self) -> None:
        if self._ending and self._common is not None:
            start, passes = self._ending
            self._play(self._common + self.bars[start:], passes - 1)
            self._play(self._common)
            self._ending = self._just_repeated = None
        else:
            self._just_repeated = self.bars[self._repeat :]
            self._play(self._just_repeated)
            self._common = None
        self._repeat, self.repeat_is_open = len(self.bars), False

    def _count(self, total: int) -> None:
        if total < 1:
            raise SidemanError("a repeat can't be played 0 times")
        if self._just_repeated is not None:
            if total == 1:
                del self.bars[len(self.bars) - len(self._just_repeated) :]
            self._play(self._just_repeated, total - 2)
        elif self._heading and len(self.bars) == self._section:
            self._heading = self._heading._replace(times=total)
        else:
            self._play(self.bars[self._phrase :], total - 1)
        self._phrase, self._just_repeated = len(self.bars), None

    def _play(self, bars: list[WrittenBar], plays: int = 1) -> None:
        if len(self.bars) + len(bars) * plays > MAX_BARS:
            raise SidemanError(f"the chart is over the limit of {MAX_BARS:,} bars")
        self.bars += bars * plays
