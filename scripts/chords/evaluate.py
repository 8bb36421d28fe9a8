"""Measure the shipped chord models on the validation songs, from their bare melodies."""

import argparse
from dataclasses import replace
from pathlib import Path

from scripts.chords import corpora
from scripts.chords.measures import Chart, report
from sideman.bridge.offline import follow
from sideman.models.chords.harmony import harmonize
from sideman.music.melody import Melody


def charts_for(melody: Melody, live: bool) -> list[Chart]:
    bare = replace(melody, sections=())
    if live:
        return [follow(bare)[1]]
    harmony = harmonize(bare, alternatives=3)
    return [harmony.chords, *harmony.alternatives]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--live", action="store_true", help="through the live engine")
    args = parser.parse_args()
    report([(song, charts_for(song.melody, args.live)) for song in corpora.load(args.data)[1]])
