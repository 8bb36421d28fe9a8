"""Giving an idea that was played with no click a grid of its own."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sideman.models.beat.strikes import is_accompanied, strength_odds, strikes_of
from sideman.models.beat.tracking import Beat, find_beat
from sideman.music.melody import top_line
from sideman.music.meter import Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap

_FEWEST_NOTES = 8
_SHORTEST_S = 2


def on_the_beat(
    piece: Piece,
    track_index: int,
    *,
    bpm: float | None = None,
    meter: Meter | None = None,
    free: bool | None = None,
    pickup: float | None = None,
) -> Piece:
    """The piece on a grid that fits the playing of the given track.

    `free` says whether it was played with no click; None decides from the notes. Free playing
    keeps its seconds, after any rest needed to put a pickup in its place, and gets a tempo map
    near `bpm`. Playing that follows the file's grid keeps its beats, at `bpm` and in `meter`.
    `pickup` is how many quarter notes the track's first note comes before a bar line.
    """
    line = top_line(piece.tracks[track_index].notes)
    if free is None:
        free = _is_free(line)
    if not free or len(line) < 2:
        if bpm is not None:
            piece = replace(piece, tempo=TempoMap.constant(bpm))
        if pickup is not None:
            bar_line = round(4 * line[0].start) / 4 + pickup
            meters = _with_bar_line(meter or piece.meters.main(piece.end), bar_line)
            return replace(piece, meters=meters)
        return piece if meter is None else replace(piece, meters=MeterMap.constant(meter))
    onsets_s = piece.tempo.seconds_at([note.start for note in line])
    velocities, cues, first_s = np.array([note.velocity for note in line]), None, onsets_s[0]
    if onsets_s[-1] > first_s + _SHORTEST_S and is_accompanied(piece.pitched_notes):
        onsets_s, velocities, cues = strikes_of(played := Performance.of(piece))
        # No note of the first chord may come before the file's start.
        onsets_s[0] = played.onset_s[0]
    # Each note takes a sixteenth at least, so this refuses too long a tune before the search.
    MeterMap.constant(meter or Meter()).bars(len(onsets_s) / 4)
    odds = None if cues is None else strength_odds(cues)
    beat = find_beat(onsets_s, velocities, meter, bpm, odds)
    if pickup is not None:
        starts = beat.starts - beat.starts[np.abs(onsets_s - first_s).argmin()] - pickup
        beat = beat._replace(starts=starts - starts[0] // beat.meter.length * beat.meter.length)
    return _regridded(piece, onsets_s, beat)


def _with_bar_line(meter: Meter, bar_line: float) -> MeterMap:
    """A short first bar moves the bar lines, and leaves every note where it is."""
    sixteenths = round(4 * bar_line) % max(1, round(4 * meter.length))
    common = math.gcd(sixteenths, 4)
    first = Meter(sixteenths // common, 16 // common)
    return MeterMap.from_events([(0.0, first), (sixteenths / 4, meter)])


def _is_free(line: Sequence[Note]) -> bool:
    """Whether the notes ignore the file's beats. Swing, triplets and a steady lag don't."""
    if len(line) < _FEWEST_NOTES:
        return False
    starts = np.array([note.start for note in line])
    # How tightly the notes gather at some phase of each division of the beat, from 0 to 1.
    gathering = np.abs(np.exp(2j * np.pi * np.outer([0.5, 1, 2, 3, 4, 6, 12], starts)).mean(1))
    by_chance = np.sqrt(4.5 / len(line))
    return bool(gathering.max() < np.clip(by_chance + 0.1, 0.3, 0.75))


def _regridded(piece: Piece, onsets_s: np.ndarray, beat: Beat) -> Piece:
    """A tempo for each stretch between notes on beats, so that those lie exactly on the grid."""
    anchored = np.isin(beat.starts % beat.meter.length, beat.meter.pulses)
    anchored[[0, -1]] = True
    starts, times_s = beat.starts[anchored], onsets_s[anchored]
    tempi = 60 * np.diff(starts) / np.diff(times_s)
    bar_s, pickup_s = (
        60 * beats / np.median(tempi[:4]) for beats in (beat.meter.length, starts[0])
    )
    # The time before the first note becomes whole bars, so that the seconds stay as they were.
    earliest_s = min(
        piece.tempo.seconds_at(track.notes[0].start) for track in piece.tracks if track.notes
    )
    spare_bars = max(round((times_s[0] - pickup_s) / bar_s), 0)
    if starts[0] == 0 and earliest_s < times_s[0]:
        spare_bars = max(spare_bars, 1)
    starts = starts + spare_bars * beat.meter.length
    lead_s = pickup_s + spare_bars * bar_s
    delay_s = 0.0 if 0.7 * lead_s <= times_s[0] and lead_s else lead_s - times_s[0]
    opening = [(0.0, 60 * starts[0] / (times_s[0] + delay_s))] if starts[0] else []
    closing = (starts[-1], np.median(tempi[-4:]))
    events = [*opening, *zip(starts[:-1], tempi, strict=True), closing]
    tempo = TempoMap.from_events((float(start), float(bpm)) for start, bpm in events)

    def moved(events: Sequence, fields: tuple[str, ...]) -> tuple:
        old = np.array([event[: len(fields)] for event in events]).reshape(-1, len(fields))
        new = tempo.beats_at(piece.tempo.seconds_at(old) + delay_s).round(6).clip(0).tolist()
        return tuple(
            event._replace(**dict(zip(fields, times, strict=True)))
            for event, times in zip(events, new, strict=True)
        )

    span, point = ("start", "end"), ("start",)
    return Piece(
        tracks=tuple(
            replace(track, notes=moved(track.notes, span), controls=moved(track.controls, point))
            for track in piece.tracks
        ),
        tempo=tempo,
        meters=MeterMap.constant(beat.meter),
        markers=moved(piece.markers, point),
        chords=moved(piece.chords, span),
    )
