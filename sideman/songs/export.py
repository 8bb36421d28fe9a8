"""A song as the band plays it, and as files: MIDI, a chart, a lead sheet, WAV or a song file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sideman.errors import SidemanError
from sideman.music.analysis import swings
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.songs import document
from sideman.songs.display import plain_chart
from sideman.songs.history import History
from sideman.songs.song import Song
from sideman.songs.spans import within

if TYPE_CHECKING:
    from sideman.presets.groove import Groove

FORMATS = {
    ".mid": "midi",
    ".midi": "midi",
    ".txt": "chart",
    ".musicxml": "lead sheet",
    ".xml": "lead sheet",
    ".wav": "wav",
    document.SUFFIX: "song",
}
_BANK_SELECT = (0, 32)


@dataclass(frozen=True)
class Rendering:
    """`programs`: General MIDI program changes in MIDI files. They retune a DAW's plug-ins."""

    programs: bool = False
    numerals: bool = False
    soundfont: Path | None = None


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise SidemanError(f"can't tell what to write to {path}; end it with {', '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def groove_of(song: Song) -> "Groove":
    from sideman.presets.grooves import choose_groove

    # A straight band flams against swung eighths. Ragtime's groove has a lilt of its own.
    swung = song.style != "ragtime" and song.meter.denominator == 4 and swings(song.melody.notes)
    return choose_groove(song.groove, song.meter, song.bpm, "jazz" if swung else song.style)


def perform(song: Song, bars: range | None = None) -> Piece:
    """The melody as it was played, and the band, on the song's grid.

    Given `bars`, the band plays only those.
    """
    from sideman.models.chords.voicing import voice
    from sideman.presets.arranger import arrange

    played = song.bars[bars.start : bars.stop] if bars else song.bars
    band = arrange(
        voice(within(song.chords, played[0].start, played[-1].end), song.melody.notes),
        played,
        song.sections,
        song.tempo,
        groove_of(song),
        intensity=song.intensity,
        drums=song.drums,
        seed=song.seed,
    )
    controls = tuple(move for move in song.played.controls if move.number not in _BANK_SELECT)
    melody = replace(song.played, name="Melody", notes=song.sounding, channel=0, controls=controls)
    starts = (section.start for section in song.sections)
    return Piece(
        tracks=(melody, *band) if melody.notes else band,
        tempo=song.tempo,
        meters=song.meters,
        markers=tuple(sorted([*map(Marker, starts, song.section_labels), *song.markers])),
        chords=song.chords,
        key=song.key_at(0),
        ticks_per_beat=song.ticks_per_beat,
    )


def export_bytes(history: History, kind: str, rendering: Rendering) -> bytes:
    """The content of a file of one of the `FORMATS`."""
    song = history.song
    if kind == "song":
        return document.document_bytes(history)
    if kind == "chart":
        return plain_chart(song, numerals=rendering.numerals).encode()
    if kind == "lead sheet":
        from sideman.music.musicxml_writer import lead_sheet

        return lead_sheet(song.melody, song.chords, song.sections, song.key, song.title)
    if kind == "wav":
        from sideman.audio.synth import wav_bytes

        return wav_bytes(perform(song), rendering.soundfont)
    return _midi(perform(song), rendering)


def part_bytes(song: Song, rendering: Rendering) -> dict[str, bytes]:
    """A MIDI file for each part by name, each with the tempo, metre and markers."""
    piece = perform(song)
    return {
        track.name.lower(): _midi(replace(piece, tracks=(track,)), rendering)
        for track in piece.tracks
    }


def _midi(piece: Piece, rendering: Rendering) -> bytes:
    from sideman.music.midi_writer import midi_bytes

    if not rendering.programs:
        piece = replace(piece, tracks=tuple(replace(t, program=None) for t in piece.tracks))
    return midi_bytes(piece)
