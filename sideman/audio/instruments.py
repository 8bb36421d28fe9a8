"""The sound of each key of each General MIDI instrument, rendered once from a SoundFont.

symusic's synthesiser ignores velocity and the pedal, sustains a piano for ever and cuts a note
dead at its end. So it is asked only for plain held tones, and the mixer plays those.
"""

import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.errors import SidemanError
from sideman.storage import home

DRUM_KIT = 128
_TONE_S, _LOOP_S, _CROSSFADE_S = 2.5, 1.0, 0.1
# SoundFonts differ by 15 dB between a piano and an organ, so each is brought to this RMS level.
_LEVEL = 0.05
_BASSES = (*range(32, 40), 43)
# About a megabyte each.
_KEPT_TONES = 256
# Seconds for struck and plucked sounds to fall to a third, over the sample's own decay.
_DECAYS_S = (
    (range(0, 16), 3.0),  # pianos and tuned percussion
    (range(24, 38), 3.0),  # guitars and basses
    (range(45, 48), 1.0),  # pizzicato, harp and timpani
    (range(104, 109), 2.0),  # sitar to kalimba
    (range(112, 119), 1.0),  # percussive
    (range(DRUM_KIT, DRUM_KIT + 1), 0.6),
)


class Tone(NamedTuple):
    """Stereo frames. A long note repeats the last `loop` of them, scaled by `fade` each time."""

    frames: np.ndarray
    loop: int
    fade: float
    is_drum: bool


def soundfont_path() -> Path:
    """$SIDEMAN_SOUNDFONT, or soundfont.sf2 or .sf3 in the settings folder, or pretty_midi's."""
    if chosen := os.environ.get("SIDEMAN_SOUNDFONT"):
        return Path(chosen).expanduser()
    if own := sorted(home().glob("soundfont.sf[23]")):
        return own[0]
    # Importing pretty_midi would take longer than rendering a chorus.
    package = find_spec("pretty_midi")
    if package is None or package.origin is None:
        raise SidemanError(
            "pretty_midi, which carries the SoundFont, is missing; reinstall sideman"
        )
    return Path(package.origin).with_name("TimGM6mb.sf2")


class Instruments:
    """`tone(program, pitch)` takes milliseconds the first time. For one thread at a time."""

    def __init__(self, rate_hz: int, soundfont: Path | None = None) -> None:
        import symusic

        self.rate_hz = rate_hz
        self._path = soundfont or soundfont_path()
        if not self._path.is_file():
            raise SidemanError(f"there is no SoundFont at {self._path}")
        try:
            self._synthesizer = symusic.Synthesizer(str(self._path), rate_hz)
        except (RuntimeError, ValueError, MemoryError) as error:
            raise SidemanError(f"{self._path} is not a SoundFont, or is damaged") from error
        self._levels: dict[int, float] = {}
        self.tone = lru_cache(_KEPT_TONES)(self._tone)

    def _tone(self, program: int, pitch: int) -> Tone:
        gain = 1.0
        if program != DRUM_KIT:
            # A SoundFont of one piano is common, and better heard than a silent bass.
            program = program if self._level(program) else 0
            gain = min(4.0, _LEVEL / (self._level(program) or _LEVEL))
        count = round(_TONE_S * self.rate_hz)
        frames = np.zeros((count, 2), np.float32)
        held = self._held(program, pitch)[:count]
        frames[: len(held)] = gain * held
        decay_s = next((seconds for kind, seconds in _DECAYS_S if program in kind), np.inf)
        loop = _close_loop(frames, self.rate_hz)
        frames *= np.exp(np.arange(count, dtype=np.float32) / (-decay_s * self.rate_hz))[:, None]
        fade = float(np.exp(-loop / (decay_s * self.rate_hz)))
        return Tone(frames, loop, fade, program == DRUM_KIT)

    def _level(self, program: int) -> float:
        """How loud the instrument is in the middle of its range; 0 if the SoundFont lacks it."""
        if program not in self._levels:
            sound = self._held(program, 40 if program in _BASSES else 60)[: self.rate_hz // 2]
            self._levels[program] = float(sound.std()) * (0.6 if program in _BASSES else 1)
        return self._levels[program]

    def _held(self, program: int, pitch: int) -> np.ndarray:
        import symusic

        track = symusic.Track("", program % DRUM_KIT, program == DRUM_KIT, ttype="second")
        track.notes.append(symusic.Note(0.0, _TONE_S, pitch, 100, ttype="second"))
        score = symusic.Score(480, ttype="second")
        score.tracks.append(track)
        return self._synthesizer.render(score, True).T


def _close_loop(frames: np.ndarray, rate_hz: int) -> int:
    """Blends the end of `frames` into an earlier stretch that is in phase; returns the distance."""
    width, nearest = round(_CROSSFADE_S * rate_hz), round(_LOOP_S * rate_hz)
    # Wide enough for a whole period of the lowest bass note.
    window = rate_hz // 40
    left = np.ascontiguousarray(frames[:, 0])
    likeness = np.correlate(left[-nearest - 2 * window : -nearest], left[-window:])
    loop = nearest + window - int(likeness.argmax())
    blend = np.linspace(0, 1, width, dtype=np.float32)[:, None]
    frames[-width:] += blend * (frames[-loop - width : -loop] - frames[-width:])
    return loop
