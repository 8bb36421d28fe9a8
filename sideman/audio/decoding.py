"""Reading a recording as blocks of mono samples, at the rate that the caller works in."""

import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from sideman.errors import SidemanError
from sideman.storage import first_bytes
from sideman.suffixes import AUDIO_SUFFIXES, UNDECODED_SUFFIXES

if TYPE_CHECKING:
    import numpy as np

MAX_HOURS = 2
# The last two are an MPEG layer III frame and the first box of an MP4 file.
_AUDIO_OPENING = re.compile(
    rb"(RIFF|RF64)....WAVE|FORM....AIF|fLaC|OggS|ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]|....ftyp", re.S
)
_BLOCK_SAMPLES = 1 << 18


def is_audio(path: Path) -> bool:
    """By what the file holds, or by its name where that is not telling."""
    if not path.is_file():
        return False
    opening = first_bytes(path)
    named = path.suffix.lower() in (*AUDIO_SUFFIXES, *UNDECODED_SUFFIXES)
    return (named and not opening.startswith(b"MThd")) or bool(_AUDIO_OPENING.match(opening))


def read_blocks(path: Path, rate_hz: int) -> Iterator["np.ndarray"]:
    """Float32 blocks of a few seconds at most. Raises SidemanError or OSError."""
    import numpy as np
    import soundfile
    import soxr

    with path.open("rb") as file:
        if not file.peek(1):
            raise SidemanError("the file is empty")
        try:
            sound = soundfile.SoundFile(file)
        except soundfile.LibsndfileError as error:
            raise SidemanError(
                "this is not WAV, FLAC, OGG or MP3 audio, or it is damaged; "
                "export it as WAV, or convert it with: ffmpeg -i FILE out.wav"
            ) from error
        with sound:
            if sound.frames > MAX_HOURS * 3600 * sound.samplerate:
                raise SidemanError(f"the recording is over the limit of {MAX_HOURS} hours")
            resampler = soxr.ResampleStream(sound.samplerate, rate_hz, 1, dtype="float32")
            size = min(4 * sound.samplerate, _BLOCK_SAMPLES // sound.channels)
            last = False
            while not last:
                try:
                    block = sound.read(size, dtype="float32", always_2d=True)
                except soundfile.LibsndfileError as error:
                    raise SidemanError("the recording is damaged or cut short") from error
                last = len(block) < size
                # A float file can hold any number, and a plug-in that has blown up writes them.
                block[~(np.abs(block) < 1e9)] = 0
                mono = reduce(np.add, block.T) / sound.channels
                yield resampler.resample_chunk(mono, last=last)
