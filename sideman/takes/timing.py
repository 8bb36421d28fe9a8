"""How early, late, short or long each note was, by the player's own pulse.

Each interval between chords is compared with the running median of the tempo around it. A median
follows any gradual change exactly, so tempo, rubato and latency cost nothing. Steady swing is
measured first and written into the reference.
"""

from dataclasses import dataclass, fields

import numpy as np

from sideman.music.performance import Performance
from sideman.music.touch import around, medians, pedal_lifts_s
from sideman.takes.alignment import Alignment
from sideman.takes.reference import Reference

_PULSE_CHORDS = 3
# Where a swung off-beat falls in the beat: two thirds for triplets.
_SWING = (0.56, 0.8)
_SHORT_SHARE, _SHORT_BY_S = 0.35, 0.2
_LONG_TIMES, _LONG_BY_S = 1.8, 0.25
_PAUSE_TIMES, _PAUSE_S = 1.7, 0.3


@dataclass(frozen=True, eq=False)
class Timing:
    """An entry for each played note, zero for an extra one. Late and long count as positive.

    `stretch` is played seconds for each of the reference's, around the note; `held` is -1 for far
    too short and 1 for far too long; `paused` marks the first note after a hesitation.
    """

    onset_error_s: np.ndarray
    release_error_s: np.ndarray
    stretch: np.ndarray
    held: np.ndarray
    paused: np.ndarray
    swing: float | None


def measure_timing(take: Performance, reference: Reference, alignment: Alignment) -> Timing:
    swing = _swing(take, reference, alignment)
    columns = np.zeros((len(fields(Timing)) - 1, len(take)))
    for played, _ in alignment.passes:
        notes = played.start + np.flatnonzero(alignment.written[played.start : played.stop] >= 0)
        written = alignment.written[notes]
        if len(notes) and np.ptp(reference.chord[written]):
            columns[:, notes] = _measure_pass(take, notes, reference, written, swing)
    onset_s, release_s, stretch, held, paused = columns
    return Timing(onset_s, release_s, stretch, held.astype(int), paused > 0, swing)


def _swing(take: Performance, reference: Reference, alignment: Alignment) -> float | None:
    shares, timed = [], alignment.correct & (alignment.written >= 0)
    for played, _ in alignment.passes:
        notes = played.start + np.flatnonzero(timed[played.start : played.stop])
        start = reference.start[alignment.written[notes]]
        on_eighth = np.abs(2 * start - np.round(2 * start)) < 0.02
        eighths, at_s = medians(np.round(2 * start[on_eighth]), take.onset_s[notes[on_eighth]])
        beat_s = at_s[2:] - at_s[:-2]
        between = (eighths[1:-1] % 2 == 1) & (eighths[2:] - eighths[:-2] == 2) & (beat_s > 0)
        shares += list((at_s[1:-1] - at_s[:-2])[between] / beat_s[between])
    if len(shares) < 4 or np.percentile(shares, 25) < _SWING[0] - 0.02:
        return None
    share = float(np.median(shares))
    return share if _SWING[0] <= share <= _SWING[1] else None


def _swung_s(at_s: np.ndarray, reference: Reference, swing: float | None) -> np.ndarray:
    if swing is None:
        return at_s
    tempo = reference.piece.tempo
    beat, phase = np.divmod(tempo.beats_at(at_s), 1)
    return tempo.seconds_at(beat + np.interp(phase, (0, 0.5, 1), (0, swing, 1)))


def _measure_pass(
    take: Performance,
    notes: np.ndarray,
    reference: Reference,
    written: np.ndarray,
    swing: float | None,
) -> list[np.ndarray]:
    onset_s, end_s = take.onset_s[notes], take.end_s[notes]
    due_s = _swung_s(reference.notes.onset_s[written], reference, swing)
    due_end_s = _swung_s(reference.notes.end_s[written], reference, swing)
    chords, played_s = medians(reference.chord[written], onset_s)
    _, written_s = medians(reference.chord[written], due_s)
    chord = np.searchsorted(chords, reference.chord[written])

    taken_s, allowed_s = np.diff(played_s), np.diff(written_s)
    stretch = np.median(around(np.maximum(taken_s, 0.01) / allowed_s, _PULSE_CHORDS), axis=1)
    late_s = np.append(0, taken_s - stretch * allowed_s)
    paused = np.append(False, taken_s > _PAUSE_TIMES * stretch * allowed_s) & (late_s > _PAUSE_S)
    stretch = np.append(stretch[0], stretch)[chord]
    onset_error_s = late_s[chord] + onset_s - played_s[chord] - stretch * (due_s - written_s[chord])

    # A player who hesitates may hold on or let go: both the pulse and the next note are right.
    by_pulse_s = stretch * (due_end_s - due_s)
    beyond_s = stretch * np.maximum(0, due_end_s - written_s[-1])
    by_notes_s = np.interp(due_end_s, written_s, played_s) + beyond_s - onset_s
    least_s = np.minimum(by_pulse_s, np.maximum(by_notes_s, 0))
    ringing_s = pedal_lifts_s(reference.notes, reference.notes.end_s[written])
    most_s = np.maximum(by_pulse_s, by_notes_s) + stretch * (
        ringing_s - reference.notes.end_s[written]
    )
    sounded_s = pedal_lifts_s(take, end_s) - onset_s
    # Holding a key changes nothing while the pedal is down, nor at the very end.
    audible = (pedal_lifts_s(take, onset_s + most_s) < end_s) & (due_end_s <= written_s[-1] + 0.01)
    over_s = np.where(audible, end_s - onset_s - most_s, 0)
    under_s = np.maximum(0, least_s - sounded_s)
    too_short = (sounded_s < _SHORT_SHARE * least_s) & (under_s > _SHORT_BY_S)
    too_long = (over_s > (_LONG_TIMES - 1) * most_s) & (over_s > _LONG_BY_S)

    first_of_chord = np.zeros(len(notes), dtype=bool)
    first_of_chord[np.unique(chord, return_index=True)[1]] = True
    held = too_long.astype(int) - too_short
    return [onset_error_s, over_s - under_s, stretch, held, paused[chord] & first_of_chord]
