"""Porch Light, a tune written for this project: verse, chorus, verse, chorus."""

from sideman.music.keys import pitch_class
from sideman.music.notes import Note, Track
from sideman.music.piece import Piece
from sideman.music.sections import Marker
from sideman.music.tempo import TempoMap
from sideman.songs.song import Song

TITLE = "Porch Light"
_BPM = 100
_FLUTE = 73

# A note and its length in eighths; `-` is a rest.
_VERSE = """
    -:1 D4:1 G4:1 A4:1 B4:2 A4:1 G4:1     A4:3 F#4:1 D4:2 -:2
    -:1 E4:1 G4:1 A4:1 B4:2 A4:1 B4:1     G4:1 E4:5 -:2
    -:1 D4:1 G4:1 A4:1 B4:2 D5:1 B4:1     A4:3 B4:1 A4:1 F#4:3
    G4:2 E4:1 G4:1 C5:2 B4:1 G4:1         A4:4 -:1 A4:1 B4:1 D5:1
"""
_CHORUS = """
    E5:3 D5:1 E5:2 G5:2                   F#5:2 E5:1 D5:3 A4:1 C5:1
    D5:3 B4:1 D5:2 G5:1 F#5:1             E5:4 -:1 G4:1 B4:1 D5:1
    E5:3 D5:1 E5:2 G5:2                   F#5:2 E5:1 D5:1 E5:1 B4:3
    C5:2 E5:1 C5:1 A4:2 B4:1 A4:1         G4:7 -:1
"""
_FORM = (
    ("Verse 1", _VERSE, 80),
    ("Chorus 1", _CHORUS, 92),
    ("Verse 2", _VERSE, 84),
    ("Chorus 2", _CHORUS, 98),
)


def example_song() -> Song:
    from sideman.songs.drafting import Brief, draft

    return draft(example_piece(), TITLE, Brief()).song


def example_piece() -> Piece:
    """The bare melody, with a marker at each section."""
    notes, markers, at = [], [], 0.0
    for heading, tune, velocity in _FORM:
        markers.append(Marker(at, heading))
        for name, eighths in (word.split(":") for word in tune.split()):
            end = at + int(eighths) / 2
            if name != "-":
                pitch = 12 * (int(name[-1]) + 1) + pitch_class(name[:-1])
                stress = 6 * (at % 2 == 0) + 2 * min(int(eighths), 3) - 6
                notes.append(Note(at, end - 0.05, pitch, velocity + stress))
            at = end
    melody = Track("Melody", tuple(notes), program=_FLUTE)
    return Piece((melody,), TempoMap.constant(_BPM), markers=tuple(markers))
