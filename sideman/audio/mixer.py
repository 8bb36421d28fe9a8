"""Plays tones as a MIDI instrument would, into blocks of stereo sound that never clip.

Time is counted in frames. Events are given in order, before the block that they fall in.
"""

from dataclasses import dataclass

import numpy as np

from sideman.audio.instruments import Tone
from sideman.music.notes import SUSTAIN_PEDAL

CEILING = 0.9
_VOLUME, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 7, 120, 121, 123
_DEFAULT_VOLUME = 100
# Brings the band at its usual strength to a few decibels under the ceiling.
_MASTER_GAIN = 1.7
_RELEASE_S, _DRUM_RING_S = 0.18, 1.3
_RECOVERY_S = 2.0
_INAUDIBLE = 1e-4


@dataclass(eq=False)
class _Voice:
    part: int
    pitch: int
    tone: Tone
    gain: float
    start: int
    release: int | None = None
    key_down: bool = True


class Mixer:
    """A `part` is any number that keeps one player's notes and pedal apart from another's."""

    def __init__(self, rate_hz: int, polyphony: int, now: int = 0) -> None:
        self.now = now
        self._rate_hz, self._polyphony = rate_hz, polyphony
        self._voices: list[_Voice] = []
        self._pedalled: set[int] = set()
        self._volumes: dict[int, int] = {}
        self._damping = np.linspace(1, 0, round(_RELEASE_S * rate_hz), dtype=np.float32) ** 3
        self._gain = 1.0

    @property
    def silent(self) -> bool:
        return not self._voices

    def strike(self, at: int, part: int, pitch: int, velocity: int, tone: Tone) -> None:
        # General MIDI makes amplitude the square of both velocity and volume.
        volume = self._volumes.get(part, _DEFAULT_VOLUME) / _DEFAULT_VOLUME
        voice = _Voice(part, pitch, tone, _MASTER_GAIN * (volume * velocity / 127) ** 2, at)
        if tone.is_drum:
            voice.release, voice.key_down = at + round(_DRUM_RING_S * self._rate_hz), False
        for other in self._voices:
            if other.part == part and other.pitch == pitch and not other.key_down:
                other.release = at if other.release is None else min(at, other.release)
        self._voices.append(voice)
        if len(self._voices) > self._polyphony:
            self._voices.remove(min(self._voices, key=lambda old: (old.key_down, old.start)))

    def lift(self, at: int, part: int, pitch: int) -> None:
        """Lets go of the key; if it was struck twice over, of the earlier note."""
        for voice in self._voices:
            if voice.part == part and voice.pitch == pitch and voice.key_down:
                voice.key_down = False
                self._damp(at, part)
                break

    def control(self, at: int, part: int, number: int, value: int) -> None:
        if number == _VOLUME:
            self._volumes[part] = value
        elif number == SUSTAIN_PEDAL and value >= 64:
            self._pedalled.add(part)
        elif number in (SUSTAIN_PEDAL, _ALL_SOUND_OFF, _RESET_CONTROLLERS):
            self._pedalled.discard(part)
        if number in (_ALL_SOUND_OFF, _ALL_NOTES_OFF):
            for voice in self._voices:
                voice.key_down &= voice.part != part
        self._damp(at, part)

    def render(self, count: int) -> np.ndarray:
        """The next `count` frames, as float32 within ±CEILING."""
        block = np.zeros((count, 2), np.float32)
        self._voices = [voice for voice in self._voices if self._add(voice, block)]
        self.now += count
        return self._limited(block)

    def _damp(self, at: int, part: int) -> None:
        if part not in self._pedalled:
            for voice in self._voices:
                if voice.part == part and not voice.key_down and voice.release is None:
                    voice.release = at

    def _add(self, voice: _Voice, block: np.ndarray) -> bool:
        """Mixes the voice into the block, and says whether it goes on after it."""
        frames, loop, fade, _ = voice.tone
        at, stop = max(self.now, voice.start), self.now + len(block)
        release = stop if voice.release is None else voice.release
        end = release + len(self._damping)
        while at < min(stop, end):
            turns = max(0, (at - voice.start - len(frames)) // loop + 1)
            if (gain := voice.gain * fade**turns) < _INAUDIBLE:
                # A key that is still down keeps its place, so that its lift finds it.
                return voice.key_down
            first = at - voice.start - turns * loop
            count = min(stop, release if at < release else end, at + len(frames) - first) - at
            sound = frames[first : first + count] * np.float32(gain)
            if at >= release:
                sound *= self._damping[at - release : at - release + count, None]
            block[at - self.now : at - self.now + count] += sound
            at += count
        return end > stop

    def _limited(self, block: np.ndarray) -> np.ndarray:
        """Turns down at once for a peak, and slowly back up."""
        if self._gain == 1 and np.abs(block).max(initial=0) <= CEILING:
            return block
        peaks = np.maximum(np.abs(block[:, 0]), np.abs(block[:, 1]))
        recovery = np.exp(np.arange(1, len(block) + 1) / (_RECOVERY_S * self._rate_hz))
        allowed = np.minimum(CEILING / np.maximum(peaks, CEILING) / recovery, self._gain)
        gains = np.minimum.accumulate(allowed) * recovery
        self._gain = min(1.0, round(float(gains[-1]), 9))
        return block * gains[:, None].astype(np.float32)
