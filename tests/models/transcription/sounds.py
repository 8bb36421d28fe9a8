"""Recordings made with the built-in synth, whose piano the networks never heard in training."""

import numpy as np
import soundfile
import soxr

from sideman.audio.instruments import Instruments
from sideman.audio.synth import render
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap

RATE_HZ = 22050
_PIANO = Instruments(RATE_HZ)


def sound_of(take):
    columns = (take.onset_s, take.end_s, take.pitch, take.velocity)
    notes = tuple(map(Note, *(column.tolist() for column in columns)))
    piece = Piece((Track("Take", notes),), TempoMap.constant(60))
    return np.concatenate([block.mean(axis=1) for block in render(piece, _PIANO)])


def save_sound(path, samples, rate_hz=RATE_HZ, channels=1, **options):
    samples = soxr.resample(samples, RATE_HZ, rate_hz)
    soundfile.write(path, np.tile(samples[:, None], channels), rate_hz, **options)
    return path


def pairs(true, said, within_s=0.05):
    """Indices of the notes of each that have the same pitch and nearly the same onset."""
    near = abs(true.onset_s[:, None] - said.onset_s) <= within_s
    return np.nonzero(near & (true.pitch[:, None] == said.pitch))


def f1(true, said, within_s=0.05):
    return 2 * len(set(pairs(true, said, within_s)[0])) / (len(true) + len(said))
