"""Draw each groove's audition as a piano roll, darker for louder.

python -m scripts.grooves.piano_rolls OUT.png [GROOVE ...] [--meter 7/8] [--intensity 0.2]
"""

import argparse

from matplotlib.figure import Figure

from sideman.music.meter import Meter
from sideman.presets.audition import audition
from sideman.presets.grooves import load_grooves

COLOURS = {"Chords": "tab:blue", "Bass": "tab:red", "Drums": "black"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--meter", type=Meter.parse)
    parser.add_argument("--intensity", type=float, default=0.5)
    args = parser.parse_args()
    grooves = load_grooves()
    names = args.names or list(grooves)
    figure = Figure(figsize=(19, 2.6 * len(names)), layout="constrained")
    for name, axes in zip(names, figure.subplots(len(names), squeeze=False).flat, strict=True):
        piece = audition(grooves[name], args.meter, args.intensity)
        for track in piece.tracks:
            rows = sorted({note.pitch for note in track.notes})
            for start, end, pitch, velocity in track.notes:
                # The kit is drawn under the bass, a row to a drum.
                row = 10 + 2 * rows.index(pitch) if track.is_drums else pitch
                colour = (COLOURS[track.name], velocity / 127)
                axes.barh(row, end - start, 1.2, start, color=colour, edgecolor="white", lw=0.6)
        axes.set_xticks([bar.start for bar in piece.meters.bars(piece.end)])
        axes.grid(axis="x")
        axes.set_ylabel(name)
    figure.savefig(args.picture)


if __name__ == "__main__":
    main()
