"""One line of a chart as a row of signs, and telling a line of chords from a line of words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sideman.errors import SidemanError
from sideman.music.chords import Chord
from sideman.music.symbols import parse_symbol

METER = r"(?<![\w/.])[1-9][0-9]?/(?:16|32|[1248])(?![\w/])"
COUNT = (
    r"(?i:(?:(?:repeat|play|rpt\.?) ?)?"
    r"(?:[x×*] ?[0-9]{1,6}|[0-9]{1,6} ?(?:[x×](?:'?s)?|times)|twice)|repeat)"
)
_END = r"(?=[\s|:,;.()\[\]]|$)"
_QUALITY = r"(?:major|minor|maj|min|dim|aug|sus|add)(?:[0-9]|\b)"
_ALTERATION = r"(?:[b#♭♯+-][0-9]|(?:maj|M|add ?|no ?|omit ?)[0-9]|(?:sus[24]?|alt|[679]|1[13])\))"
_DIRECTIONS = (
    r"let (?:it )?ring(?: out)?|(?:and |to )?fade(?: ?out)?|hold|stop|riff(?: ?[0-9])?|fill|pause"
    r"|rit|rall|a tempo|slowly|softly|muted?|palm mute|(?:single |one )?strum|once|end|etc|then"
)
# The first pattern that matches names the kind of sign.
_SIGN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "bar": r":\|+[\]:]?|\[?\|+(?:[\]:]|\.$)?",
            "meter": METER,
            "count": COUNT + _END,
            "length": rf"(?i:[0-9]{{1,4}} (?:bars?|measures?)){_END}",
            "ending": r"(?<=\|)[1-4](?=\s)|\[[1-4](?=\s)"
            r"|[\[(]?[1-4](?:[.,] ?[1-4]){0,3}(?:\.[)\]]?|[)\]])"
            r"|[\[(]?(?i:(?:1st|2nd|3rd|first|second) (?:ending|time)|ending [1-4])[)\]]?:?",
            "jump": rf"(?:D\. ?[CS]\.?|D[CS](?= al)|(?i:da capo|dal segno))"
            rf"(?i: al (?:fine|coda))?{_END}",
            "segno": rf"𝄋|(?i:segno){_END}",
            "exit": rf"(?i:fine|(?:to|al) coda(?: ?𝄌)?){_END}|𝄌",
            "same": r"%%?|\./\.",
            "unknown": r"\?+",
            "beat": r"[/\\.·]",
            "dash": r"[-–—_]>?|[>→,;]",
            "aside": r"\([^()|]{0,200}\)",
            "direction": rf"(?i:{_DIRECTIONS}){_END}\.?|[()*~↓↑𝄐]",
            "word": rf"(?:[A-G][b#♭♯]? (?={_QUALITY}))?"
            rf"(?:(?<=[A-Gm0-9b#♭♯]) (?=\({_ALTERATION})|"
            r"\((?![x×][0-9]|[0-9]+[x×]|[A-G][^a])[^()|]{0,160}\)|:(?!\|)|[^\s|:,;()→>])+"
            r"(?:\([^\s|]*(?<!\))(?=[\s|]|$))?",
        }.items()
    )
)
_GLYPHS = str.maketrans({"𝄆": "|:", "𝄇": ":|", "‖": "||", "𝄎": "%"} | dict.fromkeys("│｜¦𝄀", "|"))
_TRAILER = re.compile(r"(.+?)(/*|\.*)[*!~↓↑]*([x×][0-9]+)?")
_MISSPELT = re.compile(
    r"""[A-H](?![A-Z]+/[A-Z]{2})(?=.*[0-9#♭♯°øΔ/+\ufffd]|:\w)[A-HMabdghijlmnorstu\W0-9øΔ]+
       |[A-Za-z][b#♭♯]?(?:m|(?:m|maj|min|dim|aug|sus|add)?(?:[5679]|1[13])|sus[24]?|maj|dim)
       |[A-G][b#♭♯]?(?:mj|mm|maj|sus|dim|aug)\w*|[A-G][b#♭♯]?\w{0,4}[0-9]|H""",
    re.VERBOSE,
)
# Chords that are also words, in English or in Portuguese.
_WORDLIKE = {"A", "Am", "AM", "E", "Em", "A minor", "A major", "Go", "Do", "Ah", "Eh"}
# These parse, since `o` is diminished and `h` half-diminished, but are far likelier sung.
_SUNG = {"Go", "Do", "Ah", "Eh"}
_LONGEST_WORD = 200


class Sign(NamedTuple):
    """`kind` is a group of the pattern above, or `chord`, `misspelt` or `group`."""

    kind: str
    text: str
    chord: Chord | None = None


def read_signs(line: str) -> list[Sign]:
    line = re.sub(r"\[:|:\]", lambda sign: "|:" if sign[0] == "[:" else ":|", line)
    # A count just inside a repeat sign is that repeat's.
    line = re.sub(r"(\(?[x×][0-9]{1,6}\)?) ?(:\|+)", r"\2 \1 ", line.translate(_GLYPHS))
    signs = list(_signs(line))
    return _capitalised(signs) or signs


def times(count: str) -> int:
    """How often `x3`, `twice` or `repeat` asks for something to be played in all."""
    number = re.search("[0-9]+", count)
    return int(number[0]) if number else 2


def is_music(signs: Sequence[Sign], line: str) -> bool:
    """Whether the line is meant as chords. If so, every word on it has to be one."""
    words = [sign.text for sign in signs if sign.kind == "word"]
    named = [sign for sign in signs if sign.kind in ("chord", "misspelt", "word")]
    chords = [sign.text for sign in named if sign.kind == "chord"]
    clear = [text for text in chords if text not in _WORDLIKE]
    musical = len(named) - len(words)
    if any(sign.kind == "bar" for sign in signs):
        cells = sum(sign.kind == "bar" for sign in signs)
        sung = len(words) > max(cells, 2 * musical) and sum(map(len, words)) > 2.5 * len(words)
        return bool(clear) or not sung
    if not words:
        if chords and len(chords) == musical and _SUNG.issuperset(chords):
            return False
        return bool(named) or any(sign.kind not in ("beat", "dash", "direction") for sign in signs)
    if not chords:
        return musical > len(words) + 1
    spaced = bool(re.search(r"\S(?:\s\s|\t)", line.strip()))
    if not clear:
        spoken = any(word.islower() or word == "I" for word in words) or _SUNG.intersection(chords)
        return not spoken and (musical > len(words) or (spaced and musical == len(words)))
    if named[0].kind == "chord" and named[0].text in clear:
        return musical >= min(2, len(words)) or len(named[0].text) > 2 or spaced
    return musical >= len(words) and (musical > 1 or spaced)


def _signs(line: str) -> Iterator[Sign]:
    for match in _SIGN.finditer(line):
        kind, text = match.lastgroup or "word", match[0]
        if kind == "word":
            yield from _word(text)
        elif kind == "aside":
            yield from _aside(text)
        else:
            yield Sign(kind, text)


def _aside(text: str) -> list[Sign]:
    """Brackets hold chords that are played like any other, or a remark to the player."""
    inside = list(_signs(text[1:-1]))
    if not is_music(inside, text):
        return [Sign("direction", text), *(sign for sign in inside if sign.kind == "count")]
    return [Sign("group", "(")] * (sum(sign.kind == "chord" for sign in inside) > 1) + inside


def _word(text: str) -> list[Sign]:
    parts = re.split(r"(?<![-–—])[-–—]+(?=[A-G])|(?<=//)(?=[A-G])", text)
    if text[0] in "ABCDEFGNn" and (found := _chords([text]) or _chords(parts)):
        return found
    joined = len(parts) > 1 and any(_chords([part]) for part in set(parts) - _WORDLIKE)
    misspelt = joined or (len(text) <= _LONGEST_WORD and _MISSPELT.fullmatch(text))
    return [Sign("misspelt" if misspelt else "word", text)]


def _chords(texts: Sequence[str]) -> list[Sign]:
    """Each text as a chord with any beats and count that are stuck to it; nothing if one isn't."""
    signs = []
    for text in texts:
        match = _TRAILER.fullmatch(text) if len(text) <= _LONGEST_WORD else None
        if not match:
            return []
        try:
            chord = parse_symbol(match[1])
        except SidemanError:
            return []
        # One dot is a full stop, as in N.C.
        beats = "" if match[2] == "." else match[2]
        signs += [Sign("chord", match[1], chord), *(Sign("beat", beat) for beat in beats)]
        signs += [Sign("count", match[3])] if match[3] else []
    return signs


def _capitalised(signs: list[Sign]) -> list[Sign]:
    """A line typed wholly without capitals. Beside capitals, `a` might mean A minor."""
    words = [sign.text for sign in signs if sign.kind in ("word", "misspelt")]
    barred = any(sign.kind == "bar" for sign in signs)
    if any(sign.kind == "chord" and sign.chord for sign in signs):
        return []
    if not barred and (len(words) < 2 or _WORDLIKE.issuperset(map(str.capitalize, words))):
        return []
    capitalised = []
    for sign in signs:
        if sign.kind not in ("word", "misspelt"):
            capitalised.append(sign)
        elif found := _chords([sign.text[0].upper() + sign.text[1:]]):
            capitalised += found
        else:
            return []
    return capitalised
