"""Train the voicing network on POP909's pianists, and measure it against simple rules."""

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits

from scripts.chords import corpora, taggers
from scripts.chords.corpora import pop909
from scripts.chords.corpora.lead_sheet import LeadSheet
from sideman.models.chords import voicing
from sideman.models.chords.voicing import LOWEST_PIANO_KEY, PIANO_KEYS
from sideman.music.notes import Note
from sideman.music.voicing import HIGHEST_KEY, LOWEST_KEY

# Pianists change chord a little ahead of the beat.
_EARLY = 0.15


def played(song: LeadSheet, piano: list[Note]) -> np.ndarray:
    """[chord, MIDI pitch]: the keys struck during each chord."""
    chords = voicing.sounding(song.chords)
    struck = np.zeros((len(chords), 128), bool)
    indices = np.searchsorted([c[0] for c in chords], [n.start + _EARLY for n in piano]) - 1
    for index, note in zip(indices, piano, strict=True):
        struck[index, note.pitch] |= index >= 0 and note.start < chords[index][1]
    return struck


def pair_of(song: LeadSheet, struck: np.ndarray, shift: int) -> taggers.Pair:
    chords = voicing.sounding(song.chords)
    tops = [top + shift for top in voicing.ceilings(chords, song.melody.notes)]
    rows = voicing.voicing_features([(a, b, c.transposed(shift)) for a, b, c in chords], tops)
    return rows, struck[:, LOWEST_PIANO_KEY - shift :][:, :PIANO_KEYS].astype(np.float32)


def measure(songs: list[tuple[LeadSheet, np.ndarray]]) -> None:
    """F1 against the pianist's keys in our range, and the semitones that a voice moves."""
    totals: dict[str, np.ndarray] = {}
    for song, struck in songs:
        chords = voicing.sounding(song.chords)
        tops = voicing.ceilings(chords, song.melody.notes)
        for name, keys in {
            "root position": [[48 + c.root + step for step in c.intervals] for *_, c in chords],
            "smooth movement": [v.keys for v in voicing.choose_voicings(chords, tops, None)],
            "network": [v.keys for v in voicing.voice(song.chords, song.melody.notes)],
        }.items():
            hits = sum(row[list(ours)].sum() for row, ours in zip(struck, keys, strict=True))
            both = sum(map(len, keys)) + struck[:, LOWEST_KEY : HIGHEST_KEY + 1].sum()
            moves = [
                np.abs(np.subtract.outer(keys[i], keys[i - 1])).min(1).mean()
                for i in range(1, len(keys))
            ]
            totals[name] = totals.get(name, 0) + np.array([2 * hits, both, sum(moves), len(moves)])
    for name, (hits, both, moved, changes) in totals.items():
        print(f"{name}: F1 {hits / both:.3f}, movement {moved / changes:.2f}")


if __name__ == "__main__":
    args = taggers.arguments(__doc__, steps=1200)
    songs = [(song, played(song, piano)) for song, piano in pop909.read_accompanied(args.data)]
    pairs = [
        pair_of(song, struck, shift)
        for song, struck in songs
        if not corpora.is_validation(song)
        for shift in (-1, 0, 1)
    ]
    loss_of = binary_cross_entropy_with_logits
    taggers.train(
        "voicing", pairs, loss_of, outputs=PIANO_KEYS, width=64, window=24, steps=args.steps
    )
    measure([(song, struck) for song, struck in songs if corpora.is_validation(song)])
