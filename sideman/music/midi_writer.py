"""From a piece to a format 1 Standard MIDI File (SMF 1.0).

mido takes ten times as long to write the same bytes, since it makes an object of each message.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter

from sideman.music.midi_codes import (
    BEND,
    CHANNEL_PRESSURE,
    CONTROL,
    END_OF_TRACK,
    KEY_SIGNATURE,
    MARKER,
    META,
    NOTE_OFF,
    NOTE_ON,
    PROGRAM,
    TEMPO,
    TIME_SIGNATURE,
    TRACK_NAME,
)
from sideman.music.notes import PITCH_BEND, PRESSURE, Track
from sideman.music.piece import Piece

# Fine enough for a groove's human timing. A multiple of the input's keeps its notes exact.
_LEAST_TICKS = 480
_LONGEST_BEAT_US = 0xFFFFFF
_USUAL_RELEASE, _CLOCKS_A_CLICK, _THIRTY_SECONDS_A_QUARTER = 64, 24, 8

# A tick, a status byte and the data bytes.
Event = tuple[int, int, bytes]


def midi_bytes(piece: Piece) -> bytes:
    """A conductor track with tempo, metre, key and markers, then a named track for each part."""
    ticks = piece.ticks_per_beat * -(-_LEAST_TICKS // piece.ticks_per_beat)
    return _file([_conductor(piece, ticks), *(_part(part, ticks) for part in piece.tracks)], ticks)


def recording_bytes(grid: Piece, name: str, messages: Iterable[tuple[float, bytes]]) -> bytes:
    """The conductor track of `grid`, then one track of channel messages as they were played,
    each with its place in quarter notes."""
    ticks = grid.ticks_per_beat
    played = [_meta(0, TRACK_NAME, name.encode())]
    played += ((round(at * ticks), message[0], message[1:]) for at, message in messages)
    return _file([_conductor(grid, ticks), played], ticks)


def _file(parts: list[list[Event]], ticks: int) -> bytes:
    return struct.pack(">4sIHHH", b"MThd", 6, 1, len(parts), ticks) + b"".join(map(_chunk, parts))


def _chunk(events: list[Event]) -> bytes:
    body, before, running = bytearray(), 0, 0
    for tick, status, payload in sorted(events, key=itemgetter(0)):
        body += _variable_length(tick - before)
        if status != running or status == META:
            body.append(status)
        body += payload
        before, running = tick, status
    body += bytes((0, META, END_OF_TRACK, 0))
    return struct.pack(">4sI", b"MTrk", len(body)) + body


def _conductor(piece: Piece, ticks: int) -> list[Event]:
    metas = []
    for at, (numerator, denominator) in piece.meters.changes:
        fields = numerator, denominator.bit_length() - 1, _CLOCKS_A_CLICK, _THIRTY_SECONDS_A_QUARTER
        metas.append((at, TIME_SIGNATURE, bytes(fields)))
    for at, bpm in piece.tempo.changes:
        metas.append((at, TEMPO, min(max(1, round(60e6 / bpm)), _LONGEST_BEAT_US).to_bytes(3)))
    metas += [(at, MARKER, text.encode(errors="replace")) for at, text in piece.markers]
    if piece.key:
        metas.append((0, KEY_SIGNATURE, struct.pack("bB", piece.key.sharps, piece.key.minor)))
    return [_meta(round(at * ticks), kind, payload) for at, kind, payload in metas]


def _part(track: Track, ticks: int) -> list[Event]:
    channel = track.channel
    head = [_meta(0, TRACK_NAME, track.name.encode(errors="replace"))]
    if track.program is not None:
        head.append((0, PROGRAM | channel, bytes([track.program])))
    controls = [_control(round(at * ticks), channel, *move) for at, *move in track.controls]
    ons, offs = [], []
    for start, end, pitch, velocity in track.notes:
        on = max(0, round(start * ticks))
        off = max(on + 1, round(end * ticks))
        ons.append((on, NOTE_ON | channel, bytes((pitch, velocity))))
        offs.append((off, NOTE_OFF | channel, bytes((pitch, _USUAL_RELEASE))))
    # At one tick a note ends before the next begins, or a repeated pitch would be cut off.
    return head + offs + controls + ons


def _control(tick: int, channel: int, number: int, value: int) -> Event:
    if number == PITCH_BEND:
        return tick, BEND | channel, bytes((value & 0x7F, value >> 7))
    if number == PRESSURE:
        return tick, CHANNEL_PRESSURE | channel, bytes([value])
    return tick, CONTROL | channel, bytes((number, value))


def _meta(tick: int, kind: int, payload: bytes) -> Event:
    return tick, META, bytes([kind]) + _variable_length(len(payload)) + payload


@lru_cache(maxsize=1024)
def _variable_length(value: int) -> bytes:
    """Seven bits a byte, with the top bit set in all but the last."""
    shifts = range(7, value.bit_length(), 7)
    return bytes([*(value >> shift & 0x7F | 0x80 for shift in reversed(shifts)), value & 0x7F])
