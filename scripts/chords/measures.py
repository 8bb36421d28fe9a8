"""How near a chart comes to the one that people wrote, counted in sixteenth notes.

agreement  same root and third, in bars that have melody
best_of_4  the same, for the best of four answers in every four bars
in_chord   the share of the sounding melody that is a chord tone
size, changes, entropy   notes a chord, changes, and variety, each as a ratio to the people's
"""

from collections.abc import Iterable, Sequence

import numpy as np

from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.music.chords import ChordSpan

Chart = Sequence[ChordSpan]


def _frames(chart: Chart, count: int) -> np.ndarray:
    """[2, sixteenth]: root and third as one number or -1, and the pitch classes as bits."""
    frames = np.tile([[-1], [0]], count)
    for start, end, chord in chart:
        if chord:
            bits = sum(1 << tone for tone in chord.pitch_classes)
            family = 2 * chord.root + (3 in chord.intervals)
            frames[:, round(4 * start) : round(4 * end)] = [[family], [bits]]
    return frames


def _habits(frames: np.ndarray, tune: np.ndarray, counted: np.ndarray) -> list[float]:
    family, bits = frames[:, counted]
    shares = np.unique(family, return_counts=True)[1] / len(family)
    sung = tune[counted] >= 0
    return [
        np.mean(bits[sung] >> tune[counted][sung] & 1),
        np.unpackbits(bits.astype(np.uint16).view(np.uint8)).sum() / len(bits),
        np.mean(np.diff(family) != 0),
        -shares @ np.log(shares),
    ]


def measure(answers: Iterable[tuple[LeadSheet, Sequence[Chart]]]) -> dict[str, float]:
    """Each song comes with its charts: the answer, then any alternatives."""
    rows = []
    for song, charts in answers:
        count = round(4 * song.melody.end)
        lines = np.array([round(4 * bar.start) for bar in song.melody.bars])
        tune = np.full(count, -1)
        for start, end, pitch, _ in song.melody.notes:
            tune[round(4 * start) : round(4 * end)] = pitch % 12
        theirs, ours = _frames(song.chords, count), [_frames(chart, count) for chart in charts]
        sung = np.repeat(np.add.reduceat(tune >= 0, lines) > 0, np.diff(lines, append=count))
        counted = sung & (theirs[0] >= 0)
        hits = np.array([(frames[0] == theirs[0]) & counted for frames in ours]) / counted.sum()
        best = np.add.reduceat(hits, lines[::4], axis=1).max(0).sum()
        habits = [*_habits(ours[0], tune, counted), *_habits(theirs, tune, counted)]
        rows.append([hits[0].sum(), best, *habits])
    means = np.mean(rows, 0)
    names = ("agreement", "best_of_4", "in_chord", "size", "changes", "entropy")
    return dict(zip(names, [*means[:3], *means[3:6] / means[7:]], strict=True))


def report(answers: Sequence[tuple[LeadSheet, Sequence[Chart]]]) -> None:
    for corpus in dict.fromkeys(song.corpus for song, _ in answers):
        figures = measure(answer for answer in answers if answer[0].corpus == corpus)
        print(f"  {corpus:<10}", *(f"{name} {value:.3f}" for name, value in figures.items()))
