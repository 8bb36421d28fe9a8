"""Measure beat finding on replayed validation music, and on learners' real takes."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scripts.beat import keyboards
from scripts.beat.replaying import DRIFT, fingered, played
from scripts.chords import corpora
from scripts.rating.corpora import LearnerTake, learners, rows_of, score_of
from sideman.models.beat import on_the_beat
from sideman.music.meter import Meter
from sideman.music.notes import Note
from sideman.music.piece import Piece
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference

_TUNE_NOTES, _KEYBOARD_NOTES = 80, 200


def agreement(found: Piece, places: np.ndarray, meter: Meter) -> list[float]:
    """Whether it is in threes as it should be, and F1 of the notes on beats and on downbeats.
    `places` has each note's true place in its bar, or NaN."""
    ours, known = found.meters.main(found.end), np.isfinite(places)
    starts = np.array([note.start for note in found.tracks[0].notes])[known]
    figures = [(ours.numerator % 3 == 0) == (meter.numerator % 3 == 0)]
    for said, true in ((ours.pulses, meter.pulses), ([0], [0])):
        ours_on = (np.abs(((starts + 0.12) % ours.length - 0.12)[:, None] - said) < 0.12).any(1)
        theirs_on = np.isin(places[known], true)
        figures.append(2 * (ours_on & theirs_on).sum() / max(1, ours_on.sum() + theirs_on.sum()))
    return figures


def measure(free: Piece, places: np.ndarray, meter: Meter, bpm: float) -> list[float]:
    found, told = (on_the_beat(free, 0, free=True, **o) for o in ({}, {"bpm": bpm, "meter": meter}))
    noticed = on_the_beat(free, 0) is not free
    return [noticed, *agreement(found, places, meter), *agreement(told, places, meter)[1:]]


def replayed(
    notes: Sequence[Note], meter: Meter, bpm: float, chance: np.random.Generator
) -> list[float]:
    (free, written), (clicked, _) = played(notes, bpm, DRIFT, chance), played(notes, 120, 0, chance)
    return [*measure(free, written % meter.length, meter, bpm), on_the_beat(clicked, 0) is clicked]


def real(take: LearnerTake) -> list[float]:
    """The truth is the take's alignment with its score."""
    reference = Reference.of(take.score)
    written = np.array([n.reference_start for n in compare(take.played, reference).notes()], float)
    lines = np.array([bar.end for bar in reference.bars])
    meter = take.score.meters.main(take.score.end)
    places = (
        written - lines[np.searchsorted(lines, np.nan_to_num(written), "right")]
    ) % meter.length
    sampled = np.flatnonzero(np.isfinite(written))[::8]
    paces = np.diff(written[sampled]) / np.diff(take.played.onset_s[sampled])
    notes = [Note(2 * a, 2 * b, int(p), int(v)) for a, b, p, v in rows_of(take.played).tolist()]
    order = sorted(range(len(notes)), key=notes.__getitem__)
    return measure(score_of(notes, 120), places[order], meter, 60 * float(np.median(paces)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, chance = parser.parse_args().data, np.random.default_rng(0)
    rows: dict[str, list[list[float]]] = {}
    for song in corpora.load(data)[1]:
        tune = song.melody
        meter, bpm = tune.meters.main(tune.end), tune.tempo.mean_bpm(0, 8)
        rows.setdefault(song.corpus, []).append(
            replayed(tune.notes[:_TUNE_NOTES], meter, bpm, chance)
        )
    for notes, meter, bpm in keyboards.load(data)[1]:
        figures = replayed(fingered(notes[:_KEYBOARD_NOTES], chance), meter, bpm, chance)
        rows.setdefault(f"two hands in {meter}", []).append(figures)
    for take in learners(data):
        threes = take.score.meters.main(take.score.end).numerator % 3 == 0
        rows.setdefault(f"learners in {'threes' if threes else 'twos'}", []).append(real(take))
    print("free noticed; metre; F1 on beats and downbeats; the same, told; click kept")
    for name, figures in rows.items():
        print(f"{name} ({len(figures)})", np.mean(figures, 0).round(2))


if __name__ == "__main__":
    main()
