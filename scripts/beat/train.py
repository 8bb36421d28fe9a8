"""Count the training music's rhythms, and teach a network which strikes are strong beats."""

import argparse
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from scripts.beat import keyboards
from scripts.beat.keyboards import Keyboard
from scripts.beat.replaying import DRIFT, fingered, played
from scripts.chords import corpora
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.beat import strikes
from sideman.models.beat.tracking import FEELS, LONGEST_GAP, plain_feel, strengths
from sideman.music.meter import Meter
from sideman.music.notes import Note
from sideman.music.performance import Performance

# The metre of each tune's feel, its usual tempo, and the corpora that it is counted from.
_TUNES = (
    (Meter(4, 4), 78, {"pop909"}),
    (Meter(4, 4), 115, {"cocopops"}),
    (Meter(4, 4), 112, {"standards"}),
    (Meter(4, 4), 105, {"hymns"}),
    (Meter(3, 4), 115, {"cocopops", "hymns"}),
    (Meter(6, 8), 100, {"cocopops", "hymns"}),
)
# The same for two hands, counted from the keyboard pieces in a range of tempos.
_TWO_HANDS = (
    (Meter(4, 4), 76, range(95)),
    (Meter(4, 4), 118, range(95, 999)),
    (Meter(3, 4), 125, range(999)),
    (Meter(6, 8), 100, range(999)),
)
# The plain feel counts as this many notes at each place, so that no rhythm is impossible.
_SMOOTHING = 15
# Pieces in rare metres are replayed more often.
_REPLAYS = {Meter(4, 4): 2, Meter(3, 4): 8, Meter(6, 8): 8}


def counted(pieces: Iterable[Sequence[Note]], meter: Meter) -> np.ndarray:
    counts = np.exp(plain_feel(meter).gaps)
    counts *= _SMOOTHING / counts.sum(1, keepdims=True)
    for notes in pieces:
        starts = np.unique([round(4 * note.start) for note in notes])
        gaps = np.diff(starts)
        kept = gaps <= LONGEST_GAP
        np.add.at(counts, (starts[:-1][kept] % len(counts), gaps[kept] - 1), 1)
    return np.log(counts / counts.sum(1, keepdims=True)).astype(np.float32)


def is_in(song: LeadSheet, meter: Meter) -> bool:
    own = {other for _, other in song.melody.meters.changes}
    return own == {meter} or (own == {Meter(12, 8)} and meter == Meter(6, 8))


def save_feels(songs: list[LeadSheet], pieces: list[Keyboard]) -> None:
    index, tables = [], []
    for meter, bpm, names in _TUNES:
        tunes = (s.melody.notes for s in songs if s.corpus in names and is_in(s, meter))
        index.append((*meter, bpm, False))
        tables.append(counted(tunes, meter))
    for meter, bpm, tempi in _TWO_HANDS:
        index.append((*meter, bpm, True))
        tables.append(
            counted((p.notes for p in pieces if p.meter == meter and int(p.bpm) in tempi), meter)
        )
    np.savez_compressed(FEELS, index=index, **{f"gaps{n}": gaps for n, gaps in enumerate(tables)})


def save_network(pieces: list[Keyboard]) -> None:
    chance, cues, targets = np.random.default_rng(0), [], []
    for notes, meter, bpm in pieces:
        for _ in range(_REPLAYS[meter]):
            piece, written = played(fingered(notes, chance), bpm, DRIFT, chance)
            performance = Performance.of(piece)
            found = strikes.strikes_of(performance)
            at = written[np.searchsorted(performance.onset_s, found.onset_s - 1e-6)]
            cues.append(found.cues)
            targets.append(strengths(meter).take(np.round(4 * at).astype(int), mode="wrap"))
    strength = np.concatenate(targets)
    network = MLPClassifier((48,), alpha=0.02, batch_size=512, max_iter=30, random_state=0)
    # Stopping before it converges is meant.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(np.vstack(cues), strength)
    (hidden, out), (hidden_bias, out_bias) = network.coefs_, network.intercepts_
    # Without its prior, which the feels already hold.
    out_bias = out_bias - np.log(np.bincount(strength))
    weights = {"hidden": hidden, "hidden_bias": hidden_bias, "out": out, "out_bias": out_bias}
    np.savez(strikes.WEIGHTS, **{name: array.astype(np.float32) for name, array in weights.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    pieces = keyboards.load(data)[0]
    save_feels(corpora.load(data)[0], pieces)
    save_network(pieces)
