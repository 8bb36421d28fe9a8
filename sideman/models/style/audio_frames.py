"""Frames from sound: log-mel bands refined by an RBM, chosen mood features, and rough notes."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from sideman.audio.decoding import read_blocks
from sideman.audio.spectra import cut_frames, emphasize, log_mel, magnitudes, moods
from sideman.models.style.model import activate, pack, unpack
from sideman.models.style.note_frames import note_frames
from sideman.models.style.passages import Passage, find_flaw
from sideman.models.style.rough_notes import rough_notes
from sideman.models.style.strikes import Strikes
from sideman.models.style.taggers import WEIGHTS
from sideman.models.style.windows import PASSAGE_S, frame_centres, pool
from sideman.music.performance import Performance

RATE_HZ = 22_050
_WINDOW, _HOP = 1024, 512
_MEL_BANDS, _TOP_HZ = 40, 8000.0
# Below this RMS level a passage is left quiet, so that hiss isn't raised into music.
_QUIETEST = 1e-3
EAR = WEIGHTS / "ear.npz"


@dataclass(frozen=True, eq=False)
class Sound:
    """What is measured in a passage before anything learned is applied. MPC is log-mel."""

    mpc: np.ndarray
    moods: np.ndarray
    notes: Performance

    @classmethod
    def of(cls, samples: np.ndarray) -> "Sound":
        samples = (samples - samples.mean()) / max(float(samples.std()), _QUIETEST)
        frames = cut_frames(emphasize(samples), _WINDOW, _HOP)
        spectrum = magnitudes(frames)
        mpc = log_mel(spectrum, RATE_HZ, _MEL_BANDS, _TOP_HZ)
        return cls(mpc, moods(frames, spectrum), rough_notes(samples, RATE_HZ))

    @cached_property
    def habits(self) -> np.ndarray:
        """The frames of the rough notes."""
        return note_frames(self.notes)

    @cached_property
    def _centres_s(self) -> np.ndarray:
        return frame_centres(Strikes.of(self.notes).time_s)

    def summary(self, rows: np.ndarray) -> np.ndarray:
        """The level and the movement of short-time features, in the windows of the note frames."""
        movement = np.abs(np.diff(rows, axis=0, prepend=rows[:1]))
        time_s = np.arange(len(rows)) * _HOP / RATE_HZ
        return pool(np.hstack([rows, movement]), time_s, self._centres_s)


@dataclass(frozen=True, eq=False)
class Ear:
    """The learned part of the front end: the RBM over the MPCs, and which moods to keep."""

    mean: np.ndarray
    scale: np.ndarray
    layer: np.ndarray
    chosen: np.ndarray

    def refine(self, mpc: np.ndarray) -> np.ndarray:
        return activate((mpc - self.mean) / self.scale, self.layer)

    def frames(self, sound: Sound) -> np.ndarray:
        fused = np.hstack([self.refine(sound.mpc), sound.moods[:, self.chosen]])
        return np.hstack([sound.summary(fused), sound.habits])

    def to_bytes(self) -> bytes:
        return pack(vars(self))

    @classmethod
    def read(cls, path: Path = EAR) -> "Ear":
        return cls(**unpack(path, [field.name for field in fields(cls)]))


def audio_passages(path: Path) -> Iterator[Passage]:
    ear, start_s = Ear.read(), 0.0
    for samples in sample_passages(path):
        sound, end_s = Sound.of(samples), start_s + len(samples) / RATE_HZ
        flaw = find_flaw(sound.notes)
        yield Passage(start_s, end_s, None if flaw else ear.frames(sound), flaw)
        start_s = end_s


def sample_passages(path: Path) -> Iterator[np.ndarray]:
    """15 s at a time. The last takes in a remainder of less than half that."""
    size = round(PASSAGE_S * RATE_HZ)
    waiting = np.empty(0, np.float32)
    for block in read_blocks(path, RATE_HZ):
        waiting = np.concatenate([waiting, block])
        if len(waiting) >= 1.5 * size:
            yield waiting[:size]
            waiting = waiting[size:]
    if len(waiting):
        yield waiting
