"""From a finished journal to a take in the library.

The MIDI file has a conductor track (tempo, metre, the band's chords as markers) and the player's
messages on their own channels. Its bar lines fall where the band's or the DAW's did.
"""

import math
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from sideman.errors import SidemanError, describe
from sideman.music.meter import Meter, MeterMap
from sideman.music.midi_writer import recording_bytes
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.music.tempo import TempoMap
from sideman.takes.journal import Line, read_journal
from sideman.takes.library import Library, Problem
from sideman.takes.locks import is_claimed
from sideman.takes.splitter import BandChord, BarLine, Echo, End, Played, key_of, releases, strikes
from sideman.takes.take import Take

# A first note this little before a bar line is on it, and needs no bar of its own.
_ON_THE_LINE_S = 0.003
# The length given to a note that was struck just as its take ended.
_SHORTEST_NOTE_S = 0.05


def file_journals(library: Library) -> list[Problem]:
    """Makes a take of every journal that no recorder is writing. One that fails stays for later."""
    problems = []
    for path in library.journals():
        try:
            # Another process may be filing the same journals.
            with suppress(FileNotFoundError):
                # A recorder claims its journal before it writes the first byte.
                if path.stat().st_size and not is_claimed(path):
                    _file(library, path)
        except (SidemanError, OSError) as error:
            problems.append(Problem(path, describe(error)))
    return problems


def _file(library: Library, path: Path) -> None:
    played_at, lines = read_journal(path)
    played = _with_every_key_released(_without_echoes(lines))
    notes = sum(strikes(message) for _, message in played)
    if not notes and any(isinstance(line, Echo) for line in lines):
        path.unlink()
        return
    if not notes:
        raise SidemanError("the journal holds no note that can be read; it is safe to delete")
    bars = sorted(line for line in lines if isinstance(line, BarLine))
    origin_s, tempo, meters = _grid(bars)
    chords = [line for line in lines if isinstance(line, BandChord)]
    markers = [Marker(max(0, tempo.beats_at(at - origin_s)), text) for at, text in chords]
    placed = ((tempo.beats_at(max(0, at_s - origin_s)), message) for at_s, message in played)
    content = recording_bytes(Piece((), tempo, meters, tuple(markers)), "Take", placed)
    end = tempo.beats_at(played[-1].at_s - origin_s)
    take = Take(
        id=path.stem,
        played_at=played_at.isoformat(timespec="milliseconds"),
        notes=notes,
        length_s=round(max(at_s for at_s, message in played if releases(message)), 2),
        bpm=round(tempo.mean_bpm(0, end), 1) if bars else None,
        recovered=not any(isinstance(line, End) for line in lines),
    )
    library.add(take, content)
    path.unlink()


def _without_echoes(lines: list[Line]) -> list[Line]:
    echoes = Counter(Played(*line) for line in lines if isinstance(line, Echo))
    kept = []
    for line in lines:
        if isinstance(line, Played) and echoes[line]:
            echoes[line] -= 1
        else:
            kept.append(line)
    return kept


def _with_every_key_released(lines: list[Line]) -> list[Played]:
    """The take's messages in order, with no release that lacks a note and no note left on."""
    ends = [line.at_s for line in lines if isinstance(line, End)]
    end_s = ends[0] if ends else max((line.at_s for line in lines), default=0)
    messages = [line for line in lines if isinstance(line, Played) and line.at_s <= end_s]
    down: Counter[tuple[int, int]] = Counter()
    kept, pedals = [], {}
    for at_s, message in sorted(messages, key=lambda played: played.at_s):
        if strikes(message):
            down[key_of(message)] += 1
            end_s = max(end_s, at_s + _SHORTEST_NOTE_S)
        elif releases(message):
            if not down[key_of(message)]:
                continue
            down[key_of(message)] -= 1
        elif message[0] >> 4 == 0xB and message[1] in (64, 66):
            pedals[message[:2]] = message[2]
        kept.append(Played(at_s, message))
    closing = [bytes((0x80 | channel, pitch, 0)) for channel, pitch in down.elements()]
    closing += [pedal + b"\0" for pedal, value in pedals.items() if value]
    return kept + [Played(end_s, message) for message in closing]


def _grid(bars: list[BarLine]) -> tuple[float, TempoMap, MeterMap]:
    """The time of tick 0, a bar line at or before the first note, and the maps from there on."""
    if not bars:
        return 0.0, TempoMap(), MeterMap()
    # A line soon after another corrects it, as when a DAW locates twice.
    bars = [a for a, b in pairwise(bars) if b.at_s - a.at_s > _bar_s(a) / 2] + bars[-1:]
    first = bars[0]
    if early := max(0, math.ceil((first.at_s - _ON_THE_LINE_S) / _bar_s(first))):
        bars.insert(0, first._replace(at_s=first.at_s - early * _bar_s(first)))
    start, tempi, meters = 0.0, [], []
    for bar, following in zip(bars, [*bars[1:], None], strict=True):
        span_s = following.at_s - bar.at_s if following else _bar_s(bar)
        meter = Meter(bar.numerator, bar.denominator)
        length = meter.length * max(1, round(span_s / _bar_s(bar)))
        tempi.append((start, 60 * length / span_s))
        meters.append((start, meter))
        start += length
    return bars[0].at_s, TempoMap.from_events(tempi), MeterMap.from_events(meters)


def _bar_s(bar: BarLine) -> float:
    return 60 * Meter(bar.numerator, bar.denominator).length / bar.bpm
