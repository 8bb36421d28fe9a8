"""MIDI clips as recordings, each with its own instrument, pedalling, room, tone and hiss."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve, lfilter

from scripts.style.material import Item
from sideman.audio.instruments import Instruments
from sideman.audio.synth import render
from sideman.models.style.audio_frames import RATE_HZ, Sound
from sideman.models.style.model import OTHER
from sideman.models.style.passages import find_flaw
from sideman.models.style.windows import PASSAGE_S
from sideman.music.notes import DRUM_CHANNEL, Note, Track
from sideman.music.performance import Performance
from sideman.music.piece import Piece
from sideman.music.tempo import DEFAULT_BPM

# Mostly acoustic pianos, then electric piano, vibraphone, guitar and strings.
_PROGRAMS = (0, 0, 0, 0, 0, 1, 1, 3, 4, 11, 24, 48)
_SAMPLES = round(PASSAGE_S * RATE_HZ)


def recorded(
    items: Iterable[Item[Performance]], rng: np.random.Generator, soundfont: Path | None = None
) -> list[Item]:
    """Each item with a Sound in place of its notes, or None if too few notes are heard."""
    items = [item for item in items if len(item.content)]
    programs = rng.choice(_PROGRAMS, len(items))
    instruments = Instruments(RATE_HZ, soundfont)
    sounds = {}
    # An instrument at a time, since the synth keeps only so many tones.
    for index in np.argsort(programs):
        item = items[index]
        drums = item.source == "drums" and rng.random() < 0.7
        dry = _play(item.content, int(programs[index]), drums, instruments, rng)
        sounds[index] = item._replace(content=_listen(dry, rng))
    return [sounds[index] for index in range(len(items))]


def noises(count: int, rng: np.random.Generator) -> Iterator[Item]:
    """Hiss, and bursts of noise or of a wandering buzz like a voice."""
    for _ in range(count):
        pitch_hz = rng.uniform(90, 240) * 2 ** (0.6 * _wander(rng))
        buzz = np.cumsum(pitch_hz / RATE_HZ) % 1 - 0.5
        sound = rng.choice([0, 10]) * buzz + rng.standard_normal(_SAMPLES)
        loudness = _wander(rng) ** rng.choice([0, 2, 6])
        yield Item(_listen(sound * loudness, rng), OTHER, "noise", None)


def _wander(rng: np.random.Generator) -> np.ndarray:
    knots = rng.random(rng.integers(40, 140))
    return np.interp(np.linspace(0, len(knots) - 1, _SAMPLES), np.arange(len(knots)), knots)


def _play(
    clip: Performance, program: int, drums: bool, instruments: Instruments, rng: np.random.Generator
) -> np.ndarray:
    ring_s = rng.choice([0, 0, 0.15, 0.5])
    times_s = np.array([clip.onset_s, np.minimum(clip.end_s + ring_s, clip.onset_s[0] + PASSAGE_S)])
    starts, ends = ((times_s - clip.onset_s[0]) * DEFAULT_BPM / 60).tolist()
    notes = tuple(map(Note, starts, ends, clip.pitch.tolist(), clip.velocity.tolist()))
    piece = Piece((Track("", notes, DRUM_CHANNEL if drums else 0, program),))
    return np.concatenate([block[:, 0] for block in render(piece, instruments)])[:_SAMPLES]


def _listen(dry: np.ndarray, rng: np.random.Generator) -> Sound | None:
    decay = np.exp(-np.arange(RATE_HZ) / RATE_HZ / rng.uniform(0.05, 0.35))
    room = rng.standard_normal(RATE_HZ) * decay
    room *= rng.uniform(0, 0.8) / np.linalg.norm(room)
    room[0] = 1
    room = lfilter([1, -rng.uniform(0, 0.8)], [1, -rng.uniform(0, 0.9)], room)
    wet = fftconvolve(dry.astype(np.float32), room.astype(np.float32))[: len(dry)]
    wet += wet.std() * 10 ** rng.uniform(-3.5, -1.5) * rng.standard_normal(len(wet), np.float32)
    sound = Sound.of(wet)
    return None if find_flaw(sound.notes) else sound
