"""The voicing network: which of the 88 keys a pianist would play for each chord of a chart."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from sideman.models.chords.attention import tag_steps
from sideman.music.chords import Chord, ChordSpan
from sideman.music.notes import Note
from sideman.music.voicing import Voicing, bass_pitch, choose_keys

LOWEST_PIANO_KEY, PIANO_KEYS = 21, 88
# With no tune to keep under, the keys leave room for a singer.
_USUAL_CEILING = 73

Sounding = tuple[float, float, Chord]


def sounding(chart: Sequence[ChordSpan]) -> list[Sounding]:
    return [(start, end, chord) for start, end, chord in chart if chord]


def ceilings(chords: Sequence[Sounding], melody: Sequence[Note]) -> list[int]:
    """The tune's lowest note over each chord. Through a rest, the last one holds."""
    starts = [note.start for note in melody]
    found = [melody[0].pitch if melody else _USUAL_CEILING]
    for start, end, _ in chords:
        near = melody[max(0, bisect_left(starts, start) - 1) : bisect_left(starts, end)]
        found.append(min((note.pitch for note in near if note.end > start), default=found[-1]))
    return found[1:]


def voicing_features(chords: Sequence[Sounding], tops: Sequence[int]) -> np.ndarray:
    rows = np.zeros((len(chords), 3 * 12 + 10), np.float32)
    for row, (start, end, chord) in zip(rows, chords, strict=True):
        row[[*chord.pitch_classes, 12 + chord.bass, 24 + chord.root]] = 1
        row[36] = np.log2(np.clip(end - start, 0.5, 8)) / 2
    rows[:, 37:] = np.exp(
        -(((np.array(tops)[:, None].clip(54, 86) - np.arange(54, 87, 4)) / 4) ** 2)
    )
    return rows


def voice(chart: Sequence[ChordSpan], melody_notes: Sequence[Note] = ()) -> tuple[Voicing, ...]:
    """Notes to play for each chord of the chart, under the melody. N.C. gets none."""
    chords = sounding(chart)
    if not chords:
        return ()
    tops = ceilings(chords, melody_notes)
    return choose_voicings(chords, tops, tag_steps("voicing", voicing_features(chords, tops)))


def choose_voicings(
    chords: Sequence[Sounding], tops: Sequence[int], logits: np.ndarray | None
) -> tuple[Voicing, ...]:
    """Playable voicings nearest to the network's `logits`; with None, by rule alone."""
    voicings = []
    keys: tuple[int, ...] = ()
    liking = None if logits is None else np.pad(logits, [(0, 0), (LOWEST_PIANO_KEY, 0)])
    for index, ((start, end, chord), top) in enumerate(zip(chords, tops, strict=True)):
        keys = choose_keys(chord, keys, top, None if liking is None else liking[index])
        voicings.append(Voicing(start, end, chord, bass_pitch(chord), keys))
    return tuple(voicings)
