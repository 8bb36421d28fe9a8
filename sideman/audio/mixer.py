"""Plays tones as a MIDI instrument would, into blocks of stereo sound that never clip.

Time is counted in frames. Events are given in order, before the block that they fall in.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sideman.audio.instruments import Tone
from sideman.music.notes import PITCH_BEND, SUSTAIN_PEDAL

CEILING = 0.9
_VOLUME, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 7, 120, 121, 123
_DEFAULT_VOLUME = 100
# Registered parameter 0, 0 is the bend's range in semitones. Data entry sets the one last chosen.
_DATA_ENTRY, _PARAMETER_NUMBERS, _BEND_RANGE = 6, range(98, 102), {100: 0, 101: 0}
_UNBENT, _USUAL_BEND, _WIDEST_BEND = 0x2000, 2, 48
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
    # The frames of its tone that bends have gained or lost.
    ahead: float = 0.0


class _Wheel:
    """One part's pitch bend, as the speed at which its tones are read."""

    def __init__(self) -> None:
        self._semitones = _USUAL_BEND
        self._parameter: dict[int, int] = {}
        self._moves = [(0, 1.0)]

    def control(self, at: int, number: int, value: int) -> None:
        if number == PITCH_BEND:
            self._moves.append((at, 2 ** (self._semitones * (value / _UNBENT - 1) / 12)))
        elif number == _RESET_CONTROLLERS:
            self._moves.append((at, 1.0))
        elif number in _PARAMETER_NUMBERS:
            # 98 and 99 choose a maker's own parameter instead.
            self._parameter = self._parameter | {number: value} if number in _BEND_RANGE else {}
        elif number == _DATA_ENTRY and self._parameter == _BEND_RANGE:
            self._semitones = min(value, _WIDEST_BEND)

    def speeds(self, now: int, count: int) -> np.ndarray | None:
        """For each frame of the next block; None if the wheel rests throughout."""
        moves, self._moves = self._moves, self._moves[-1:]
        if all(speed == 1 for _, speed in moves):
            return None
        frames, speeds = np.array(moves).T
        return speeds[np.searchsorted(frames[1:], np.arange(now, now + count), side="right")]


class Mixer:
    """A `part` is any number that keeps one player's notes and pedal apart from another's."""

    def __init__(self, rate_hz: int, polyphony: int, now: int = 0) -> None:
        self.now = now
        self._rate_hz, self._polyphony = rate_hz, polyphony
        self._voices: list[_Voice] = []
        self._pedalled: set[int] = set()
        self._volumes: dict[int, int] = {}
        self._wheels: dict[int, _Wheel] = defaultdict(_Wheel)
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
        self._wheels[part].control(at, number, value)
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
        bent = {part: wheel.speeds(self.now, count) for part, wheel in self._wheels.items()}
        self._voices = [v for v in self._voices if self._add(v, block, bent.get(v.part))]
        self.now += count
        return self._limited(block)

    def _damp(self, at: int, part: int) -> None:
        if part not in self._pedalled:
            for voice in self._voices:
                if voice.part == part and not voice.key_down and voice.release is None:
                    voice.release = at

    def _add(self, voice: _Voice, block: np.ndarray, speeds: np.ndarray | None) -> bool:
        """Mixes the voice into the block, and says whether it goes on after it."""
        at, stop = max(self.now, voice.start), self.now + len(block)
        release = stop if voice.release is None else voice.release
        end = release + len(self._damping)
        if (count := min(stop, end) - at) <= 0:
            return end > stop
        place = at - voice.start + voice.ahead
        if voice.gain * voice.tone.fade ** _turns(voice.tone, int(place)) < _INAUDIBLE:
            # A key that is still down keeps its place, so that its lift finds it.
            return voice.key_down
        here = slice(at - self.now, at - self.now + count)
        if speeds is None:
            sound = _looped(voice, round(place), count)
        else:
            sound = _bent(voice, place, speeds[here])
            voice.ahead += speeds[here].sum() - count
        damped = sound[max(0, release - at) :]
        damped *= self._damping[max(0, at - release) :][: len(damped), None]
        block[here] += sound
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


def _turns(tone: Tone, place: int) -> int:
    """How often a note has gone round the tone's loop by its frame `place`."""
    return max(0, (place - len(tone.frames)) // tone.loop + 1)


def _looped(voice: _Voice, place: int, count: int) -> np.ndarray:
    tone, stop, stretches = voice.tone, place + count, []
    while place < stop:
        turns = _turns(tone, place)
        first = place - turns * tone.loop
        frames = tone.frames[first : min(len(tone.frames), first + stop - place)]
        stretches.append(frames * np.float32(voice.gain * tone.fade**turns))
        place += len(frames)
    return stretches[0] if len(stretches) == 1 else np.concatenate(stretches)


def _bent(voice: _Voice, place: float, speeds: np.ndarray) -> np.ndarray:
    between, whole = np.modf(place % 1 + np.cumsum(speeds) - speeds)
    index = whole.astype(int)
    frames = _looped(voice, int(place), int(index[-1]) + 2)
    return frames[index] + between[:, None] * (frames[index + 1] - frames[index])
