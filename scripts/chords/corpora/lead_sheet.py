"""A song as the corpora give it."""

from collections.abc import Iterable
from dataclasses import dataclass

from sideman.errors import SidemanError
from sideman.music.chords import Chord, ChordSpan, parse_label
from sideman.music.keys import Key, find_key
from sideman.music.melody import Melody
from sideman.music.notes import Note


@dataclass(frozen=True)
class LeadSheet:
    """`group` is what a split keeps together: the artist where it is known, else the song."""

    corpus: str
    name: str
    group: str
    melody: Melody
    chords: tuple[ChordSpan, ...]
    keys: tuple[tuple[float, Key], ...]


def chord_or_none(label: str) -> Chord | None:
    """A few of the corpora's labels are cut short or misspelt; they count as no chord."""
    try:
        return parse_label(label)
    except SidemanError:
        return None


def key_of(notes: Iterable[Note], chords: Iterable[ChordSpan]) -> tuple[tuple[float, Key], ...]:
    """For corpora that name no key."""
    tones = [Note(a, b, pitch) for a, b, chord in chords if chord for pitch in chord.pitch_classes]
    return ((0.0, find_key([*notes, *tones])),)
