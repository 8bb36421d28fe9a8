"""Keys: their names, how they spell notes, and finding one from the notes."""

import math
import re
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.music.notes import Note

_FIFTHS = "FCGDAEB"
NATURALS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}

# Shares of the scale's degrees in the Kostka-Payne excerpts (Temperley, Music and Probability).
_MAJOR_PROFILE = (0.748, 0.06, 0.488, 0.082, 0.67, 0.46, 0.096, 0.715, 0.104, 0.366, 0.057, 0.4)
_MINOR_PROFILE = (0.712, 0.084, 0.474, 0.618, 0.049, 0.46, 0.105, 0.747, 0.404, 0.067, 0.133, 0.33)
_LOG_PROFILES = [
    [math.log(share / sum(profile)) for share in profile]
    for profile in (_MAJOR_PROFILE, _MINOR_PROFILE)
]


def pitch_class(name: str) -> int:
    """Of a letter with any accidentals: `Bb`, `F♯`."""
    return (NATURALS[name[0].upper()] + alteration(name)) % 12


def alteration(name: str) -> int:
    """The semitones by which a letter's accidentals raise it."""
    return sum(sign in "#♯" for sign in name[1:]) - sum(sign in "b♭" for sign in name[1:])


def in_ascii(name: str) -> str:
    """`Bb7#9` for `B♭7♯9`."""
    return name.replace("♭", "b").replace("♯", "#")


class Key(NamedTuple):
    tonic: int
    minor: bool = False

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Reads `G`, `Em`, `Bb major`, `f# minor` and `A:min`."""
        match = re.fullmatch(
            r"([A-Ga-g][#♯b♭]?)[\s:]*(?:(m|-|(?i:min(?:or)?))|M|(?i:maj(?:or)?))?", text.strip()
        )
        if not match:
            raise SidemanError(f"{text!r} is not a key; write one like G, Bb or F#m")
        return cls(pitch_class(match[1]), bool(match[2]))

    def __str__(self) -> str:
        return f"{self.spell(self.tonic)} {'minor' if self.minor else 'major'}"

    @property
    def relative_major(self) -> int:
        return (self.tonic + 3 * self.minor) % 12

    @property
    def sharps(self) -> int:
        """The key signature; flats count as negative."""
        sharps = (7 * self.relative_major + 5) % 12 - 5
        return -6 if sharps == 6 and self.minor else sharps

    def spell(self, pitch: int) -> str:
        """The name nearest to this key on the line of fifths, with no double accidental."""
        flattest = self.sharps - (2 if self.minor else 4)
        fifths = flattest + (7 * pitch - flattest) % 12
        in_scale = -1 <= fifths - self.sharps <= 5
        if not in_scale and not -6 <= fifths <= 10:
            fifths += 12 if fifths < 0 else -12
        raised, letter = divmod(fifths + 1, 7)
        return _FIFTHS[letter] + "♯" * raised + "♭" * -raised

    def note_name(self, pitch: int) -> str:
        """Middle C is C4. C♭ and B♯ belong to the octave of their letter."""
        name = self.spell(pitch)
        return f"{name}{(pitch - alteration(name)) // 12 - 1}"

    def transposed(self, semitones: int) -> "Key":
        return Key((self.tonic + semitones) % 12, self.minor)


def find_key(notes: Sequence[Note]) -> Key:
    """The key whose profile best fits the notes, with extra weight on the one they end on."""
    if not notes:
        return Key(0)
    # Counting from the last note makes ties fall the same way in every transposition.
    home = -max((note.start, -note.pitch) for note in notes)[1]
    weights = [0.0] * 12
    for start, end, pitch, _ in notes:
        weights[(pitch - home) % 12] += min(end - start, 2) + 0.25
    fits = [
        sum(map(mul, weights[step:] + weights[:step], profile)) + 0.03 * sum(weights) * (not step)
        for profile in _LOG_PROFILES
        for step in range(12)
    ]
    minor, step = divmod(fits.index(max(fits)), 12)
    return Key((home + step) % 12, bool(minor))
