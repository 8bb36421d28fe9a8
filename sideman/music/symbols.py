"""Chord symbols as people write them: `B♭m7`, `G7sus4`, `C6/9/E`, `N.C.`."""

import re
import unicodedata
from functools import cache, lru_cache

from sideman.errors import SidemanError
from sideman.music.chords import Chord, root_name
from sideman.music.keys import Key, pitch_class

NO_CHORD = "N.C."

# What we print, simplest first. Any other chord is one of these with notes added or left out.
_SUFFIXES = (
    *("", "m", "7", "maj7", "m7", "sus4", "sus2", "5", "dim", "aug", "6", "m6", "m7♭5", "dim7"),
    *("m(maj7)", "7sus4", "7sus2", "add9", "m(add9)", "6/9", "m6/9", "9", "maj9", "m9", "9sus4"),
    *("11", "m11", "maj11", "13", "maj13", "m13", "13sus4", "m(maj9)", "m9♭5", "maj7sus4"),
    *("maj7sus2", "6sus4", "6sus2", "(♭5)", "m(♯5)", "m7♯5", "dim(maj7)", "7♭5", "7♯5", "7♭9"),
    *("7♯9", "7♯11", "7♭13", "9♭5", "9♯5", "9♯11", "9♭13", "13♭9", "13♯9", "13♯11", "7sus4♭9"),
    *("maj7♭5", "maj7♯5", "maj7♯11", "maj9♯11", "maj13♯11", "7♭9♭13", "7♯9♭13", "7♭9♯11"),
    *("7♯9♯11", "7♯5♭9", "7♯5♯9", "7♭5♭9", "7♭5♯9", "7alt", "7(no3)", "maj7(no3)"),
)
# By semitones above the root. A plain 7 in a symbol is the minor seventh.
_DEGREES = (
    *("1", "♭2", "2", "♭3", "3", "4", "♭5", "5", "♯5", "6", "7", "maj7"),
    *("8", "♭9", "9", "♯9", "10", "11", "♯11", "12", "♭13", "13", "♯13"),
)
_NATURAL = {int(name): step for step, name in enumerate(_DEGREES) if name.isdigit()}
_LETTERS = "CDEFGAB"
# How many letters above the root each bass note is spelt: the third of D is F♯, never G♭.
_LETTERS_UP = (0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6)

_PLAIN = str.maketrans("♭♯∆△▵δ˚Ø∅⌀–—−⁄", "b#ΔΔΔΔ°øøø---/", " ")
_NOTE = r"(?:bb?|##?)?"
_SYMBOL = re.compile(rf"([A-G]{_NOTE})(.{{0,160}}?)(?:/([A-Ga-g]{_NOTE}))?")
_MAJOR = r"(?:(?i:maj(?:or)?\.?)|[mM]a(?!dd|lt|ug)|MA(?!DD)|M|j|Δ|\^)"
_HEAD = re.compile(
    rf"""(?:(?P<minor>(?i:min(?:or)?\.?|mi)|(?!{_MAJOR})m|-)
          |(?P<dim>(?i:dim\.?)|°|o(?!mit))|(?P<half>ø|h(?=7|9|$))|(?P<aug>(?i:aug)|\+(?!5)))?
        (?:(?P<open>[(/](?={_MAJOR}))?(?P<major>{_MAJOR}))?
        (?P<number>6/?9|13|11|[245679])?
        (?P<major_after>(?<=[79])M(?![a-z]))?""",
    re.VERBOSE,
)
_CHANGE = re.compile(
    rf"""[(),]|/(?=[^/])
        |(?i:sus)(?P<sus>24|42|2|4|7|9|13|)
        |(?P<verb>(?i:add|no|omit))?(?P<sign>[b#+-]|{_MAJOR})?(?P<degree>1[0-3]|[1-9])
            (?P<sign_after>(?<=[59])[+-](?![0-9]))?(?:st|rd|th)?
        |(?P<word>(?i:alt\.?|aug)|\+)""",
    re.VERBOSE,
)


def parse_symbol(text: str) -> Chord | None:
    """The chord that `text` names, or None for N.C. Anything doubtful is refused."""
    plain = unicodedata.normalize("NFKC", text.strip().replace("˚", "°")).translate(_PLAIN)
    if re.fullmatch(r"(?i:n[./]?c\.?)", plain):
        return None
    match = _SYMBOL.fullmatch(plain)
    if not match or (intervals := _intervals(match[2])) is None:
        raise SidemanError(f"can't read the chord {text!r}")
    root = pitch_class(match[1])
    return Chord(root, intervals, (pitch_class(match[3]) - root) % 12 if match[3] else 0)


def symbol(chord: Chord | None, key: Key | None = None) -> str:
    """The symbol for `chord`, spelt for `key`. It reads back as the same chord."""
    if chord is None:
        return NO_CHORD
    key = key or Key(0)
    root = root_name(chord, key)
    bass = f"/{_spell_bass(chord, root, key)}" if chord.inversion else ""
    return root + suffix(chord.intervals) + bass


