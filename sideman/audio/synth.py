"""The built-in synth: from a piece to sound, a block at a time, and to a WAV file."""

import io
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sideman.audio.instruments import DRUM_KIT, Instruments
from sideman.audio.mixer import Mixer
from sideman.errors import SidemanError
from sideman.music.notes import SUSTAIN_PEDAL
from sideman.music.piece import Piece

RATE_HZ = 44_100
MAX_HOURS = 2
# Time for the last cymbal to ring.
_TAIL_S = 1.5
_BLOCK = 16_384
_POLYPHONY = 192
# At one frame a note ends before the pedal moves, and both before the next note begins.
_LIFT, _CONTROL, _STRIKE = range(3)


def length_s(piece: Piece) -> float:
    """How long the piece sounds, the ring of its last notes included."""
    seconds = piece.tempo.seconds_at(piece.end)
    if seconds > MAX_HOURS * 3600:
        raise SidemanError(f"the music is over the limit of {MAX_HOURS} hours of audio")
    return seconds + _TAIL_S


def wav_bytes(piece: Piece, soundfont: Path | None = None) -> bytes:
    buffer = io.BytesIO()
    write_wav(piece, buffer, soundfont)
    return buffer.getvalue()


def write_wav(piece: Piece, file: BinaryIO, soundfont: Path | None = None) -> None:
    """16-bit stereo at 44.1 kHz. Only a block of the sound is in memory at a time."""
    instruments, count = Instruments(RATE_HZ, soundfont), round(length_s(piece) * RATE_HZ)
    with wave.open(file, "wb") as wav:
        wav.setparams((2, 2, RATE_HZ, count, "NONE", ""))
        for block in render(piece, instruments):
            wav.writeframesraw(np.rint(block * 32767).astype(np.int16).tobytes())


def render(piece: Piece, instruments: Instruments, start_s: float = 0.0) -> Iterator[np.ndarray]:
    """Blocks of stereo float32 frames from `start_s` on. A note held over that point is heard."""
    rate_hz = instruments.rate_hz
    total = round(length_s(piece) * rate_hz)
    mixer = Mixer(rate_hz, _POLYPHONY, now=round(start_s * rate_hz))
    programs = [DRUM_KIT if track.is_drums else track.program or 0 for track in piece.tracks]
    events = _events(piece, rate_hz, mixer.now)
    while (count := min(_BLOCK, total - mixer.now)) > 0:
        while events and events[-1][0] < mixer.now + count:
            at, kind, part, number, value = events.pop()
            if kind == _STRIKE:
                tone = instruments.tone(programs[part], number)
                mixer.strike(at, part, number, value, tone)
            elif kind == _LIFT:
                mixer.lift(at, part, number)
            else:
                mixer.control(at, part, number, value)
        yield mixer.render(count)


def _events(piece: Piece, rate_hz: int, since: int) -> list[tuple[int, int, int, int, int]]:
    """(frame, kind, track, pitch or controller, value), the last first."""

    def frames(beats: list[float]) -> list[int]:
        return np.rint(piece.tempo.seconds_at(beats) * rate_hz).astype(np.int64).tolist()

    events = []
    (last,) = frames([piece.end])
    for part, track in enumerate(piece.tracks):
        starts = frames([note.start for note in track.notes])
        ends = frames([note.end for note in track.notes])
        for note, start, end in zip(track.notes, starts, ends, strict=True):
            if end >= since:
                events.append((start, _STRIKE, part, note.pitch, note.velocity))
                events.append((max(end, start + 1), _LIFT, part, note.pitch, 0))
        moves = frames([control.start for control in track.controls])
        for (_, number, value), at in zip(track.controls, moves, strict=True):
            events.append((at, _CONTROL, part, number, value))
        # A pedal that is left down would be cut off with a click at the end of the file.
        events.append((last + rate_hz, _CONTROL, part, SUSTAIN_PEDAL, 0))
    return sorted(events, key=lambda event: event[:2])[::-1]
