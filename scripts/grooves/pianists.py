"""How POP909's pianists play in 4/4: the figures behind the pop grooves.

python -m scripts.grooves.pianists DATA_FOLDER
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from sideman.music.reading import read_piece

TEMPO_BANDS = ((40, 76), (76, 100), (100, 200))
SIXTEENTHS = 16


def read_song(folder: Path) -> tuple[float, np.ndarray] | None:
    """The tempo, and a (sixteenth, error in ms, pitch, velocity) row for each piano note."""
    beats = np.loadtxt(folder / "beat_midi.txt")
    downbeats = np.flatnonzero(beats[:, 2])
    # An odd bar would shift all that follow it, so only the longest run of 4/4 is read.
    run = max(np.split(downbeats, np.flatnonzero(np.diff(downbeats) != 4) + 1), key=len)
    if len(run) < 16:
        return None
    beats_s = beats[run[0] : run[-1] + 1, 0]
    piece = read_piece(folder / f"{folder.name}.mid")
    piano = next(track for track in piece.tracks if track.name == "PIANO")
    start, _, pitch, velocity = np.array(piano.notes).T
    place = 4 * np.interp(piece.tempo.seconds_at(start), beats_s, np.arange(len(beats_s)), -1, -1)
    beat_s = float(np.median(np.diff(beats_s)))
    error_ms = (place - place.round()) * beat_s * 250
    rows = np.column_stack([place.round(), error_ms, pitch, velocity])
    return 60 / beat_s, rows[place >= 0]


def report(songs: list[np.ndarray]) -> None:
    rhythms: Counter[str] = Counter()
    accents, errors_ms = [], []
    pushed = bars = 0
    for song in songs:
        step, error_ms, pitch, velocity = song.T
        struck = np.bincount(step[pitch >= 55].astype(int), minlength=int(step.max()) + 1)
        chords = np.pad(struck >= 2, (0, -len(struck) % SIXTEENTHS)).reshape(-1, SIXTEENTHS)
        for bar in chords[chords.sum(1) >= 2]:
            marks = "".join(".x"[hit] for hit in bar.astype(int))
            rhythms[" ".join(marks[at : at + 4] for at in range(0, SIXTEENTHS, 4))] += 1
        early = chords[:-1, 14] & ~chords[1:, 0] & ~chords[:-1, 15]
        pushed, bars = pushed + early.sum(), bars + (early | chords[1:, 0]).sum()
        places = [velocity[step % 4 == at] for at in range(4)]
        accents.append([at.mean() - velocity.mean() if len(at) else np.nan for at in places])
        errors_ms.append(np.median(np.abs(error_ms)))
    print(f"  bar lines pushed by an eighth: {pushed / bars:.0%}")
    print(f"  median distance from the grid: {np.median(errors_ms):.0f} ms")
    print(f"  velocity on each sixteenth of a beat: {np.nanmedian(accents, axis=0).round()}")
    for rhythm, count in rhythms.most_common(8):
        print(f"  {rhythm}  {count / rhythms.total():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pop909/")
    folders = sorted((parser.parse_args().data / "pop909" / "POP909").glob("[0-9][0-9][0-9]"))
    # Songs whose id ends in 1 are the test set.
    songs = [song for f in folders if not f.name.endswith("1") and (song := read_song(f))]
    for slowest, fastest in TEMPO_BANDS:
        chosen = [notes for bpm, notes in songs if slowest <= bpm < fastest]
        print(f"{slowest} to {fastest} bpm, {len(chosen)} songs")
        report(chosen)


if __name__ == "__main__":
    main()
