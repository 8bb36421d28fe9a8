"""The samples of a SoundFont, and which of them a key plays (SoundFont 2.04, sections 7 and 8).

Reads .sf2, and .sf3, whose samples are Ogg Vorbis. Modulators are not read.
"""

import io
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

_BAG = [("generator", "<u2"), ("modulator", "<u2")]
_SETTING = [("kind", "<u2"), ("amount", "<i2")]
_TABLES = {
    b"phdr": [("name", "S20"), ("program", "<u2"), ("bank", "<u2"), ("bag", "<u2"), ("", "V12")],
    b"inst": [("name", "S20"), ("bag", "<u2")],
    b"pbag": _BAG,
    b"ibag": _BAG,
    b"pgen": _SETTING,
    b"igen": _SETTING,
    b"shdr": [
        ("name", "S20"),
        *((field, "<u4") for field in ("start", "end", "loop_start", "loop_end", "rate_hz")),
        *(("root", "u1"), ("cents", "i1"), ("link", "<u2"), ("kind", "<u2")),
    ],
}
_VORBIS = 0x10
# Enough for the samples that a piano, a bass and a kit are using.
_KEPT_DECODED = 96


class Generator(IntEnum):
    """The settings of a zone that we obey. Times are in timecents, levels in centibels."""

    START = 0
    END = 1
    LOOP_START = 2
    LOOP_END = 3
    START_COARSE = 4
    END_COARSE = 12
    PAN = 17
    ATTACK = 34
    HOLD = 35
    DECAY = 36
    SUSTAIN = 37
    KEY_TO_HOLD = 39
    KEY_TO_DECAY = 40
    INSTRUMENT = 41
    KEYS = 43
    VELOCITIES = 44
    LOOP_START_COARSE = 45
    ATTENUATION = 48
    LOOP_END_COARSE = 50
    SEMITONES = 51
    CENTS = 52
    SAMPLE = 53
    LOOPING = 54
    CENTS_PER_KEY = 56
    ROOT = 58


Zone = dict[int, int]
_DEFAULTS: Zone = {
    **dict.fromkeys(Generator, 0),
    **dict.fromkeys((Generator.ATTACK, Generator.HOLD, Generator.DECAY), -12000),
    Generator.CENTS_PER_KEY: 100,
    Generator.ROOT: -1,
}


class Layer(NamedTuple):
    """A 16-bit recording, with the rate at which to play it for the key and the frames to loop."""

    frames: np.ndarray
    rate_hz: float
    loop: range
    settings: Zone


class SoundFont:
    """The file is mapped, not loaded. A damaged one raises ValueError or LookupError."""

    def __init__(self, path: Path) -> None:
        content = np.memmap(path, mode="r")
        if content[:4].tobytes() + content[8:12].tobytes() != b"RIFFsfbk":
            raise ValueError("no SoundFont header")
        chunks = {
            name: chunk
            for kind, group in _chunks(content[12:])
            if kind == b"LIST"
            for name, chunk in _chunks(group[4:])
        }
        self._samples = chunks[b"smpl"]
        self._decoded = lru_cache(_KEPT_DECODED)(partial(_decode, self._samples))
        self._tables = {
            name: np.frombuffer(chunks[name], np.dtype(fields)) for name, fields in _TABLES.items()
        }
        # The last row of each table only marks where the one before it ends.
        listed = self._tables[b"phdr"][["bank", "program"]][:-1].tolist()
        self.presets: dict[tuple[int, int], int] = {key: row for row, key in enumerate(listed)}

    def layers(self, bank: int, program: int, pitch: int, velocity: int) -> Iterator[Layer]:
        if (bank, program) not in self.presets:
            return
        preset = self.presets[bank, program]
        for outer in self._zones(b"phdr", preset, Generator.INSTRUMENT, pitch, velocity):
            instrument = outer[Generator.INSTRUMENT]
            for inner in self._zones(b"inst", instrument, Generator.SAMPLE, pitch, velocity):
                # A preset's settings are added to its instrument's.
                zone = {kind: v + outer.get(kind, 0) for kind, v in (_DEFAULTS | inner).items()}
                yield self._layer(zone, pitch)

    def _zones(
        self, table: bytes, row: int, link: Generator, pitch: int, velocity: int
    ) -> Iterator[Zone]:
        bags, generators = (self._tables[table[:1] + kind] for kind in (b"bag", b"gen"))
        first, last = self._tables[table]["bag"][row : row + 2].tolist()
        shared: Zone = {}
        for start, end in pairwise(bags["generator"][first : last + 1].tolist()):
            zone = shared | dict(generators[start:end].tolist())
            if link not in zone:
                shared = zone
            elif _within(zone, Generator.KEYS, pitch) and _within(
                zone, Generator.VELOCITIES, velocity
            ):
                yield zone | {link: zone[link] & 0xFFFF}

    def _layer(self, zone: Zone, pitch: int) -> Layer:
        header = self._tables[b"shdr"][zone[Generator.SAMPLE]].tolist()
        _, start, end, loop_start, loop_end, rate_hz, root, cents, _, kind = header
        if kind & _VORBIS:
            frames = self._decoded(start, end)
        else:
            frames = np.frombuffer(self._samples[2 * start : 2 * end], "<i2")
            loop_start, loop_end = loop_start - start, loop_end - start

        def moved(fine: Generator, coarse: Generator) -> int:
            return zone[fine] + 32768 * zone[coarse]

        skipped = max(0, moved(Generator.START, Generator.START_COARSE))
        frames = frames[skipped : len(frames) + moved(Generator.END, Generator.END_COARSE)]
        loop = range(
            max(0, loop_start + moved(Generator.LOOP_START, Generator.LOOP_START_COARSE) - skipped),
            loop_end + moved(Generator.LOOP_END, Generator.LOOP_END_COARSE) - skipped,
        )
        root = zone[Generator.ROOT] if zone[Generator.ROOT] >= 0 else root if root < 128 else 60
        cents += zone[Generator.CENTS] + 100 * zone[Generator.SEMITONES]
        cents += zone[Generator.CENTS_PER_KEY] * (pitch - root)
        looping = zone[Generator.LOOPING] & 1
        return Layer(frames, rate_hz * 2 ** (cents / 1200), loop if looping else range(0), zone)


def _decode(samples: np.ndarray, start: int, end: int) -> np.ndarray:
    import soundfile

    frames = soundfile.read(io.BytesIO(samples[start:end].tobytes()), dtype="float32")[0]
    # Vorbis can overshoot full scale.
    return (32768 * frames).round().clip(-32768, 32767).astype(np.int16)


def _chunks(content: np.ndarray) -> Iterator[tuple[bytes, np.ndarray]]:
    at = 0
    while at + 8 <= len(content):
        size = int.from_bytes(content[at + 4 : at + 8].tobytes(), "little")
        yield content[at : at + 4].tobytes(), content[at + 8 : at + 8 + size]
        # RIFF pads a chunk of odd size with a zero, but .sf3 files leave it out.
        at += 8 + size
        at += size % 2 and not content[at : at + 1].any()


def _within(zone: Zone, kind: Generator, value: int) -> bool:
    high, low = divmod(zone.get(kind, 127 << 8) & 0xFFFF, 256)
    return low <= value <= high
