"""Measure beat finding on validation melodies, replayed with drifting tempo and uneven fingers."""

import argparse
from pathlib import Path

import numpy as np

from scripts.chords import corpora
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.beat import on_the_beat
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece

_NOTES = 80


def played(notes: tuple[Note, ...], bpm: float, drift: float, chance: np.random.Generator) -> Piece:
    """In a file at 120 bpm. The tempo wanders by `drift` a beat, and fingers by 20 ms."""
    beats = np.arange(int(notes[0].start), notes[-1].end + 2)
    beat_s = 60 / bpm * np.exp(np.cumsum(chance.normal(0, drift, len(beats))))
    times_s = np.interp([note[:2] for note in notes], beats, np.cumsum(beat_s) - beat_s[0])
    times_s += 1 + chance.normal(0, 0.02, (len(notes), 1))
    moved = sorted(Note(2 * a, 2 * b, n.pitch) for (a, b), n in zip(times_s, notes, strict=True))
    return Piece((Track("", tuple(moved)),))


def measure(song: LeadSheet, chance: np.random.Generator) -> list[float]:
    notes = song.melody.notes[:_NOTES]
    bpm, meter = song.melody.tempo.mean_bpm(0, 8), song.melody.meters.main(song.melody.end)
    free, clicked = played(notes, bpm, 0.012, chance), played(notes, 120, 0, chance)
    figures = [on_the_beat(clicked, 0) is clicked, on_the_beat(free, 0) is not free]
    for told in ({}, {"bpm": bpm, "meter": meter}):
        found = on_the_beat(free, 0, free=True, **told)
        ours = np.array([note.start for note in found.tracks[0].notes])
        theirs = np.array([note.start for note in notes])
        for our_step, their_step in ((1, 1), (found.meters.main(1).length, meter.length)):
            said = np.abs((ours + 0.1) % our_step - 0.1) < 0.1
            true = theirs % their_step == 0
            figures.append(2 * (said & true).sum() / max(1, said.sum() + true.sum()))
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    songs = corpora.load(parser.parse_args().data)[1]
    chance = np.random.default_rng(0)
    print("click kept, free noticed; F1 on beats and downbeats; the same, told tempo and metre")
    for corpus in dict.fromkeys(song.corpus for song in songs):
        rows = [measure(song, chance) for song in songs if song.corpus == corpus]
        print(corpus, np.mean(rows, 0).round(2))
