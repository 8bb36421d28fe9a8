"""Alignment beside parangonar, and a half-hour take.

python -m scripts.benchmarks.takes DATA [--peer PYTHON_WITH_PARANGONAR]

Times are processor seconds of whole processes, which a busy machine hardly changes. Needs a Unix.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np

from scripts.benchmarks.timing import SIDEMAN, Run, run
from scripts.rating import corpora
from scripts.rating.degrade import ONSET, PITCH, START
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note

# The peer gets ready-made arrays, so that it spends no time on reading files.
PEER = """
import json, sys, numpy as np, parangonar
score, take = np.load(sys.argv[1]), np.load(sys.argv[2])
pairs = parangonar.DualDTWNoteMatcher()(score, take, process_ornaments=False)
start = dict(zip(score["id"], score["onset_quarter"].tolist()))
found = {p["performance_id"]: start[p["score_id"]] for p in pairs if p["label"] == "match"}
print(json.dumps([found.get(name) for name in take["id"]]))
"""


def ours(folder: Path, take: np.ndarray, score: list[Note]) -> tuple[np.ndarray, np.ndarray, Run]:
    """Each right note's place in the score, and which notes were called wrong."""
    played = [Note(a, b, int(pitch), int(velocity)) for a, b, pitch, velocity, _ in take]
    (folder / "take.mid").write_bytes(midi_bytes(corpora.score_of(played, 60)))
    (folder / "score.mid").write_bytes(midi_bytes(corpora.score_of(score)))
    done = run(
        *SIDEMAN, "score", folder / "take.mid", "--reference", folder / "score.mid", "--json"
    )
    rows = {
        (round(960 * row["onset_s"]), row["pitch"]): row for row in json.loads(done.output)["notes"]
    }
    said = [rows[round(960 * note.start), note.pitch] for note in played]
    start = [row["reference_start"] if row["verdict"] == "correct" else None for row in said]
    return np.array(start, dtype=float), np.array([row["verdict"] == "wrong" for row in said]), done


def peer(
    python: str, folder: Path, take: np.ndarray, score: list[Note]
) -> tuple[np.ndarray, np.ndarray, Run]:
    """It has no wrong-note class, so any note that it leaves unmatched counts as called wrong."""
    start, end, pitch, _ = np.array(score).T
    written = {"onset_beat": start, "duration_beat": end - start, "pitch": pitch.astype(int)}
    written |= {
        "onset_quarter": start,
        "duration_quarter": end - start,
        "is_grace": end - start < 0.051,
    }
    onset_s, end_s, pitch, velocity, _ = take.T
    played = {"onset_sec": onset_s, "duration_sec": end_s - onset_s}
    played |= {"pitch": pitch.astype(int), "velocity": velocity.astype(int)}
    for name, columns in (("score", written), ("take", played)):
        columns["id"] = np.array([f"{name}{index}" for index in range(len(columns["pitch"]))])
        np.save(
            folder / f"{name}.npy", np.rec.fromarrays(list(columns.values()), names=list(columns))
        )
    done = run(python, "-W", "ignore", "-c", PEER, folder / "score.npy", folder / "take.npy")
    found = np.array(json.loads(done.output.splitlines()[-1]), dtype=float)
    return found, np.isnan(found), done


def match_f1(take: np.ndarray, start: np.ndarray) -> float:
    hits = (np.abs(start - take[:, START]) < 0.01).sum()
    return 2 * hits / (np.isfinite(start).sum() + np.isfinite(take[:, START]).sum())


def alignment(folder: Path, sources: list[corpora.Aligned], peer_python: str | None) -> None:
    """The first 600 notes of twelve performances: as played, with 5% of the notes moved, and
    begun a quarter of the way in with a stop and a return."""
    systems = {"sideman": ours}
    if peer_python:
        systems["parangonar"] = lambda *arguments: peer(peer_python, *arguments)
    figures: dict[str, list[tuple]] = {name: [] for name in systems}
    chance = np.random.default_rng(0)
    for source in random.Random(0).sample(sources, 12):
        take = np.column_stack([corpora.rows_of(source.played), source.start])[:600]
        score = [n for n in source.score.tracks[0].notes if n.start <= np.nanmax(take[:, START])]
        written = np.isfinite(take[:, START])
        moved, slips = written & (chance.random(len(take)) < 0.05), take.copy()
        slips[moved, PITCH] += chance.choice([-2, -1, 1, 2], moved.sum())
        begin, back, stop = (len(take) * eighths // 8 for eighths in (2, 4, 5))
        again = np.vstack([take[begin:stop], take[back:]])
        again[stop - begin :, :2] += take[stop, ONSET] - take[back, ONSET] + 2
        for name, system in systems.items():
            start, _, done = system(folder, take, score)
            called = system(folder, slips, score)[1] & written
            wrong_f1 = 2 * (called & moved).sum() / (called.sum() + moved.sum())
            restart_f1 = match_f1(again, system(folder, again, score)[0])
            figures[name].append(
                (match_f1(take, start), wrong_f1, restart_f1, done.cpu_s, done.megabytes)
            )
    for name, rows in figures.items():
        line = "{}: match F1 {:.3f}, wrong F1 {:.3f}, restart F1 {:.3f}, {:.2f} s, {:.0f} MB"
        print(line.format(name, *np.mean(rows, axis=0)), flush=True)


def half_an_hour(folder: Path, sources: list[corpora.Aligned]) -> None:
    takes, score, at_s, at = [], [], 0.0, 0.0
    for source in {source.work: source for source in reversed(sources)}.values():
        if at_s < 1800:
            take = np.column_stack([corpora.rows_of(source.played), source.start])
            takes.append(take + np.array([at_s, at_s, 0, 0, at]))
            score += [
                n._replace(start=n.start + at, end=n.end + at) for n in source.score.tracks[0].notes
            ]
            at_s, at = takes[-1][-1, ONSET] + 2, np.ceil(max(note.end for note in score))
    take = np.vstack(takes)
    start, _, done = ours(folder, take, score)
    print(
        f"{at_s / 60:.0f} minutes, {len(take)} notes: match F1 {match_f1(take, start):.3f}, "
        f"{done.cpu_s:.1f} s, {done.megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", help="the Python of an environment that has parangonar")
    args = parser.parse_args()
    sources = list(corpora.asap(args.data))
    with tempfile.TemporaryDirectory() as name:
        alignment(Path(name), sources, args.peer)
        half_an_hour(Path(name), sources)


if __name__ == "__main__":
    main()
