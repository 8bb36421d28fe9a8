"""`sideman transcribe` beside basic-pitch, as whole processes, and its memory on an hour of sound.

python -m scripts.benchmarks.transcription DATA PIANOS WORK PEER [--only clips|renderings|hour]

PEER is the `basic-pitch` command, in an environment of its own with its ONNX back end.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
import soxr

from scripts.benchmarks.timing import SIDEMAN, Run, run
from scripts.rating.corpora import rows_of
from scripts.transcription.evaluate import note_figures
from scripts.transcription.held_out import recordings
from sideman.music.performance import Performance
from sideman.music.reading import read_piece

RUNS = 5
# Each real clip's folder, and the seconds to add to its MIDI file's times.
_CLIPS = {"percepiano": -0.26, "madmom": -0.01}
_PEER_ENDING = "_basic_pitch.mid"


def notes_in(midi: Path) -> np.ndarray:
    return rows_of(Performance.of(read_piece(midi)))


def side_by_side(peer: Path, sounds: list[Path], truth: list[np.ndarray], runs: int) -> None:
    times: dict[str, list[Run]] = {".mid": [], _PEER_ENDING: []}
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as out:
            times[".mid"].append(run(*SIDEMAN, "transcribe", *sounds, "-o", out))
            times[_PEER_ENDING].append(run(peer, out, *sounds, "--model-serialization", "onnx"))
            said = {end: [notes_in(Path(out, s.stem + end)) for s in sounds] for end in times}
    for name, ending in (("sideman", ".mid"), ("basic-pitch", _PEER_ENDING)):
        wall_s = median(done.seconds for done in times[ending])
        cpu_s = median(done.cpu_s for done in times[ending])
        figures = note_figures(zip(truth, said[ending], strict=True))
        print(f"  {name:<12}{wall_s:6.2f} s ({cpu_s:.2f} s of CPU)  {figures}")


def an_hour(sounds: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        parts = [soxr.resample(*soundfile.read(sound, dtype="float32"), 44100) for sound in sounds]
        with soundfile.SoundFile(path := Path(folder, "hour.wav"), "w", 44100, 2) as file:
            while file.frames < 3600 * 44100:
                parts.append(parts.pop(0))
                file.write(np.column_stack([parts[0], parts[0]]))
        del parts
        done = run(*SIDEMAN, "transcribe", path)
        print(f"{done.megabytes:.0f} MB, {done.cpu_s:.0f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pianos", "work", "peer"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", choices=("clips", "renderings", "hour"))
    args = parser.parse_args()
    items = recordings("test", args.data, args.pianos, args.work)
    for name, lag_s in _CLIPS.items() if args.only in (None, "clips") else ():
        files = list((args.data / "piano-audio" / name).rglob("*.*"))
        truth = notes_in(next(path for path in files if path.suffix == ".mid"))
        truth[:, :2] = np.maximum(truth[:, :2] + lag_s, 0)
        print(name)
        side_by_side(args.peer, [p for p in files if p.suffix in (".wav", ".flac")], [truth], RUNS)
    for kind in ("concert", "learner") if args.only in (None, "renderings") else ():
        chosen = [item for item in items if item.kind == kind]
        truth = [rows_of(item.played) for item in chosen]
        print(f"{kind}, in rooms")
        side_by_side(args.peer, [item.path for item in chosen], truth, 1)
        print(f"{kind}, dry")
        side_by_side(args.peer, [item.dry_path for item in chosen], truth, 1)
    if args.only in (None, "hour"):
        an_hour([item.path for item in items if item.kind == "concert"])


if __name__ == "__main__":
    main()
