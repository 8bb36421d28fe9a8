"""Naming the chord that the left hand plays: in any inversion, struck together or rolled."""

import math
from collections.abc import Collection

from sideman.music.chords import QUALITIES, Chord

# The keys of a block chord land within this time of one another.
_TOGETHER_S = 0.012
# A rolled chord leaves up to this long between keys, and a legato change overlaps by as much.
_ROLL_S = 0.15
# Fingers leave a chord within this time of one another.
_LIFTING_S = 0.03
# Commonest first, which settles a tie: C E G A over E is A minor seventh, not C sixth.
_NAMES = (
    *("maj", "min", "7", "min7", "maj7", "sus4", "dim", "hdim7", "dim7", "aug", "maj6", "min6"),
    *("sus2", "minmaj7", "9", "min9", "maj9", "13", "min11"),
)
_ADDED = ((0, 5, 7, 10), (0, 4, 7, 14), (0, 3, 7, 14), (0, 4, 7, 10, 13), (0, 4, 7, 10, 15))
_SHAPES = (*(QUALITIES[name] for name in _NAMES), *map(frozenset, _ADDED))
# One or two keys, by the interval above the lower: semitones up to the root, and the quality.
_SHORTHAND = {
    0: (0, "maj"),
    3: (0, "min"),
    4: (0, "maj"),
    5: (5, "5"),
    7: (0, "5"),
    8: (8, "maj"),
    9: (9, "min"),
    10: (0, "7"),
    11: (0, "maj7"),
}


def _spellings() -> dict[frozenset[int], list[tuple[int, frozenset[int]]]]:
    """Sets of pitch classes, each with the roots and shapes that it can mean."""
    whole = [(shape, shape) for shape in _SHAPES]
    # Pianists leave out the fifth of a seventh chord, and more of a thirteenth.
    shells = [(shape - {7}, shape) for shape in _SHAPES if shape & {10, 11} and 7 in shape]
    shells += [(QUALITIES["13"] - spare, QUALITIES["13"]) for spare in ({7, 17}, {7, 14, 17})]
    table: dict[frozenset[int], list[tuple[int, frozenset[int]]]] = {}
    for played, shape in whole + shells:
        for root in range(12):
            classes = frozenset((root + step) % 12 for step in played)
            table.setdefault(classes, []).append((root, shape))
    return table


_SPELLINGS = _spellings()


def recognise(pitches: Collection[int]) -> Chord | None:
    """The lowest key is the bass, and is taken for the root where the notes allow it."""
    if not pitches:
        return None
    bass, classes = min(pitches) % 12, frozenset(pitch % 12 for pitch in pitches)
    if len(classes) <= 2:
        interval = max((pitch - bass) % 12 for pitch in classes)
        if interval not in _SHORTHAND:
            return None
        step, name = _SHORTHAND[interval]
        meanings = [((bass + step) % 12, QUALITIES[name])]
    else:
        meanings = _SPELLINGS.get(classes) or _SPELLINGS.get(classes - {bass}, [])
    if not meanings:
        return None
    root, shape = min(meanings, key=lambda meaning: meaning[0] != bass)
    return Chord(root, shape, (bass - root) % 12)


class LeftHand:
    """A whole chord is named at once. One or two keys wait, since a roll may be under way.

    Keys that are still down from the last chord count only once they have outlasted an overlap.
    """

    def __init__(self) -> None:
        self.keys: set[int] = set()
        self.due_s = math.inf
        self._gesture: set[int] = set()
        self._struck_s = -math.inf

    def press(self, pitch: int, now: float) -> None:
        if now - self._struck_s > _ROLL_S:
            self._gesture.clear()
        self.keys.add(pitch)
        self._gesture.add(pitch)
        self._struck_s = now
        self.due_s = now + (_TOGETHER_S if self._is_whole else _ROLL_S)

    def lift(self, pitch: int, now: float) -> None:
        self.keys.discard(pitch)
        if self.due_s < math.inf and self._gesture < self.keys and pitch not in self._gesture:
            # The keys that stay are the new chord's, so there is no roll to wait for.
            self.due_s = min(self.due_s, now + _LIFTING_S)

    def decide(self) -> Chord | None:
        """Call at `due_s`. None means that the keys spell no chord, so the last one stands."""
        overlap_ends_s, lingering = self._struck_s + _ROLL_S, self.keys - self._gesture
        early = self._is_whole and self.due_s < overlap_ends_s
        self.due_s = overlap_ends_s if early and lingering else math.inf
        if early:
            return recognise(self._gesture)
        return recognise(self.keys | self._gesture) or recognise(self._gesture)

    @property
    def _is_whole(self) -> bool:
        return len({pitch % 12 for pitch in self._gesture}) >= 3
