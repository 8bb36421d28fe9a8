"""Printing a chart that is easy to play from, and that reads back as the same chart."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from sideman.music.analysis import numeral
from sideman.music.charts.chart import FASTEST_BPM, MOST_SLOTS, SLOWEST_BPM, Chart
from sideman.music.chords import Chord, ChordSpan
from sideman.music.keys import Key
from sideman.music.meter import Bar, Meter
from sideman.music.symbols import symbol
from sideman.text import printable

BARS_A_LINE = 4
# In quarter notes: less than a tick of any MIDI file that counts in triplets.
_EXACT = 1e-4

Naming = Callable[[Chord | None, Key], str]


def chart_text(
    chart: Chart,
    *,
    key_at: Callable[[float], Key] | None = None,
    numerals: bool = False,
    remark: Callable[[Sequence[Bar]], str] | None = None,
) -> str:
    """The chart, four bars to a line. Numerals and each line's `remark` are printed as comments.

    `key_at` gives the key to spell for at each place, in a song that changes key.
    """
    key_at = key_at or (lambda _: chart.key or Key(0))
    bars = chart.meters.bars(chart.end)
    names: list[Naming] = [symbol, numeral] if numerals else [symbol]
    cells = {bar: [_cell(bar, chart.chords, name, key_at) for name in names] for bar in bars}
    rows = list(_rows(chart, bars))
    widths = [
        max(
            (len(text) for _, row in rows for bar in row[at : at + 1] for text in cells[bar]),
            default=0,
        )
        for at in range(BARS_A_LINE)
    ]
    meter = chart.meters.main(chart.end)
    lines = _head(chart, meter)
    for heading, row in rows:
        lines += [] if heading is None else ["", f"[{heading.capitalize()}]"] if heading else [""]
        if _written_meter(row[0]) != meter:
            meter = _written_meter(row[0])
            lines.append(f"Time: {meter}")
        texts = [
            [cells[bar][kind].ljust(width) for bar, width in zip(row, widths, strict=False)]
            for kind in range(len(names))
        ]
        said = remark(row) if remark else ""
        lines.append(f"| {' | '.join(texts[0])} |" + (f"   # {said}" if said else ""))
        lines += [f"# {'   '.join(text)}".rstrip() for text in texts[1:]]
    return "\n".join(lines) + "\n"


def _head(chart: Chart, meter: Meter) -> list[str]:
    title = " ".join(printable(chart.title).split())
    facts = [f"Key: {chart.key}"] if chart.key else []
    facts.append(f"Time: {meter}")
    if chart.tempo and SLOWEST_BPM <= (bpm := chart.tempo.mean_bpm(0, chart.end)) <= FASTEST_BPM:
        facts.append(f"Tempo: {round(bpm, 1):g}")
    return [f"Title: {title}"] * bool(title) + ["   ".join(facts)]


def _rows(chart: Chart, bars: list[Bar]) -> Iterator[tuple[str | None, list[Bar]]]:
    """The bars of each line, with the name of the section that it opens, if it opens one."""
    starts = [bar.start for bar in bars]
    headings = {0: ""} | {bisect_left(starts, s.start - _EXACT): s.name for s in chart.sections}
    first = 0
    for index in range(1, len(bars) + 1):
        if (
            index in headings
            or index in (len(bars), first + BARS_A_LINE)
            or _written_meter(bars[index]) != _written_meter(bars[first])
        ):
            if first < index:
                yield headings.get(first), bars[first:index]
            first = index


def _written_meter(bar: Bar) -> Meter:
    """The bar's metre, or the one that it fills if the next time signature cuts it short."""
    for denominator in (bar.meter.denominator, 8, 16, 32):
        beats = (bar.end - bar.start) * denominator / 4
        if abs(beats - round(beats)) < _EXACT and round(beats):
            break
    return Meter(max(1, round(beats)), denominator)


def _cell(
    bar: Bar,
    chords: Sequence[ChordSpan],
    name: Naming,
    key_at: Callable[[float], Key],
) -> str:
    """One bar: its chords alone if they share it equally, else with a slash for each held beat."""
    first = bisect_right(chords, bar.start + _EXACT, key=lambda span: span.end)
    last = bisect_left(chords, bar.end - _EXACT, key=lambda span: span.start)
    changes = {bar.start: "?"}
    for span in chords[first:last]:
        start = max(span.start, bar.start)
        changes[start] = name(span.chord, key_at(start))
        if span.end < bar.end - _EXACT:
            changes[span.end] = "?"
    length, beats = bar.end - bar.start, _written_meter(bar).numerator
    shares = [(start - bar.start) / length for start in changes]
    for slots in (len(changes), *range(beats, MOST_SLOTS + 1, beats)):
        if all(abs(share - round(share * slots) / slots) * length < _EXACT for share in shares):
            break
    places = [round(share * slots) for share in shares]
    placed = dict(zip(places, changes.values(), strict=True))
    return " ".join(placed.get(slot, "/") for slot in range(slots))
