"""A song's first draft: a melody through the chord model, around any chords that are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.models.beat import on_the_beat
from sideman.models.chords.harmony import Harmony, Taste, harmonize
from sideman.music.charts.chart import FASTEST_BPM, SLOWEST_BPM, Chart
from sideman.music.chords import ChordSpan, is_label, merged
from sideman.music.keys import Key
from sideman.music.melody import Melody, choose_track, melody_of
from sideman.music.meter import Bar, Meter
from sideman.music.piece import Piece
from sideman.music.sections import Section, section_name
from sideman.songs.repeats import first_of_each
from sideman.songs.song import Song
from sideman.songs.spans import on_bar_lines, shifted, with_silence, within

# The live engine, which lies above this package: a melody and its key, if known, to both.
Follower = Callable[[Melody, Key | None], tuple[Key, tuple[ChordSpan, ...]]]
_LONGEST_PICKUP = 100


@dataclass(frozen=True)
class Brief:
    """What the songwriter asks for. None leaves a choice to us.

    `pickup` is the quarter notes from the first note to the first bar line.
    `chart` gives, for the melody's metre, chords to keep; `keep_chords` keeps the piece's own.
    """

    track: str | None = None
    key: Key | None = None
    bpm: float | None = None
    meter: Meter | None = None
    pickup: float | None = None
    free: bool | None = None
    taste: Taste = field(default_factory=Taste)
    seed: int = 0
    alternatives: int = 0
    chart: Callable[[Meter], Chart] | None = None
    keep_chords: bool = False

    def __post_init__(self) -> None:
        if self.bpm is not None and not SLOWEST_BPM <= self.bpm <= FASTEST_BPM:
            raise SidemanError(f"tempo must be from {SLOWEST_BPM} to {FASTEST_BPM}, not {self.bpm}")
        if self.pickup is not None and 4 * self.pickup not in range(4 * _LONGEST_PICKUP):
            raise SidemanError(
                f"a pickup counts quarter notes in steps of 0.25, such as 0, 1 or 1.5, "
                f"not {self.pickup:g}"
            )


class Draft(NamedTuple):
    """`track` is the index of the melody's track.

    Free playing gets a beat of its own; then `in_file` turns the song's positions into the file's.
    """

    song: Song
    alternatives: tuple[Song, ...]
    track: int
    in_file: Callable[[float], float] | None


def draft(piece: Piece, title: str, brief: Brief, follow: Follower | None = None) -> Draft:
    """Harmonise the piece's melody; with `follow`, as the live band would have."""
    track = choose_track(piece, brief.track)
    free = True if brief.free is None and piece.recorded else brief.free
    gridded = on_the_beat(
        piece, track, bpm=brief.bpm, meter=brief.meter, free=free, pickup=brief.pickup
    )
    played, in_file = gridded.tracks[track], _way_back(piece, gridded, track)
    _check_pickup(brief.pickup, gridded.meters.main(gridded.end))
    melody = melody_of(gridded, played)
    melody = replace(melody, sections=on_bar_lines(melody.sections, melody.bars))
    key, fixed = brief.key, merged(gridded.chords) if brief.keep_chords else ()
    if brief.chart:
        chart = brief.chart(melody.meters.main(melody.end))
        melody, fixed = _with_chart(melody, chart)
        key = key or chart.key
    elif brief.keep_chords:
        if not fixed:
            raise SidemanError("the file has no chord symbols to keep")
        melody = _reaching(melody, fixed[-1].end, melody.sections)
    if follow:
        key, chords = follow(melody, key)
        sections = melody.sections or (Section(0.0, melody.end, "verse"),)
        chords = with_silence(chords, melody.end)
        harmony = Harmony(key, ((0.0, key),), sections, chords, (), tuple(range(len(sections))))
    else:
        harmony = harmonize(
            melody,
            fixed=fixed,
            key=key,
            taste=brief.taste,
            seed=brief.seed,
            alternatives=brief.alternatives,
        )
    song = Song(
        title=title,
        sections=harmony.sections,
        repeats=first_of_each(harmony.repeats),
        chords=merged(harmony.chords),
        keys=tuple(dict(harmony.keys).items()),
        played=replace(played, controls=tuple(played.controls)),
        tempo=melody.tempo,
        meters=melody.meters,
        # A take's markers are the live band's chords, which the new ones replace.
        markers=tuple(m for m in gridded.markers if not (section_name(m.text) or is_label(m.text))),
        ticks_per_beat=gridded.ticks_per_beat,
        locks=frozenset(
            index for index, bar in enumerate(melody.bars) if fixed and _is_given(fixed, bar)
        ),
        colour=brief.taste.colour,
        pace=brief.taste.pace,
        seed=brief.seed,
        free=in_file is not None,
    )
    others = tuple(replace(song, chords=merged(chords)) for chords in harmony.alternatives)
    return Draft(song, others, track, in_file)


