"""From a piece to a format 1 MIDI file."""

import io

import mido

from sideman.music.notes import Track
from sideman.music.piece import Piece

# Fine enough for a groove's human timing. A multiple of the input's keeps its notes exact.
_LEAST_TICKS = 480
_SLOWEST_TEMPO = 0xFFFFFF

Timed = tuple[int, mido.Message | mido.MetaMessage]


def midi_bytes(piece: Piece) -> bytes:
    """A conductor track with tempo, metre, key and markers, then a named track for each part."""
    ticks = piece.ticks_per_beat * -(-_LEAST_TICKS // piece.ticks_per_beat)
    parts = [_conductor(piece, ticks), *(_part(track, ticks) for track in piece.tracks)]
    file = mido.MidiFile(ticks_per_beat=ticks, charset="utf-8", tracks=list(map(_track, parts)))
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _track(events: list[Timed]) -> mido.MidiTrack:
    track, before = mido.MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, before = tick - before, tick
        track.append(message)
    return track


def _conductor(piece: Piece, ticks: int) -> list[Timed]:
    meta = mido.MetaMessage
    events = [
        *((at, meta("time_signature", **meter._asdict())) for at, meter in piece.meters.changes),
        *(
            (at, meta("set_tempo", tempo=min(mido.bpm2tempo(bpm), _SLOWEST_TEMPO)))
            for at, bpm in piece.tempo.changes
        ),
        *((at, meta("marker", text=text)) for at, text in piece.markers),
    ]
    if key := piece.key:
        tonic = key.spell(key.tonic).replace("♭", "b").replace("♯", "#")
        events.append((0, meta("key_signature", key=tonic + "m" * key.minor)))
    return [(round(at * ticks), message) for at, message in events]


def _part(track: Track, ticks: int) -> list[Timed]:
    def message(kind: str, **fields: int) -> mido.Message:
        return mido.Message(kind, skip_checks=True, channel=track.channel, **fields)

    head: list[Timed] = [(0, mido.MetaMessage("track_name", name=track.name))]
    if track.program is not None:
        head.append((0, message("program_change", program=track.program)))
    controls = [
        (round(start * ticks), message("control_change", control=number, value=value))
        for start, number, value in track.controls
    ]
    ons, offs = [], []
    for start, end, pitch, velocity in track.notes:
        on = max(0, round(start * ticks))
        ons.append((on, message("note_on", note=pitch, velocity=velocity)))
        offs.append((max(on + 1, round(end * ticks)), message("note_off", note=pitch)))
    # At one tick a note ends before the next begins, or a repeated pitch would be cut off.
    return head + offs + controls + ons
