"""Measure transcription, and the finding of wrong notes, on held-out recordings.

python -m scripts.transcription.evaluate DATA PIANOS WORK [--set test] [--printed]

Settings are chosen on the validation set. The test set has another piano and other pieces.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import soundfile
from mir_eval.transcription import match_notes
from mir_eval.util import midi_to_hz

from scripts.rating.corpora import rows_of
from scripts.transcription import printed
from scripts.transcription.held_out import SETS, Recording, recordings
from sideman.models.transcription import Heard, transcribe
from sideman.takes.comparison import compare
from sideman.takes.reference import Reference
from sideman.takes.review import review


def matched(true: np.ndarray, said: np.ndarray, *, ends: bool = False) -> int:
    """Of rows of onset, end and pitch: the same pitch and an onset within 50 ms."""
    if not (len(true) and len(said)):
        return 0
    sides = [part for rows in (true, said) for part in (rows[:, :2], midi_to_hz(rows[:, 2]))]
    return len(match_notes(*sides, offset_ratio=0.2 if ends else None))


def note_figures(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> str:
    counts = [(matched(*pair), matched(*pair, ends=True), *map(len, pair)) for pair in pairs]
    hits, whole, true, said = np.sum(counts, axis=0)
    return (
        f"F1 {2 * hits / (true + said):.3f} (precision {hits / max(1, said):.3f}, "
        f"recall {hits / true:.3f}); with endings {2 * whole / (true + said):.3f}; {true} notes"
    )


def mistake_figures(items: Sequence[Recording], heard: Sequence[Heard], *, guided: bool) -> str:
    """A note called wrong counts against us unless it was planted or the pianist's own slip."""
    count: Counter[str] = Counter()
    for item, sound in zip(items, heard, strict=True):
        reference, truth = Reference.of(item.score), rows_of(item.played)
        found = review(sound, reference).comparison if guided else compare(sound.notes, reference)
        count.update(planted=item.planted.sum(), omitted=len(item.left_out), notes=len(truth))
        if found is None:
            continue
        said = rows_of(found.take)
        hits = matched(truth[item.planted], said[found.wrong])
        excused = matched(truth[item.own_slip], said[found.wrong])
        count.update(hits=hits, called=found.wrong.sum() - excused)
        count.update(heard=len(said), matched=matched(truth, said))
        restored = said[found.alignment.correct]
        count["hidden"] += matched(item.left_out[:, [0, 0, 1]] + (0, 0.1, 0), restored)
        count["short"] += (found.timing.held < 0).sum()
        count["truly short"] += (compare(item.played, reference).timing.held < 0).sum()
    return (
        f"wrong-note F1 {2 * count['hits'] / (count['called'] + count['planted']):.3f} "
        f"({count['hits']} of {count['planted']} found, {count['called'] - count['hits']} false); "
        f"{count['hidden']} of {count['omitted']} left-out notes heard as played; "
        f"note F1 {2 * count['matched'] / (count['heard'] + count['notes']):.3f}; "
        f"cut short {count['short']} ({count['truly short']} in the MIDI)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pianos", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--set", choices=SETS, default="validation")
    parser.add_argument("--printed", action="store_true", help="also measure the paper's method")
    args = parser.parse_args()
    everything = recordings(args.set, args.data, args.pianos, args.work)
    for kind in dict.fromkeys(item.kind for item in everything):
        items = [item for item in everything if item.kind == kind]
        truth = [rows_of(item.played) for item in items]
        heard = [transcribe(item.path) for item in items]
        said = [rows_of(sound.notes) for sound in heard]
        print(f"{kind}: {note_figures(zip(truth, said, strict=True))}")
        print(f"  taken for a voice: {sum(sound.sung for sound in heard)} of {len(heard)}")
        print("  by ear alone:", mistake_figures(items, heard, guided=False))
        print("  with the reference:", mistake_figures(items, heard, guided=True))
        for most in (1, 4) if args.printed else ():
            said = [printed.hear(soundfile.read(item.path)[0], most) for item in items]
            print(f"  as printed, {most} at a time:", note_figures(zip(truth, said, strict=True)))


if __name__ == "__main__":
    main()
