"""Getting a take ready to be played back: where to start, and the band's chords."""

from contextlib import suppress
from dataclasses import replace

from sideman.errors import SidemanError
from sideman.music.chords import ChordSpan, parse_label
from sideman.music.notes import DRUM_CHANNEL, Note, Track
from sideman.music.piece import Piece
from sideman.takes.library import Library
from sideman.takes.practice import review_take
from sideman.takes.take import Take

LEAD_IN_S = 0.05


def start_s(library: Library, take: Take, bar: int | None = None) -> float:
    """Just before the first note, or before a bar: the reference's if the take has one, so that
    two takes can be heard at the same place, and else the take's own."""
    piece = library.piece(take)
    if bar is None:
        found = [piece.tempo.seconds_at(note.start) for note in piece.pitched_notes[:1]] or [0]
    elif take.reference:
        found = [item.onset_s for item in review_take(library, take).bars if item.number == bar]
    else:
        bars = piece.meters.bars(piece.end)[bar - 1 : bar] if bar else []
        found = [piece.tempo.seconds_at(item.start) for item in bars]
    if not found:
        raise SidemanError(f"the take has no bar {bar}")
    return max(0.0, found[0] - LEAD_IN_S)


def band_chords(piece: Piece) -> tuple[ChordSpan, ...]:
    """The chords that the band played during a take, which its file keeps as markers."""
    chords = {}
    for start, text in piece.markers:
        with suppress(SidemanError):
            chords[start] = parse_label(text)
    starts = sorted(start for start in chords if start < piece.end)
    ends = [*starts[1:], piece.end]
    return tuple(ChordSpan(a, b, chords[a]) for a, b in zip(starts, ends, strict=False))


def with_band(piece: Piece) -> Piece:
    """The take, with those chords held softly under it."""
    notes = [
        Note(start, end, pitch, 50)
        for start, end, chord in band_chords(piece)
        if chord
        for pitch in (
            36 + chord.bass,
            *sorted(52 + (tone - 4) % 12 for tone in chord.pitch_classes),
        )
    ]
    if not notes:
        raise SidemanError("the band played no chords during this take")
    taken = {DRUM_CHANNEL, *(track.channel for track in piece.tracks)}
    channel = max(set(range(16)) - taken, default=0)
    return replace(piece, tracks=(*piece.tracks, Track("Chords", tuple(notes), channel)))
