"""Pianos to train on. Each is a function from a key and a touch (0 to 2) to four seconds of sound.

There are few sampled pianos to be had, so each is rebuilt in many ways, and more are made up.
"""

import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import fft

from sideman.models.transcription.spectrogram import KEYS, LOWEST_KEY, RATE_HZ
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.tempo import TempoMap

TONE = 4 * RATE_HZ
VELOCITIES = (35, 72, 108)
SALAMANDER = "salamander"
# The share of training that each has.
SAMPLED = {
    SALAMANDER: 0.23,
    "MuseScore_General_Full.sf3": 0.23,
    "FluidR3_GM.sf2": 0.19,
    "OPL-3_FM_128M.sf2": 0.03,
}
VALIDATION_FONT, TEST_FONT = "TimGM6mb.sf2", "Merlin.sf2"

Piano = Callable[[int, int], np.ndarray]
_HZ = fft.rfftfreq(TONE, 1 / RATE_HZ).astype(np.float32)
_OCTAVES = np.log2(np.maximum(_HZ, 20) / 20)
_FADE = np.minimum(1, np.linspace(3, 0, TONE, dtype=np.float32)) ** 2


def fluidsynth(piece: Piece, font: Path) -> np.ndarray:
    """Mono and dry, at RATE_HZ."""
    with tempfile.TemporaryDirectory() as name:
        midi, wav = Path(name, "in.mid"), Path(name, "out.wav")
        midi.write_bytes(midi_bytes(piece))
        options = ["-niq", "-R0", "-C0", "-r44100", "-Ofloat", "-osynth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, "-F", wav, font, midi], check=True)
        samples, rate_hz = soundfile.read(wav, dtype="float32")
    return soxr.resample(samples[:, 0] + samples[:, 1], rate_hz, RATE_HZ)


@cache
def _recordings(path: Path) -> dict[int, list[np.ndarray]]:
    """Every third key at each touch, from its attack."""
    pitches = range(LOWEST_KEY, LOWEST_KEY + KEYS, 3)
    if path.name == SALAMANDER:
        names = {0: "C", 3: "D#", 6: "F#", 9: "A"}
        files = [f"{names[p % 12]}{p // 12 - 1}v{v}.ogg" for p in pitches for v in (4, 10, 14)]
        read = (soundfile.read(path / file, 240_000, dtype="float32") for file in files)
        tones = [soxr.resample(sound[:, 0], rate_hz, RATE_HZ) for sound, rate_hz in read]
    else:
        keys = [(pitch, velocity) for pitch in pitches for velocity in VELOCITIES]
        notes = tuple(Note(7 * i, 7 * i + 5, *key) for i, key in enumerate(keys))
        sound = fluidsynth(Piece((Track("", notes),), TempoMap.constant(60)), path)
        tones = [sound[7 * i * RATE_HZ :][: 5 * RATE_HZ] for i in range(len(keys))]
    tones = [t[max(0, np.argmax(abs(t) > 0.05 * abs(t).max()) - 40) :] for t in tones]
    return {pitch: tones[3 * i : 3 * i + 3] for i, pitch in enumerate(pitches)}


def any_piano(folder: Path, rng: np.random.Generator) -> Piano:
    shares = list(SAMPLED.values())
    name = rng.choice([*SAMPLED, ""], p=[*shares, 1 - sum(shares)])
    stretch, scatter = rng.uniform(-0.5, 1.5), rng.uniform(0, 6)
    cents = {
        pitch: stretch * 20 * ((pitch - 64) / 44) ** 3 + scatter * rng.normal()
        for pitch in range(128)
    }
    source = _rebuilt(_recordings(folder / name), cents, rng) if name else _made_up(cents, rng)
    roughness_db, slope_db = rng.uniform(0, 5), rng.uniform(-3.5, 1)

    @cache
    def piano(pitch: int, touch: int) -> np.ndarray:
        tone = source(pitch, touch)
        curve_db = np.interp(_OCTAVES, np.linspace(0, 9.2, 40), rng.normal(0, roughness_db, 40))
        tone = fft.irfft(fft.rfft(tone, TONE) * np.exp(0.115 * curve_db.astype(np.float32))) * _FADE
        level_db = slope_db * max(pitch - 55, 0) / 12 + rng.normal(0, 1.5)
        return tone * np.float32(10 ** (level_db / 20) / (tone[: RATE_HZ // 6].std() + 1e-9))

    return piano


def _rebuilt(
    recordings: dict[int, list[np.ndarray]], cents: dict[int, float], rng: np.random.Generator
) -> Piano:
    shift = rng.uniform(-4, 4)

    def piano(pitch: int, touch: int) -> np.ndarray:
        wanted = pitch + shift + rng.normal(0, 1.5)
        nearest = min(recordings, key=lambda recorded: abs(recorded - wanted))
        speed = 2 ** ((pitch - nearest + cents[pitch] / 200) / 12)
        return soxr.resample(recordings[nearest][touch], RATE_HZ * speed, RATE_HZ, "MQ")

    return piano


def _made_up(cents: dict[int, float], rng: np.random.Generator) -> Piano:
    """Stiff strings, three to a key, struck part of the way along, and the thump of the action."""
    stiffness, struck_at = np.exp(rng.normal(0, 0.5)), rng.uniform(1 / 9.5, 1 / 7)
    bright_hz, ring_s = 900 * np.exp(rng.normal(0, 0.45)), 2 * np.exp(rng.normal(0, 0.4))
    board_hz, mistuned, thump = rng.uniform(60, 220), rng.uniform(0.3, 3), rng.uniform(0.02, 0.3)
    seconds = np.arange(TONE, dtype=np.float32) / RATE_HZ

    def piano(pitch: int, touch: int) -> np.ndarray:
        number = np.arange(1, 50)
        stiff = stiffness * (3e-4 * 2 ** ((pitch - 60) / 8.5) + 2e-4 * 2 ** ((21 - pitch) / 10))
        hz = 440 * 2 ** ((pitch - 69 + cents[pitch] / 100) / 12) * number
        hz *= np.sqrt((1 + stiff * number**2) / (1 + stiff))
        number, hz = number[hz < 10_000], hz[hz < 10_000]
        size = (0.08 + abs(np.sin(np.pi * struck_at * number))) / number**0.9
        size /= (1 + (hz / (bright_hz * 1.6**touch)) ** 2.5) * (1 + (board_hz / hz) ** 3)
        size *= np.exp(rng.normal(0, 0.55, len(hz)))
        damping = (0.6 + (hz / 900) ** 1.2 + hz[0] / 300) / ring_s
        damping = np.outer([4, 2, 0.6], damping * np.exp(rng.normal(0, 0.35, len(hz))))
        strings = hz * 2 ** (rng.normal(0, mistuned, (3, 1)) / 1200)
        poles = (2j * np.pi * strings - damping).ravel()
        sizes = np.outer([1, 0.5, 0.3], size * np.exp(6.3j * rng.random(len(hz)))).ravel()
        # exp(p × (a + b)) as a product of two small tables.
        coarse, fine = (
            np.exp(np.outer(seconds[::300], poles)),
            np.exp(np.outer(poles, seconds[:300])),
        )
        tone = ((coarse * sizes) @ fine).real.ravel().astype(np.float32)
        tone *= np.minimum(1, seconds / rng.uniform(0.002, 0.012))
        knock = np.convolve(rng.normal(size=4000), np.hanning(rng.integers(8, 50)), "same")
        knock *= np.exp(-seconds[:4000] / rng.uniform(0.01, 0.05)) / knock.std()
        tone[:4000] += knock * tone[:4000].std() * thump * 2 ** ((pitch - 55) / 18)
        return tone

    return piano
