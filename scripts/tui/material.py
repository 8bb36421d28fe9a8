"""A song and a week of practice to show in the studio. No model has a say in either."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sideman.music.chords import ChordSpan
from sideman.music.keys import Key
from sideman.music.midi_writer import midi_bytes
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Section
from sideman.music.tempo import TempoMap
from sideman.songs import edits
from sideman.songs.example import TITLE, example_piece
from sideman.songs.song import Song
from sideman.takes.library import Library
from sideman.takes.take import Take

REFERENCE = "porch-light.mid"
_CHART = "G | D/F# | Em7 | C | G | Bm7 | Cadd9 | Dsus4 D | C | D | G | Em | C | D Bm | Am7 D7 | G"
_FIRST_DAY = datetime(2027, 1, 4, 18, 30, tzinfo=UTC)


def song(turns: int = 2) -> Song:
    """The example's verse and chorus, 16 bars a turn, with chords as a songwriter typed them."""
    piece = example_piece()
    tune = [note for note in piece.tracks[0].notes if note.start < 64]
    notes = tuple(
        note._replace(start=note.start + 64 * turn, end=note.end + 64 * turn)
        for turn in range(turns)
        for note in tune
    )
    written = Song(
        TITLE,
        tuple(
            Section(32.0 * n, 32.0 * (n + 1), ("verse", "chorus")[n % 2]) for n in range(2 * turns)
        ),
        (0, 1) * turns,
        (ChordSpan(0.0, 64.0 * turns, None),),
        ((0.0, Key(7)),),
        replace(piece.tracks[0], notes=notes),
        piece.tempo,
    )
    for bar, chords in enumerate(_CHART.split("|")):
        written = edits.type_chords(written, 4.0 * bar, 4.0 * (bar + 1), chords)
    return written


def verse() -> Piece:
    piece = example_piece()
    notes = tuple(note for note in piece.tracks[0].notes if note.start < 32)
    return Piece((Track("Melody", notes),), piece.tempo)


def attempt(seed: int, unsteady_s: float, slips: bool = False) -> Piece:
    """The verse, played freely. `slips` are one wrong, missed, extra, short and long note."""
    chance, notes = random.Random(seed), []
    for start, end, pitch, _ in verse().tracks[0].notes:
        late_s = chance.uniform(-unsteady_s, unsteady_s)
        velocity = round(58 + 3 * (pitch - 62) + start / 2 + chance.uniform(-4, 4))
        notes.append(Note(0.62 * start + late_s + 1, 0.62 * end + late_s + 1, pitch, velocity))
    if slips:
        notes[4] = notes[4]._replace(pitch=notes[4].pitch + 3)
        notes[6] = notes[6]._replace(end=notes[6].start + 0.2)
        notes[7] = notes[7]._replace(end=notes[7].end + 0.7)
        notes.append(Note(notes[8].end + 0.15, notes[8].end + 0.4, 71, 50))
        del notes[11]
    return Piece((Track("Take", tuple(sorted(notes))),), TempoMap.constant(60))


def add_take(library: Library, number: int, piece: Piece, **fields: object) -> Take:
    when = _FIRST_DAY + timedelta(hours=19.3 * number)
    take = Take(
        f"{when:%Y%m%d-%H%M%S}-{number * 0x2F4A7B % 0xFFFFFF:06x}",
        when.isoformat(),
        len(piece.pitched_notes),
        piece.tempo.seconds_at(piece.end),
    )._replace(**fields)
    library.add(take, midi_bytes(piece))
    return take


def keep_reference(library: Library) -> None:
    library.reference_folder.mkdir(parents=True, exist_ok=True)
    (library.reference_folder / REFERENCE).write_bytes(midi_bytes(verse()))
