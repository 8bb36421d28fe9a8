"""From a MIDI file's events to a piece: tracks, tempo, metre and markers."""

from array import array
from collections.abc import Callable
from itertools import compress, pairwise, product

from sideman.music.meter import Meter, MeterMap
from sideman.music.midi_codes import CUE, MARKER, TEMPO, TIME_SIGNATURE, TRACK_NAME
from sideman.music.midi_events import TrackEvents, read_events
from sideman.music.notes import DRUM_CHANNEL, PITCH_BEND, PRESSURE, Note, PackedControls, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.music.tempo import DEFAULT_BPM, TempoMap

# Registered parameter 6 is the MPE Configuration Message.
_MPE_CONFIGURATION = (100, 6)
_PEDALS = range(64, 68)

BeatsAt = Callable[[int], float]


def parse_midi(content: bytes) -> Piece:
    division, chunks = read_events(content)
    metas = sorted((meta for chunk in chunks for meta in chunk.metas), key=lambda meta: meta[0])
    tempi = [
        (tick, 60e6 / microseconds)
        for tick, kind, payload in metas
        if kind == TEMPO and (microseconds := int.from_bytes(payload[:3]))
    ]
    beats_at = _metrical(division) if division > 0 else _timecode(division, tempi)
    return Piece(
        tracks=tuple(track for chunk in chunks for track in _tracks(chunk, beats_at)),
        tempo=TempoMap.from_events((beats_at(tick), bpm) for tick, bpm in tempi),
        meters=MeterMap.from_events(
            # abc2midi writes a time signature a tick late, which would shift every bar line.
            (round(16 * beats_at(tick)) / 16, Meter(payload[0], 2 ** payload[1]))
            for tick, kind, payload in metas
            if kind == TIME_SIGNATURE and len(payload) >= 2 and payload[0] and payload[1] <= 6
        ),
        markers=tuple(
            Marker(beats_at(tick), _text(payload))
            for tick, kind, payload in metas
            if kind in (MARKER, CUE)
        ),
        ticks_per_beat=division if division > 0 else Piece.ticks_per_beat,
    )


def _metrical(ticks_per_beat: int) -> BeatsAt:
    return lambda tick: tick / ticks_per_beat


def _timecode(division: int, tempi: list[tuple[int, float]]) -> BeatsAt:
    """SMPTE ticks count seconds, so the beats come from the tempo events."""
    frames = -(division >> 8)
    ticks_per_s = (30000 / 1001 if frames == 29 else frames) * (division & 0xFF)
    changes = [(0.0, DEFAULT_BPM)]
    for (before, _), (tick, bpm) in pairwise([(0, DEFAULT_BPM), *tempi]):
        start, last_bpm = changes[-1]
        changes.append((start + (tick - before) / ticks_per_s * last_bpm / 60, bpm))
    tempo = TempoMap.from_events(changes)
    return lambda tick: round(tempo.beats_at(tick / ticks_per_s), 9)


def _text(payload: bytes) -> str:
    return payload.decode("utf-8-sig", errors="replace").strip(" \0\t\r\n")


def _tracks(chunk: TrackEvents, beats_at: BeatsAt) -> list[Track]:
    """A track for each instrument in the chunk."""
    name = next((_text(payload) for _, kind, payload in chunk.metas if kind == TRACK_NAME), "")
    groups = [[channel] for channel in sorted(chunk.notes)]
    pitched = sorted(set(chunk.notes) - {DRUM_CHANNEL})
    if _rotates_channels(chunk, pitched):
        # An MPE zone runs straight through channel 10; a drum part has a rhythm of its own.
        counts = [len(chunk.notes[channel]) for channel in pitched]
        zone = DRUM_CHANNEL - 1 in pitched and len(chunk.notes[DRUM_CHANNEL]) <= max(counts)
        groups = [sorted(chunk.notes)] if zone else [pitched, [DRUM_CHANNEL]]
    tracks = []
    for group in groups:
        notes = sorted(note for channel in group for note in chunk.notes[channel])
        # A pedal may be sent on a channel with no notes, such as MPE's master channel.
        spare = [channel for channel in range(16) if not chunk.notes.get(channel)]
        if notes:
            tracks.append(
                Track(
                    name=name,
                    notes=tuple(Note(beats_at(a), beats_at(b), p, v) for a, b, p, v in notes),
                    channel=group[0],
                    program=chunk.programs.get(group[0]),
                    controls=_controls(chunk, group, spare if group is groups[0] else [], beats_at),
                )
            )
    return tracks


def _controls(
    chunk: TrackEvents, channels: list[int], spare: list[int], beats_at: BeatsAt
) -> PackedControls:
    """The moves on `channels`, and the pedals on `spare` ones. Where notes rotate over channels,
    a bend or pressure belongs to one note, which a track can't say."""
    numbers = range(PRESSURE + 1 if len(channels) == 1 else PITCH_BEND)
    wanted = {*product(channels, numbers), *product(spare, _PEDALS)}
    moves = zip(chunk.control_channels, chunk.control_numbers, strict=True)
    kept = bytes(map(wanted.__contains__, moves))
    return PackedControls(
        array("d", map(beats_at, compress(chunk.control_ticks, kept))),
        bytes(compress(chunk.control_numbers, kept)),
        array("H", compress(chunk.control_values, kept)),
    )


def _rotates_channels(chunk: TrackEvents, channels: list[int]) -> bool:
    """Whether one player's notes are dealt out over the channels, as MPE controllers do."""
    if len(channels) < 2 or len({chunk.programs.get(channel) for channel in channels}) > 1:
        return False
    if _MPE_CONFIGURATION in zip(chunk.control_numbers, chunk.control_values, strict=True):
        return True
    notes = sorted(
        (on, off, channel) for channel in channels for on, off, *_ in chunk.notes[channel]
    )
    handed_on = sum(a[2] != b[2] and 2 * b[0] >= a[0] + a[1] for a, b in pairwise(notes))
    return handed_on >= 0.8 * (len(notes) - 1)
