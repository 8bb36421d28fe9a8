"""From the text of a chart to its chords: bar lines or none, chords over lyrics, and ChordPro."""

import re
from itertools import groupby
from pathlib import Path

from sideman.errors import SidemanError
from sideman.music.charts import settings
from sideman.music.charts.chart import FASTEST_BPM, SLOWEST_BPM, Chart
from sideman.music.charts.form import Form, WrittenBar
from sideman.music.charts.headings import Heading, heading_for, is_section, split_heading
from sideman.music.charts.signs import COUNT, Sign, is_music, read_signs, times
from sideman.music.chords import ChordSpan, merged
from sideman.music.keys import Key
from sideman.music.meter import Meter, MeterMap
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.storage import read_limited

MAX_CHART_MB = 1

# Ultimate Guitar's markup, and characters of no width that web pages leave in a paste.
_INVISIBLE = re.compile(r"\[/?(?:ch|tab)\]|[\u200b-\u200f\u2060\ufeff\ufe0e\ufe0f\xad\x1a`]")
_DIRECTIVE = re.compile(r"\{\s*([\w-]++)[\s:]*+([^{}]*)\}")
_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_LETTER = re.compile(r"\[[A-H][0-9']?\]")
_SHORT_DIRECTIVES = {"t": "title", "c": "comment", "ci": "comment", "cb": "comment"} | {
    f"{edge[0]}o{part[0]}": f"{edge}_of_{part}"
    for edge in ("start", "end")
    for part in ("verse", "chorus", "bridge", "tab", "grid")
}
_NOT_CHORDS = ("tab", "abc", "ly", "svg", "textblock")


def load_chart(path: Path, meter: Meter | None = None) -> Chart:
    content = read_limited(path, MAX_CHART_MB, "chart")
    return read_chart(content.decode("utf-8-sig", "replace"), meter)


def read_chart(text: str, meter: Meter | None = None) -> Chart:
    """The chart that `text` holds, in `meter` unless it states its own."""
    if "\0" in text:
        raise SidemanError("this is not a chart in plain text; save it as UTF-8")
    lines = [
        re.sub(r"[^\S\t]", " ", _INVISIBLE.sub("", line)).strip()
        for line in re.split(r"\r\n|[\n\r\u2028\u2029]", text)
    ]
    reader = _Reader(lines, meter or Meter())
    opened = 0
    for number, line in enumerate(lines, 1):
        try:
            opened = opened if reader.form.repeat_is_open else number
            reader.read(line)
        except SidemanError as error:
            raise SidemanError(f"line {number}: {error}") from error
    if reader.form.repeat_is_open:
        raise SidemanError(f"line {opened}: this '|:' has no ':|' to close it")
    return reader.finish()


