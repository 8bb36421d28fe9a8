"""`sideman inspect`: what a file holds, and which track would be taken as its melody."""

import argparse
from pathlib import Path
from typing import Any

from sideman.cli.arguments import add_files
from sideman.cli.batch import answer_each
from sideman.music.keys import find_key
from sideman.music.melody import choose_track
from sideman.music.reading import read_piece
from sideman.suffixes import SCORE_SUFFIXES
from sideman.text import clock, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "MIDI or MusicXML files", SCORE_SUFFIXES)


def run(args: argparse.Namespace) -> int:
    return answer_each(args, _facts, dict, _show, spread=True)


def _facts(path: Path) -> dict[str, Any]:
    piece = read_piece(path)
    notes, end = piece.pitched_notes, piece.end
    melody = choose_track(piece) if notes else None
    return {
        "notes": len(notes),
        "last_onset_s": piece.tempo.seconds_at(notes[-1].start) if notes else None,
        "length_s": piece.tempo.seconds_at(end),
        "key": str(find_key(notes)) if notes else None,
        "tempo": round(piece.tempo.mean_bpm(0, end), 2),
        "meter": str(piece.meters.main(end)),
        "markers": [marker._asdict() for marker in piece.markers],
        "tracks": [
            {
                "number": index + 1,
                "name": track.name,
                "channel": track.channel + 1,
                "notes": len(track.notes),
                "drums": track.is_drums,
                "melody": index == melody,
            }
            for index, track in enumerate(piece.tracks)
        ],
    }


def _show(path: Path, facts: dict[str, Any]) -> None:
    lines = [
        f"{path}: {facts['notes']} notes, {facts['key'] or 'no key'}, {facts['meter']}, "
        f"{facts['tempo']:g} bpm, {clock(facts['length_s'])}"
    ]
    for track in facts["tracks"]:
        role = "  ← melody" * track["melody"] + "  (drums)" * track["drums"]
        lines.append(
            f"  track {track['number']:<2} {track['name'] or '(no name)':<24} "
            f"channel {track['channel']:<2} {track['notes']:>6} notes{role}"
        )
    if facts["markers"]:
        lines.append("  markers: " + ", ".join(marker["text"] for marker in facts["markers"]))
    print(*map(printable, lines), sep="\n")
