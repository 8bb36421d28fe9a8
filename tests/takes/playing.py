"""Little studies for two hands, and a pianist to play them."""

import random
from dataclasses import replace

import numpy as np

from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap

SCALE = (60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77, 79, 81)
RHYTHMS = ((1, 1, 1, 1), (1, 0.5, 0.5, 1, 1), (2, 1, 1), (0.5, 0.5, 0.5, 0.5, 2))
TRIADS = ((48, 52, 55), (41, 45, 48), (43, 47, 50), (45, 48, 52))


def study(seed=0, bars=16):
    chance, step, right, left = random.Random(seed), 6, [], []
    for bar in range(bars):
        start = 4 * bar
        for length in chance.choice(RHYTHMS):
            step = min(max(step + chance.choice((-3, -2, -1, -1, 1, 1, 2, 3)), 0), 12)
            right.append(Note(start, start + length, SCALE[step]))
            start += length
        bass, *above = chance.choice(TRIADS)
        left.append(Note(4 * bar, 4 * bar + 2, bass))
        left += [Note(4 * bar + 2, 4 * bar + 4, pitch) for pitch in above]
    tracks = (Track("Right", tuple(right)), Track("Left", tuple(left), channel=1))
    return Piece(tracks, TempoMap.constant(100))


def in_bars(piece, first, last):
    return [note for note in piece.pitched_notes if 4 * (first - 1) <= note.start < 4 * last]


def play(notes, seconds=lambda beats: 0.6 * beats):
    """With phrasing, a singing right hand and a human's few milliseconds."""
    chance = np.random.default_rng(0)
    start, end, pitch, _ = np.array(notes, dtype=float).T
    velocity = (
        52 + 24 * (pitch >= 60) + 13 * np.sin(start * np.pi / 8) + chance.normal(0, 2, len(end))
    )
    onset_s = 1 + seconds(start) + chance.normal(0, 0.005, len(end))
    return ordered(onset_s, 1 + seconds(end) - 0.02, pitch.astype(int), velocity.astype(int))


def ordered(onset_s, *others):
    order = np.argsort(onset_s, kind="stable")
    return Performance(*(column[order] for column in (onset_s, *others)))


def one_after_another(*stretches, pause=3):
    """The notes of several stretches, moved to follow each other `pause` beats apart."""
    notes, at = [], 0
    for stretch in stretches:
        shift = at - stretch[0].start
        notes += [note._replace(start=note.start + shift, end=note.end + shift) for note in stretch]
        at = max(note.end for note in notes) + pause
    return notes


def shaken(take, by_s=0.06):
    shifts_s = np.random.default_rng(1).normal(0, by_s, len(take))
    return ordered(take.onset_s + shifts_s, take.end_s + shifts_s, take.pitch, take.velocity)


def fumbled(take, every=9):
    return replace(take, pitch=take.pitch + (np.arange(len(take)) % every == 4))


def save(path, music):
    if isinstance(music, Performance):
        columns = (music.onset_s, music.end_s, music.pitch, music.velocity)
        notes = tuple(map(Note, *(column.tolist() for column in columns)))
        music = Piece((Track("Take", notes),), TempoMap.constant(60))
    path.write_bytes(midi_bytes(music))
    return path