class _Reader:
    def __init__(self, lines: list[str], meter: Meter) -> None:
        self.form = Form()
        self.form.meter = meter
        self.title, self.capo, self.transpose = "", 0, 0
        self.key: Key | None = None
        self._lettered = any(map(_LETTER.match, lines)) and _uses_rehearsal_letters(lines)
        self._listed: list[Sign] = []
        self._skipping: str | None = None
        # What the line before was: "chords", "heading", "words", "blank", or "" at the top.
        self._above = ""
        self._name = ""

    def read(self, line: str) -> None:
        if directive := _DIRECTIVE.match(line):
            for directive in _DIRECTIVE.finditer(line):
                self._obey(directive[1].lower(), directive[2].strip())
            line = _DIRECTIVE.sub("", line).strip()
            if not line:
                return
        if self._skipping or settings.is_for_guitarists(line):
            return
        if not line:
            self.form.end_paragraph()
            self._above = self._above and "blank"
        elif comment := re.match(r"#+|//+(?= ?[^\s/])", line):
            # A heading in Markdown, and not a comment such as the numerals `I V I`.
            if re.search(r"[^\W\d]{4}", line) and is_section(line[comment.end() :]):
                self._begin(heading_for(line[comment.end() :]))
        elif (title := settings.title_of(line)) is not None:
            self.title, self._above = title, "words"
        elif listed := re.fullmatch(r"(?i)chords\s*:(.+)", line):
            self._listed = self._listed or read_signs(listed[1])
        else:
            line = re.split(r"\s(?:#|//(?= [A-Za-z]{2}[a-z]))\s", line, maxsplit=1)[0].strip()
            if not self._read_settings(line):
                self._read_music(line)

    def finish(self) -> Chart:
        self.form.end_section()
        if not self.form.bars:
            self._add(self._listed)
        if not self.form.bars:
            first = f", only words such as {self.title[:60]!r}" if self.title else ""
            raise SidemanError(f"there are no chords in this chart{first}")
        return _laid_out(self.form.bars, self.key, self.title, self.capo)

    def _read_settings(self, line: str) -> bool:
        """Obey any settings on the line, and say whether that is all there is to it."""
        found, rest = settings.take_settings(line)
        credit = settings.is_credit(line)
        signs = read_signs(rest) if found else []
        if not credit and any(sign.kind == "chord" for sign in signs) and is_music(signs, rest):
            return False
        headed = bool(found) and split_heading(rest, sung=True, lettered=False) is not None
        worded = any(sign.kind in ("word", "misspelt") for sign in signs)
        if worded and not (credit or headed) and (self.form.bars or "[" in rest or "|" in rest):
            return False
        for name, value in found:
            self._set(name, value)
        if headed:
            self._read_music(rest.strip())
        # `[Strum section]` is a heading, and `Tuned to [G]you` a lyric.
        return bool(found) or (credit and "[" not in line[int(":" in line) :])

    def _read_music(self, line: str) -> None:
        above, self._above = self._above, "words"
        if split := split_heading(line, sung=above == "chords", lettered=self._lettered):
            self._above = above
            self._begin(heading_for(split[0]))
            line = split[1]
        if _BRACKETS.search(line) and (signs := _bracketed(line)):
            self._add(signs)
            self._above = "words"
            return
        signs = read_signs(line)
        chords = sum(sign.kind in ("chord", "misspelt", "bar") for sign in signs)
        worded = any(sign.kind == "word" for sign in signs)
        if not above and not split and worded and chords <= 1:
            self.title = self.title or line
        elif is_music(signs, line):
            self._add(signs)
            self._above = "chords"
        elif above == "chords" and (count := re.search(rf"[\s(]({COUNT})\)?$", line)):
            if re.search("[0-9] ?[x×]|[x×] ?[0-9]", count[1]):
                self.form.repeat_last_row(times(count[1]))
        elif not above and not split:
            self.title = self.title or line

    def _add(self, signs: list[Sign]) -> None:
        for sign in signs:
            if sign.kind in ("word", "misspelt"):
                raise SidemanError(f"can't read the chord {sign.text[:200]!r}")
        self.form.add_row(
            [
                sign._replace(chord=sign.chord.transposed(self.transpose)) if sign.chord else sign
                for sign in signs
                if sign.kind != "direction"
            ]
        )

    def _begin(self, heading: Heading) -> None:
        # `{start_of_chorus}` often has `{comment: Chorus}` next to it.
        if self._above != "heading" or heading.name != self._name or heading.again:
            self.form.begin_section(heading)
        self._above, self._name = "heading", heading.name
        if heading.again:
            self._above = "words"

    def _obey(self, name: str, value: str) -> None:
        """A ChordPro directive. Those that only concern printing are passed over."""
        name = _SHORT_DIRECTIVES.get(name, name)
        edge, _, part = name.partition("_of_")
        label = re.sub(r"""^label=["']|["']$""", "", value)
        if part in _NOT_CHORDS:
            self._skipping = part if edge == "start" else None
        elif part and part != "grid" and edge == "start":
            self._begin(heading_for(label if is_section(label) else part))
        elif part and part != "grid":
            self.form.begin_section(None)
            self._above = "blank"
        elif name == "chorus":
            self._begin(heading_for(f"repeat chorus {label}")._replace(name="chorus"))
            self.form.begin_section(None)
        elif name.startswith(("comment", "highlight")) or edge == "start":
            if is_section(label):
                self._begin(heading_for(label))
            elif re.fullmatch(rf"\(?{COUNT}\)?", label):
                self.form.add_row([Sign("count", label)])
        elif name == "meta" and value:
            self._set(*value.partition(" ")[::2])
        else:
            self._set(name, value)

    def _set(self, name: str, value: str) -> None:
        number = re.match(r"[-+]?[0-9]{1,6}(?:\.[0-9]+)?", value)
        if name == "title":
            self.title = value
        elif name == "key" and value:
            self.key = self.key or Key.parse(value).transposed(self.transpose)
        elif name == "time":
            self.form.meter = Meter.parse(value)
        elif name == "tempo" and number:
            if not SLOWEST_BPM <= float(number[0]) <= FASTEST_BPM:
                raise SidemanError(
                    f"a tempo must be from {SLOWEST_BPM} to {FASTEST_BPM}: {value!r}"
                )
            self.form.bpm = float(number[0])
        elif name == "capo" and number:
            self.capo = int(float(number[0]))
        elif name == "transpose":
            before, self.transpose = self.transpose, int(float(number[0])) if number else 0
            if self.key and not self.form.bars:
                self.key = self.key.transposed(self.transpose - before)