def song_of_melody(piece: Piece, title: str, brief: Brief | None = None) -> Song:
    """The first draft, with the style that guides its band."""
    return replace(draft(piece, title, brief or Brief()).song, style=style_of(piece))


def style_of(piece: Piece) -> str | None:
    """The style of a piece that has an accompaniment; a bare melody says too little."""
    from sideman.models.style import keyboard_part, tag

    return tag(keyboard_part(piece)).known


def _check_pickup(pickup: float | None, meter: Meter) -> None:
    if pickup is not None and pickup >= meter.length:
        raise SidemanError(
            f"a pickup in {meter} is shorter than the bar's {meter.length:g} quarter notes"
        )


def _way_back(piece: Piece, gridded: Piece, track: int) -> Callable[[float], float] | None:
    was, now = piece.tracks[track].notes, gridded.tracks[track].notes
    if was == now:
        return None
    # A rest may have been put in front, to give a pickup its place in the bar.
    rest_s = gridded.tempo.seconds_at(now[0].start) - piece.tempo.seconds_at(was[0].start)

    def in_file(position: float) -> float:
        seconds = gridded.tempo.seconds_at(position) - rest_s
        return round(max(0.0, piece.tempo.beats_at(seconds)), 6) if position else 0.0

    return in_file


def _with_chart(melody: Melody, chart: Chart) -> tuple[Melody, tuple[ChordSpan, ...]]:
    """Lay the chart against the melody bar for bar, after a pickup bar that it leaves out."""
    written, meter = chart.meters.bars(chart.end), melody.meters.main(melody.end)
    if (stated := chart.meters.main(chart.end)).length != meter.length:
        raise SidemanError(f"the chart is in {stated} and the melody in {meter}; see --meter")
    pickup = int(melody.bars[0].end < min(meter.length, written[0].end))
    bars = list(melody.bars)
    while (missing := pickup + len(written) - len(bars)) > 0:
        bars = melody.meters.bars(bars[-1].end + missing * bars[-1].meter.length)
    pairs = list(zip(written, bars[pickup:], strict=False))
    fixed = []
    for ours, theirs in pairs:
        spans = shifted(within(chart.chords, ours.start, ours.end), theirs.start - ours.start)
        if spans and spans[-1].end == theirs.start + ours.end - ours.start:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, theirs.end))
        fixed += within(spans, theirs.start, theirs.end)
    starts = {ours.start: theirs.start for ours, theirs in pairs} | {chart.end: pairs[-1][1].end}
    named = [
        Section(start and starts[start], starts[end], name) for start, end, name in chart.sections
    ]
    return _reaching(melody, pairs[-1][1].end, named), merged(fixed)


def _reaching(melody: Melody, end: float, named: Sequence[Section]) -> Melody:
    """The melody with the sections `named`, then its own, and rests until `end`."""
    if not named and end <= melody.end:
        return melody
    sections = list(named)
    reached = sections[-1].end if sections else 0.0
    if reached < melody.end:
        sections += [
            section._replace(start=max(section.start, reached))
            for section in melody.sections or harmonize(melody).sections
            if section.end > reached
        ]
    sections[-1] = sections[-1]._replace(end=melody.meters.bars(max(end, melody.end))[-1].end)
    return replace(melody, sections=tuple(sections))


def _is_given(fixed: Sequence[ChordSpan], bar: Bar) -> bool:
    given = sum(span.end - span.start for span in within(fixed, bar.start, bar.end))
    return given > bar.end - bar.start - 1e-6
