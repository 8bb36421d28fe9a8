"""Time style tagging in a warm process: python -m scripts.benchmarks.style DATA"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from scripts.benchmarks.timing import cpu_ms
from scripts.style.corpus import FOLDS
from sideman.audio.synth import length_s, wav_bytes
from sideman.models.style import tag, tag_file
from sideman.models.style.passages import excerpt
from sideman.models.style.tagging import keyboard_part
from sideman.music.reading import read_piece

PIECES_A_SOURCE = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds styles")
    data = parser.parse_args().data
    for source in FOLDS:
        times = []
        for path in sorted(data.glob(f"styles/{source}/*/*.mid"))[:PIECES_A_SOURCE]:
            clip = excerpt(keyboard_part(read_piece(path)), 10, 25)
            times.append(median(cpu_ms(lambda _, clip=clip: tag(clip))))
        print(f"15 s of {source:<11} median {median(times):.1f} ms   slowest {max(times):.1f} ms")
    hymn = read_piece(min(data.glob("styles/chorales/*/*.mid")))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "hymn.wav")).write_bytes(wav_bytes(hymn))
        whole_ms = median(cpu_ms(lambda _: tag_file(path)))
    print(f"15 s of stereo WAV  median {whole_ms * 15 / length_s(hymn):.0f} ms")


if __name__ == "__main__":
    main()
