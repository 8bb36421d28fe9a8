"""From a recording to notes. CARD.md tells how it is done and how well."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from sideman.audio.decoding import is_audio, read_blocks
from sideman.models.transcription.heard import Heard
from sideman.models.transcription.spectrogram import RATE_HZ
from sideman.music.performance import Performance

__all__ = ["Heard", "Progress", "Source", "read_playing", "transcribe"]

Source = Literal["piano", "voice"]
# Told, every few seconds of sound, the share of the recording that has been heard.
Progress = Callable[[float], None]


def transcribe(path: Path, source: Source | None = None, progress: Progress | None = None) -> Heard:
    """With no `source`, the opening decides. Raises SidemanError or OSError."""
    from sideman.models.transcription.piano import hear_piano
    from sideman.models.transcription.singing import hear_voice, is_voice

    sung = is_voice(read_blocks(path, RATE_HZ)) if source is None else source == "voice"
    blocks = read_blocks(path, RATE_HZ)
    if progress:
        blocks = _reporting(blocks, path, progress)
    return hear_voice(blocks) if sung else hear_piano(blocks)


def read_playing(
    path: Path, source: Source | None = None, progress: Progress | None = None
) -> Performance | Heard:
    """A take to review, from a recording or from a MIDI or MusicXML file."""
    from sideman.music.reading import read_piece

    if is_audio(path):
        return transcribe(path, source, progress)
    return Performance.of(read_piece(path))


def _reporting(blocks: Iterator[np.ndarray], path: Path, report: Progress) -> Iterator[np.ndarray]:
    import soundfile

    done_s = length_s = 0.0
    for block in blocks:
        if not length_s:
            with path.open("rb") as file:
                length_s = soundfile.info(file).duration or 1
        done_s += len(block) / RATE_HZ
        yield block
        report(min(1.0, done_s / length_s))
