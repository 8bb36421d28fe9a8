"""Count the training songs' four-bar progressions, from which alternatives are chosen."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from scripts.chords import corpora
from sideman.models.chords.idioms import BAR_STEPS, IDIOMS, PHRASE_BARS
from sideman.models.chords.triads import triads_on, turned
from sideman.models.chords.tune import tune_of

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    songs: Counter[tuple[int, ...]] = Counter()
    for song in corpora.load(parser.parse_args().data)[0]:
        tune = tune_of(song.melody)
        triads = turned(triads_on(tune.grid, song.chords, tune.origin), -tune.views.scale)
        pulses = np.ceil(np.outer(tune.pulse_counts, range(BAR_STEPS)) / BAR_STEPS - 0.5)
        bars = triads[
            tune.grid.bar_starts[:, None]
            + pulses.astype(int).clip(max=tune.pulse_counts[:, None] - 1)
        ]
        phrases = (bars[first : first + PHRASE_BARS] for first in np.flatnonzero(tune.sung))
        songs.update({tuple(p.ravel()) for p in phrases if len(p) == PHRASE_BARS and p.min() >= 0})
    idioms = sorted(songs)
    counts = np.array([songs[idiom] for idiom in idioms], np.int16)
    np.savez_compressed(IDIOMS, triads=np.array(idioms, np.int8).T, counts=counts)