@lru_cache(maxsize=1024)
def suffix(intervals: frozenset[int]) -> str:
    """What follows the root in a symbol: `m7`, `7(add13)`, `maj7(no3)`."""
    named = _named()
    # Leaving a note out reads worse than adding one, and only a natural degree can be left out.
    base = min(
        (steps for steps in named if steps - intervals <= {0, 3, 4, 7, 14, 17}),
        key=lambda steps: 3 * len(steps - intervals) + 2 * len(intervals - steps),
    )
    changes = [f"no{_DEGREES[step].lstrip('♭')}" for step in sorted(base - intervals)]
    changes += [f"add{_DEGREES[step]}" for step in sorted(intervals - base)]
    if not changes:
        return named[base]
    if named[base].endswith(")"):
        return f"{named[base][:-1]},{','.join(changes)})"
    return f"{named[base]}({','.join(changes)})"


@cache
def _named() -> dict[frozenset[int], str]:
    return {_intervals(name.translate(_PLAIN)) or frozenset(): name for name in _SUFFIXES}


def _spell_bass(chord: Chord, root: str, key: Key) -> str:
    if chord.inversion in chord.intervals:
        up = (
            4 if chord.inversion == 8 and 7 not in chord.intervals else _LETTERS_UP[chord.inversion]
        )
        letter = _LETTERS[(_LETTERS.index(root[0]) + up) % 7]
        for name in (letter, letter + "♯", letter + "♭"):
            if pitch_class(name) == chord.bass:
                return name
    return key.spell(chord.bass)


@lru_cache(maxsize=1024)
def _intervals(text: str) -> frozenset[int] | None:
    """The notes that a suffix asks for, or None unless all of it makes sense."""
    head = _HEAD.match(text)
    assert head, "every part of the pattern is optional"
    steps, at = _head_steps(head), head.end()
    if steps is None or text.count("(") != text.count(")") or "()" in text:
        return None
    while at < len(text):
        change = _CHANGE.match(text, at)
        if not change or not _apply(change, steps, text[at - 1 : at]):
            return None
        at = change.end()
    return None if text.endswith(",") else frozenset(steps)


def _head_steps(head: re.Match[str]) -> set[int] | None:
    """The triad, and the sixth or the stack of thirds that the first number calls for."""
    flat_fifth = head["dim"] or head["half"]
    steps = {
        0,
        3 if head["minor"] or flat_fifth else 4,
        6 if flat_fifth else 8 if head["aug"] else 7,
    }
    major = head["major"] or head["major_after"]
    number = head["number"] or ("7" if head["half"] or major in ("Δ", "^") else "")
    if number in ("7", "9", "11", "13"):
        seventh = 11 if major else 9 if head["dim"] else 10
        return steps | {seventh} | {_NATURAL[degree] for degree in range(9, int(number) + 1, 2)}
    if major and steps != {0, 4, 7}:
        return None
    if number == "5":
        return {0, 7} if head[0] == "5" else steps if head["aug"] or head["dim"] else None
    if number == "4" and head[0] == "4":
        return {0, 5, 7}
    return steps | {"": set(), "2": {14}, "4": {17}, "6": {9}}.get(number, {9, 14})


def _apply(change: re.Match[str], steps: set[int], before: str) -> bool:
    """Alter `steps` by one suspension, addition, omission or alteration, if it makes sense."""
    if (sus := change["sus"]) is not None:
        steps -= {3, 4} if "2" in sus else {3, 4, 17}
        stacked = {"7": {10}, "9": {10, 14}, "13": {10, 14, 21}}.get(sus, set())
        steps |= {"2": {2}, "24": {2, 5}, "42": {2, 5}}.get(sus, {5}) | stacked
    elif word := change["word"]:
        steps -= {7}
        steps |= {8, 10, 13, 15} if word.lower().startswith("alt") else {8}
    elif change["degree"]:
        return _apply_degree(change, steps, before)
    return True


def _apply_degree(change: re.Match[str], steps: set[int], before: str) -> bool:
    degree, verb = int(change["degree"]), (change["verb"] or "").lower()
    sign, natural = change["sign"] or change["sign_after"], _NATURAL[degree]
    shift = {None: 0, "b": -1, "-": -1, "#": 1, "+": 1}.get(sign)
    if degree == 7:
        # `Cm+7` is m(maj7) to some players and m7♯5 to others.
        if sign in ("+", "-"):
            return False
        shift = int(sign not in (None, "b"))
    if shift is None or natural + shift < 0:
        return False
    if verb in ("no", "omit"):
        steps -= {3: {3, 4}, 5: {6, 7, 8}, 7: {10, 11}}.get(degree, {natural + shift})
        return not sign
    if not verb:
        # A bare number is an addition only where it is set apart: C7(13) or C7/9, never C77.
        if degree in (1, 3, 8, 10, 12) or not (sign or (before and before in "(,/")):
            return False
        if not sign and degree == 5:
            return False
        if sign:
            steps.discard(natural)
        elif degree == 4 and 4 in steps:
            steps.discard(4)
    steps.add(natural + shift)
    return True
