"""The held sound of each key of each General MIDI instrument, rendered once from a SoundFont."""

import math
import os
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sideman.audio.soundfont import Generator, Layer, SoundFont, Zone
from sideman.errors import SidemanError
from sideman.storage import home

DRUM_KIT = 128
_TONE_S, _LOOP_S, _CROSSFADE_S = 2.5, 1.0, 0.1
# The mixer makes every dynamic from this one.
_VELOCITY = 96
# A SoundFont's piano and organ can differ by 15 dB, so each instrument is brought to an RMS level.
_LEVEL, _BASS_LEVEL, _KICK_LEVEL = 0.05, 0.08, 0.04
_BASSES = (*range(32, 40), 43)
# A tone that keeps this much of its level over a loop is taken to be steady.
_STEADY = 0.85
# About a megabyte each.
_KEPT_TONES = 256
_DAMAGE = (ValueError, LookupError, ArithmeticError, RuntimeError)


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
    """`tone(program, pitch)` takes a few milliseconds the first time, and is then kept."""

    def __init__(self, rate_hz: int, soundfont: Path | None = None) -> None:
        self.rate_hz = rate_hz
        path = soundfont or soundfont_path()
        if not path.is_file():
            raise SidemanError(f"there is no SoundFont at {path}")
        self._complaint = f"{path} is not a SoundFont, or is damaged"
        try:
            self._font = SoundFont(path)
            self._first_preset = min(self._font.presets)
        except _DAMAGE as error:
            raise SidemanError(self._complaint) from error
        self.tone = lru_cache(_KEPT_TONES)(self._tone)
        self._gain = cache(self._levelling_gain)

    def _tone(self, program: int, pitch: int) -> Tone:
        frames = self._held(program, pitch, _TONE_S)
        frames *= self._gain(program)
        return Tone(frames, *_close_loop(frames, self.rate_hz), program == DRUM_KIT)

    def _levelling_gain(self, program: int) -> float:
        pitch, wanted = (40, _BASS_LEVEL) if program in _BASSES else (60, _LEVEL)
        if program == DRUM_KIT:
            pitch, wanted = 36, _KICK_LEVEL
        level = float(self._held(program, pitch, 0.5).std())
        return min(8.0, wanted / level) if level else 1.0

    def _held(self, program: int, pitch: int, length_s: float) -> np.ndarray:
        preset = (DRUM_KIT, 0) if program == DRUM_KIT else (0, program)
        # A SoundFont of one piano is common, and better heard than a silent bass.
        if preset not in self._font.presets and program != DRUM_KIT:
            preset = self._first_preset
        times_s = np.arange(round(length_s * self.rate_hz)) / self.rate_hz
        frames = np.zeros((len(times_s), 2), np.float32)
        try:
            for layer in self._font.layers(*preset, pitch, _VELOCITY):
                sound = _resampled(layer, times_s) * _envelope(layer.settings, pitch, times_s)
                angle = np.pi / 2 * (0.5 + np.clip(layer.settings[Generator.PAN] / 1000, -0.5, 0.5))
                frames[:, 0] += math.cos(angle) * sound
                frames[:, 1] += math.sin(angle) * sound
        except _DAMAGE as error:
            raise SidemanError(self._complaint) from error
        return frames


def _resampled(layer: Layer, times_s: np.ndarray) -> np.ndarray:
    frames, rate_hz, loop, _ = layer
    places = times_s * rate_hz
    if loop and loop.stop <= len(frames):
        frames = np.append(frames[: loop.stop], frames[loop.start])
        places -= len(loop) * np.maximum(0, np.floor((places - loop.start) / len(loop)))
    return np.interp(places, np.arange(len(frames)), frames, right=0).astype(np.float32)


def _envelope(zone: Zone, pitch: int, times_s: np.ndarray) -> np.ndarray:
    """A straight rise, a hold, then 100 dB in the decay time down to the sustain level."""
    attack_s = 2 ** (zone[Generator.ATTACK] / 1200)
    hold_s = 2 ** ((zone[Generator.HOLD] + (60 - pitch) * zone[Generator.KEY_TO_HOLD]) / 1200)
    decay_s = 2 ** ((zone[Generator.DECAY] + (60 - pitch) * zone[Generator.KEY_TO_DECAY]) / 1200)
    floor_db = min(max(0, zone[Generator.SUSTAIN] / 10), 100)
    times_s = times_s.astype(np.float32)
    fallen_db = np.clip((times_s - attack_s - hold_s) * (100 / decay_s), 0, floor_db)
    # Fonts are voiced for the Sound Blaster, which took 0.4 of the attenuation that they state.
    fallen_db += max(0, 0.04 * zone[Generator.ATTENUATION])
    return np.minimum(1, times_s / attack_s) * np.exp(fallen_db * (-math.log(10) / 20))


def _close_loop(frames: np.ndarray, rate_hz: int) -> tuple[int, float]:
    """Blends the end of `frames` into an earlier stretch that is in phase with it. Returns how
    far back that is, and how much the tone has faded since."""
    width, nearest = round(_CROSSFADE_S * rate_hz), round(_LOOP_S * rate_hz)
    # Wide enough for a whole period of the lowest bass note.
    window = rate_hz // 40
    mono = frames[-nearest - 2 * window :] @ np.ones(2, np.float32)
    loop = nearest + window - int(np.correlate(mono[: 2 * window], mono[-window:]).argmax())
    kept = float(frames[-loop:].std() / (frames[-2 * loop : -loop].std() + 1e-9))
    fade = 1.0 if kept > _STEADY else kept
    blend = np.linspace(0, 1, width, dtype=np.float32)[:, None]
    frames[-width:] += blend * (fade * frames[-loop - width : -loop] - frames[-width:])
    return loop, fade
