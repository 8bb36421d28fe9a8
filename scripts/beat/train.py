"""Count the rhythms of the training melodies, for finding the beat of free playing."""

import argparse
from pathlib import Path

import numpy as np

from scripts.chords import corpora
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.beat.tracking import FEELS, LONGEST_GAP, plain_feel
from sideman.music.meter import Meter

# The metre of each feel, its usual tempo, and the corpora that it is counted from.
_FEELS = (
    (Meter(4, 4), 78, {"pop909"}),
    (Meter(4, 4), 115, {"cocopops"}),
    (Meter(4, 4), 112, {"standards"}),
    (Meter(4, 4), 105, {"hymns"}),
    (Meter(3, 4), 115, {"cocopops", "hymns"}),
    (Meter(6, 8), 100, {"cocopops", "hymns"}),
)
# The plain feel counts as this many notes at each place, so that no rhythm is impossible.
_SMOOTHING = 15


def counted(songs: list[LeadSheet], meter: Meter) -> np.ndarray:
    counts = np.exp(plain_feel(meter).gaps)
    counts *= _SMOOTHING / counts.sum(1, keepdims=True)
    for song in songs:
        own = {other for _, other in song.melody.meters.changes}
        if own == {meter} or (own == {Meter(12, 8)} and meter == Meter(6, 8)):
            starts = np.unique([round(4 * note.start) for note in song.melody.notes])
            gaps = np.diff(starts)
            kept = gaps <= LONGEST_GAP
            np.add.at(counts, (starts[:-1][kept] % len(counts), gaps[kept] - 1), 1)
    return np.log(counts / counts.sum(1, keepdims=True)).astype(np.float32)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    training = corpora.load(parser.parse_args().data)[0]
    tables = {
        f"gaps{index}": counted([song for song in training if song.corpus in names], meter)
        for index, (meter, _, names) in enumerate(_FEELS)
    }
    np.savez_compressed(FEELS, index=[(*meter, bpm) for meter, bpm, _ in _FEELS], **tables)
