"""The chunks and events of a Standard MIDI File (SMF 1.0), in ticks.

mido and symusic both lose their place in files that programs really save: running status after
sysex, unknown meta events, sysex in packets. Mending those means walking every event, and that
walk is all there is to reading a file, so it is done here once.
"""

import struct
from array import array
from collections import defaultdict, deque
from dataclasses import dataclass, field

from sideman.errors import SidemanError
from sideman.music.midi_codes import (
    BEND,
    CHANNEL_PRESSURE,
    END_OF_TRACK,
    KEY_PRESSURE,
    NOTE_ON,
    PROGRAM,
)
from sideman.music.notes import PITCH_BEND, PRESSURE

MAX_NOTES = 1_000_000
_CUT_SHORT = "the MIDI file is cut short"
_DAMAGED = "the MIDI file is damaged: a track holds bytes that are no MIDI event"
# Data bytes of the system common messages; the other system messages have none.
_SYSTEM_LENGTHS = {0xF1: 1, 0xF2: 2, 0xF3: 1}


class NotMidiError(SidemanError):
    """A caller that takes other kinds of file than `read_piece` does can say which."""


@dataclass
class TrackEvents:
    """By channel: notes as [on, off, pitch, velocity], and the first program. Meta events are
    (tick, type, payload). Controls may run to millions, so each of their fields is an array."""

    notes: dict[int, list[list[int]]] = field(default_factory=lambda: defaultdict(list))
    control_ticks: array = field(default_factory=lambda: array("q"))
    control_channels: bytearray = field(default_factory=bytearray)
    control_numbers: bytearray = field(default_factory=bytearray)
    control_values: array = field(default_factory=lambda: array("H"))
    programs: dict[int, int] = field(default_factory=dict)
    metas: list[tuple[int, int, bytes]] = field(default_factory=list)
    end_tick: int = 0


def read_events(content: bytes) -> tuple[int, list[TrackEvents]]:
    """The header's division, as a signed number, and each track's events."""
    # RIFF (.rmi) and MacBinary wrappers put their own header first.
    at = content.find(b"MThd", 0, 1024)
    if at < 0:
        raise NotMidiError("this is not a MIDI or MusicXML file")
    if len(content) < at + 14:
        raise SidemanError(_CUT_SHORT)
    size, layout, promised, division = struct.unpack_from(">IHHh", content, at + 4)
    if size < 6 or not division or (division < 0 and not division & 0xFF):
        raise SidemanError("the MIDI file's header is damaged")
    at += 8 + size
    tracks: list[TrackEvents] = []
    room = MAX_NOTES
    while len(tracks) < promised or content[at : at + 4] == b"MTrk":
        kind, size = content[at : at + 4], int.from_bytes(content[at + 4 : at + 8])
        at += 8 + size
        if at > len(content):
            raise SidemanError(_CUT_SHORT)
        if kind == b"MTrk":
            # The tracks of format 2 follow one another.
            tick = tracks[-1].end_tick if layout == 2 and tracks else 0
            try:
                tracks.append(_read_track(content[at - size : at], tick, room))
            except IndexError:
                raise SidemanError(_CUT_SHORT) from None
            room -= sum(map(len, tracks[-1].notes.values()))
    return division, tracks


def _variable_length(chunk: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 4):
        value = value << 7 | chunk[index] & 0x7F
        if chunk[index] < 0x80:
            return value, index + 1
    raise SidemanError(_DAMAGED)


def _read_track(chunk: bytes, tick: int, room: int) -> TrackEvents:
    track = TrackEvents()
    held: dict[int, deque[list[int]]] = defaultdict(deque)
    at = running = 0
    size = len(chunk)
    while at < size:
        delta, at = (chunk[at], at + 1) if chunk[at] < 0x80 else _variable_length(chunk, at)
        tick += delta
        status = chunk[at]
        if status >= 0xF0:
            at = _read_system_event(chunk, at, tick, track)
            if status == 0xFF and track.metas[-1][1] == END_OF_TRACK:
                break
            continue
        if status >= 0x80:
            running, at = status, at + 1
        elif not running:
            raise SidemanError(_DAMAGED)
        kind, channel, first = running & 0xF0, running & 0x0F, chunk[at] & 0x7F
        if PROGRAM <= kind <= CHANNEL_PRESSURE:
            second, at = first, at + 1
        else:
            second, at = chunk[at + 1] if chunk[at + 1] < 0x80 else 127, at + 2
        if kind == NOTE_ON and second:
            room -= 1
            if room < 0:
                raise SidemanError(f"the file is over the limit of {MAX_NOTES:,} notes")
            note = [tick, tick, first, second]
            track.notes[channel].append(note)
            held[channel << 7 | first].append(note)
        elif kind <= NOTE_ON:
            if sounding := held[channel << 7 | first]:
                sounding.popleft()[1] = tick
        elif kind == PROGRAM:
            track.programs.setdefault(channel, first)
        elif kind != KEY_PRESSURE:
            if kind == BEND:
                first, second = PITCH_BEND, second << 7 | first
            track.control_ticks.append(tick)
            track.control_channels.append(channel)
            track.control_numbers.append(PRESSURE if kind == CHANNEL_PRESSURE else first)
            track.control_values.append(second)
    for sounding in held.values():
        for note in sounding:
            note[1] = tick
    track.end_tick = tick
    return track


def _read_system_event(chunk: bytes, at: int, tick: int, track: TrackEvents) -> int:
    """Keeps a meta event, passes over any other, and returns where the next event begins."""
    status = chunk[at]
    if status not in (0xF0, 0xF7, 0xFF):
        return at + 1 + _SYSTEM_LENGTHS.get(status, 0)
    size, body = _variable_length(chunk, at + 1 + (status == 0xFF))
    if body + size > len(chunk):
        raise SidemanError(_CUT_SHORT)
    if status == 0xFF:
        track.metas.append((tick, chunk[at + 1], chunk[body : body + size]))
    return body + size
