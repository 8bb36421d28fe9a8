"""A few bars in each style, written for these tests. Notes are (beat, beats held, pitch)."""

from itertools import accumulate

import numpy as np

from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap


def chord(beat, held, pitches):
    return [(beat, held, pitch) for pitch in pitches]


def line(beat, lengths, pitches):
    return list(zip(accumulate(lengths, initial=beat), lengths, pitches, strict=False))


def hymn():
    voices = [
        *[(48, 55, 64, 72), (43, 55, 62, 71), (45, 57, 64, 72), (52, 55, 64, 67)],
        *[(53, 57, 65, 69), (50, 59, 65, 71), (48, 60, 64, 72), (55, 59, 67, 74)],
        *[(48, 60, 67, 76), (53, 57, 69, 74), (52, 55, 67, 72), (53, 60, 65, 69)],
        *[(55, 60, 64, 67), (43, 59, 62, 67), (48, 55, 64, 72)],
    ]
    return 88, 16, [n for i, c in enumerate(voices) for n in chord(i, 1 + (i == 14), c)]


def ragtime():
    bars = [
        ((36, 43), (55, 60, 64), (75, 76, 79, 84, 76, 79)),
        ((45, 40), (55, 57, 61), (81, 76, 79, 85, 81, 79)),
        ((38, 45), (54, 57, 60), (77, 78, 81, 86, 78, 81)),
        ((43, 38), (53, 55, 59), (79, 74, 77, 83, 81, 79)),
    ]
    notes = []
    for bar, (basses, upper, tune) in enumerate(bars):
        for beat, bass in enumerate(basses, 2 * bar):
            notes += chord(beat, 0.5, (bass, bass + 12)) + chord(beat + 0.5, 0.5, upper)
        notes += line(2 * bar, (0.25, 0.25, 0.25, 0.5, 0.25, 0.5), tune)
    return 84, 8, notes


def jazz():
    bars = [
        ((53, 57, 60, 64), (69, 72, 76, 79, 77, 76, 74, 73)),
        ((53, 56, 59, 63), (71, 80, 82, 80, 79, 77, 75, 73)),
        ((52, 57, 59, 62), (74, 71, 67, 69, 70, 71, 78)),
        ((55, 58, 61, 65), (77, 73, 72, 70, 69, 67)),
    ]
    notes = []
    for bar, (voicing, tune) in enumerate(bars):
        notes += chord(4 * bar + 0.64 * (bar % 2), 1, voicing) + chord(4 * bar + 2.64, 0.5, voicing)
        notes += line(4 * bar, (0.64, 0.36) * 4, tune)
    return 150, 16, notes


def pop():
    bars = [(36, (60, 64, 67)), (43, (59, 62, 67)), (45, (60, 64, 69)), (41, (60, 65, 69))]
    notes = []
    for bar, (bass, triad) in enumerate(bars):
        notes += line(4 * bar, (1.5, 1.5, 1), [bass] * 3)
        for beat, held in ((0, 1), (1, 0.5), (1.5, 1), (2.5, 0.5), (3, 1)):
            notes += chord(4 * bar + beat, held, triad)
    return 100, 16, notes


def classical():
    bars = [
        ((55, 62, 59, 62), (1.5, 0.25, 0.25, 1, 1), (79, 81, 79, 78, 79)),
        ((54, 62, 57, 62), (0.5,) * 6 + (1,), (81, 84, 83, 81, 79, 78, 74)),
        ((55, 64, 60, 64), (0.25,) * 8 + (1, 1), (76, 78, 79, 81, 83, 84, 86, 88, 84, 81)),
        ((50, 60, 54, 60), (1, 0.25, 0.25, 0.25, 0.25, 2), (83, 81, 83, 81, 79, 78)),
    ]
    notes = []
    for bar, (alberti, lengths, tune) in enumerate(bars):
        notes += line(4 * bar, (0.5,) * 8, alberti * 2) + line(4 * bar, lengths, tune)
    return 126, 16, notes


def boogie():
    notes = []
    for bar, root in enumerate((36, 36, 41, 36)):
        walk = [root + step for step in (0, 12, 4, 16, 7, 19, 9, 21)]
        notes += line(4 * bar, (0.66, 0.34) * 4, walk)
        for third in range(12):
            notes += chord(4 * bar + third / 3, 0.3, (root + 34, root + 40))
    return 120, 16, notes


def melody():
    lengths = (1, 0.5, 0.5, 2, 1, 1, 1.5, 0.5)
    return 110, 8, line(0, lengths, (67, 69, 71, 74, 72, 69, 71, 66))


def scales():
    rising = [62, 64, 66, 67, 69, 71, 73, 74, 76, 78, 79, 81, 83, 85]
    right = [*rising, 86, *rising[:0:-1]]
    return 90, 7, [n for i, key in enumerate(right) for n in chord(i / 4, 0.25, (key - 12, key))]


def drums():
    hats = line(0, (0.5,) * 8, [42] * 8)
    return 104, 4, hats + line(0, (1, 1, 0.5, 0.5, 1), (36, 38, 36, 36, 38))


STYLES = (pop, jazz, classical, ragtime, hymn)


def piece(*parts, length_s=15, pace=1.0, shift=0, **track):
    """Each part in turn, repeated for `length_s`. At 60 bpm, so that beats are seconds."""
    notes = []
    for index, part in enumerate(parts):
        bpm, beats, bars = part()
        beat_s = 60 / bpm / pace
        for turn in range(1 + int(length_s / beat_s / beats)):
            for beat, held, pitch in bars:
                if (at_s := (turn * beats + beat) * beat_s) < length_s:
                    at_s += index * length_s
                    notes.append(Note(at_s, at_s + 0.95 * held * beat_s, pitch + shift))
    return Piece((Track("", tuple(sorted(notes)), **track),), TempoMap.constant(60))


def play(*parts, **how):
    return Performance.of(piece(*parts, **how))


def humanize(performance, seed):
    rng, count = np.random.default_rng(seed), len(performance)
    late_s = rng.uniform(0, 0.03, count)
    order = np.argsort(performance.onset_s + late_s)
    onset_s, end_s = (performance.onset_s + late_s)[order], (performance.end_s + late_s)[order]
    return Performance(onset_s, end_s, performance.pitch[order], rng.integers(30, 120, count))


def save(path, *parts, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(midi_bytes(piece(*parts, **how)))
    return path