def _uses_rehearsal_letters(lines: list[str]) -> bool:
    """`[A]` heads a part where nothing else is a bracketed chord and the chords stand bare."""
    bare = False
    for line in lines:
        letter = _LETTER.match(line)
        rest = line[letter.end() :] if letter else line
        if any(sign.chord for inside in _BRACKETS.findall(rest) for sign in read_signs(inside)[:1]):
            return False
        if not bare and not rest.startswith("{"):
            signs = read_signs(rest)
            bare = any(sign.chord for sign in signs) and is_music(signs, rest)
    return bare


def _bracketed(line: str) -> list[Sign]:
    """The signs of a line that has its chords in brackets, as ChordPro does; else nothing."""
    pieces = _BRACKETS.split(line)
    inside = [read_signs(text) for text in pieces[1::2]]
    outside = [read_signs(text) for text in pieces[::2]]
    if not any(sign.kind in ("chord", "misspelt", "bar") for signs in inside for sign in signs):
        # A bracket in the middle of a word can only be meant as a chord.
        stuck = re.search(r"\[([^\s\[\]*]+)\]\w", line)
        return [Sign("misspelt", stuck[1])] if stuck and not stuck[1][0].isdigit() else []
    sung = any(sign.kind == "word" for signs in outside for sign in signs)
    if unclosed := re.search(r"\[([A-G][^\s\[]*)", "".join(pieces[::2])):
        return [Sign("misspelt", unclosed[0])]
    signs: list[Sign] = []
    for index, text in enumerate(pieces):
        if index % 2 == 0:
            between = outside[index // 2]
            signs += [sign for sign in between if not sung or _belongs_with_chords(sign)]
        elif re.fullmatch(r"[1-4]\.?", text):
            signs.append(Sign("ending", text))
        elif not text.startswith("*") and (" " not in text or is_music(inside[index // 2], text)):
            signs += inside[index // 2]
    return signs


def _belongs_with_chords(sign: Sign) -> bool:
    """Among lyrics only bar lines and `x2` count: `twice` and `fine` are sung."""
    return sign.kind == "bar" or (sign.kind == "count" and bool(re.search("[x×]", sign.text)))


def _laid_out(bars: list[WrittenBar], key: Key | None, title: str, capo: int) -> Chart:
    chords: list[ChordSpan] = []
    sections: list[Section] = []
    tempi: list[tuple[float, float]] = []
    meters, start = [], 0.0
    first = next((bar.name for bar in bars if bar.name), None)
    for (_, name), section in groupby(bars, lambda bar: (bar.turn, bar.name)):
        begins = start
        for bar in section:
            edges = [round(start + share * bar.meter.length, 9) for share, _ in bar.slots]
            meters.append((start, bar.meter))
            if bar.bpm and (not tempi or tempi[-1][1] != bar.bpm):
                tempi.append((start, bar.bpm))
            start += bar.meter.length
            for (_, sign), at, until in zip(bar.slots, edges, [*edges[1:], start], strict=True):
                if sign.kind == "chord":
                    chords.append(ChordSpan(at, until, sign.chord))
        unnamed = "intro" if not sections and first == "verse" else "verse"
        sections.append(Section(begins, start, name or unnamed))
    return Chart(
        chords=merged(chords),
        end=start,
        sections=tuple(sections) if first else (),
        meters=MeterMap.from_events(meters),
        tempo=TempoMap.from_events(tempi) if tempi else None,
        key=key,
        title=title,
        capo=capo,
    )
