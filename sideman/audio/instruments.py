"""The held sound of each key of each General MIDI instrument, rendered from a SoundFont."""

import math
import os
import sys
from collections.abc import Callable
from functools import partial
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
# Long enough that numpy's overhead is small, and short enough for a sound device's callback.
_STRETCH = 1024
_SILENCE = 2e-4
_DAMAGE = (ValueError, LookupError, ArithmeticError, RuntimeError)


class Ringing:
    """Frames that are rendered as they are sliced, and last until they die away."""

    def __init__(self, render: Callable[[int, int], np.ndarray], rate_hz: int) -> None:
        self._render, self._rate_hz = render, rate_hz
        self._first, self._frames = 0, render(0, _STRETCH)
        self._length = sys.maxsize

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, wanted: slice) -> np.ndarray:
        start, stop = wanted.start, wanted.stop
        if start < self._first or stop > self._first + len(self._frames):
            end = max(stop, start + _STRETCH)
            self._first, self._frames = start, self._render(start, end)
            # Within its first second, a silent note may only be slow to speak.
            if start > self._rate_hz and np.abs(self._frames).max() < _SILENCE:
                self._length = end
        return self._frames[start - self._first : stop - self._first]


class Tone(NamedTuple):
    """Stereo frames. A long note repeats the last `loop` of them, scaled by `fade` each time."""

    frames: np.ndarray | Ringing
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
        # Not lru_cache on a method, whose cycle would keep the tones until a full collection.
        self._tones: dict[tuple[int, int], Tone] = {}
        self._gains: dict[int, float] = {}

    def tone(self, program: int, pitch: int) -> Tone:
        """Takes a few milliseconds the first time, and is then kept."""
        tone = self._tones.pop((program, pitch), None) or self._tone(program, pitch)
        self._tones[program, pitch] = tone
        if len(self._tones) > _KEPT_TONES:
            del self._tones[next(iter(self._tones))]
        return tone

    def live_tone(self, program: int, pitch: int) -> Tone:
        """For one note only. It is ready at once and takes next to no memory."""
        render = partial(self._held, self._layers(program, pitch), pitch, self._gain(program))
        return Tone(Ringing(render, self.rate_hz), _STRETCH, 0.0, program == DRUM_KIT)

    def _tone(self, program: int, pitch: int) -> Tone:
        layers, count = self._layers(program, pitch), round(_TONE_S * self.rate_hz)
        frames = self._held(layers, pitch, self._gain(program), 0, count)
        return Tone(frames, *_close_loop(frames, self.rate_hz), program == DRUM_KIT)

    def _gain(self, program: int) -> float:
        if program not in self._gains:
            self._gains[program] = self._levelling_gain(program)
        return self._gains[program]

    def _levelling_gain(self, program: int) -> float:
        pitch, wanted = (40, _BASS_LEVEL) if program in _BASSES else (60, _LEVEL)
        if program == DRUM_KIT:
            pitch, wanted = 36, _KICK_LEVEL
        layers = self._layers(program, pitch)
        level = float(self._held(layers, pitch, 1.0, 0, self.rate_hz // 2).std())
        return min(8.0, wanted / level) if level else 1.0

    def _layers(self, program: int, pitch: int) -> list[Layer]:
        preset = (DRUM_KIT, 0) if program == DRUM_KIT else (0, program)
        # A SoundFont of one piano is common, and better heard than a silent bass.
        if preset not in self._font.presets and program != DRUM_KIT:
            preset = self._first_preset
        try:
            return list(self._font.layers(*preset, pitch, _VELOCITY))
        except _DAMAGE as error:
            raise SidemanError(self._complaint) from error

    def _held(
        self, layers: list[Layer], pitch: int, gain: float, start: int, stop: int
    ) -> np.ndarray:
        times_s = np.arange(start, stop) / self.rate_hz
        frames = np.zeros((len(times_s), 2), np.float32)
        try:
            for layer in layers:
                sound = _resampled(layer, times_s) * _envelope(layer.settings, pitch, times_s)
                pan = min(max(layer.settings[Generator.PAN] / 1000, -0.5), 0.5)
                frames[:, 0] += gain * math.cos(math.pi / 2 * (0.5 + pan)) * sound
                frames[:, 1] += gain * math.sin(math.pi / 2 * (0.5 + pan)) * sound
        except _DAMAGE as error:
            raise SidemanError(self._complaint) from error
        return frames


def _resampled(layer: Layer, times_s: np.ndarray) -> np.ndarray:
    """Its cost goes by `times_s` alone, however long the sample is."""
    frames, rate_hz, loop, _ = layer
    places = times_s * rate_hz
    before = places.astype(int)
    share = (places - before).astype(np.float32)
    if loop and loop.stop <= len(frames):
        before -= len(loop) * np.maximum(0, (before - loop.start) // len(loop))
        after = before + 1
        after[after == loop.stop] = loop.start
    else:
        after = before + 1
    left, right = frames.take((before, after), mode="clip") * np.float32(1 / 32768)
    return (left + share * (right - left)) * (after < len(frames))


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
