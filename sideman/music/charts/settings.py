"""The lines of a chart that are about the song: its title, key, tempo, metre and capo."""

import re

from sideman.music.charts.signs import METER

_IS = r"(?:\s*[:=-]\s*|\s+)"
_KEY = r"(?-i:[A-G][b#♭♯]?)(?:\s?(?:maj|min)(?:or)?|(?-i:m))?(?![\w#♭♯/])"
_NUMBER = r"[0-9]{1,4}(?:\.[0-9]+)?"
_SETTING = re.compile(
    rf"""\b(?:key(?:\ of|\ signature)?|tonality|tonart|tono|tom){_IS}(?P<key>{_KEY})
        |^(?:in\ (?P<key_2>{_KEY})|(?P<key_3>(?-i:[A-G][b#♭♯]?)\ (?:major|minor)))(?=\s*(?:$|,))
        |\b(?:tempo|bpm){_IS}?(?:~|c\.\ ?|[♩q]\ ?=\ ?)?(?P<tempo>{_NUMBER})(?!/)(?:\s?bpm)?
        |(?<![\w.])(?P<tempo_2>{_NUMBER})\s?bpm\b
        |(?:♩|\bq)\s?=\s?(?P<tempo_3>{_NUMBER})
        |(?:♩|\bq)\.\s?=\s?(?P<dotted>{_NUMBER})
        |\b(?:time(?:\ sig(?:nature)?)?|met(?:er|re)){_IS}(?P<time>[0-9]+\s?/\s?[0-9]+)
        |(?<!page\ )(?P<time_2>{METER})(?:\ time)?
        |\bcapo\b[^0-9|]{{0,14}}(?P<capo>[0-9]{{1,2}})(?:st|nd|rd|th)?(?:\ fret)?""",
    re.VERBOSE | re.IGNORECASE,
)
_TITLE = re.compile(r"(?i)(?:title|song)\s*:\s*(.*)")
_CREDIT = re.compile(
    r"(?i)\W*(?:artist|album|author|composer|(?:words|music|lyrics|written|tabbed|arranged) by"
    r"|(?:standard |drop \w )?tuning|tuned|chords used|strum(?:ming)?(?: pattern)?|difficulty"
    r"|original key|capo|no capo)\b"
    r"|(?:by|year|genre|style|feel|groove|notes?|key|tempo|copyright|ccli|form|order)\s*:"
)
# Guitar tablature, a rule across the page, a chord's fingering, and a strumming pattern.
_GUITAR = re.compile(
    r"(?:[A-Ga-g][b#]? ?[|:]+|[A-Ga-g](?=\S{8})|\|?:?)(?=[^\s-]{0,3}-\S{0,4}-)"
    r"[-0-9|:=+hpbrsxXvt/\\~^*().<> ]+"
    r"|[A-G]\S{0,12}[\s:=-]+[(\[]?(?:[xX0-9][ -]?){6}[)\]]?(?:\s.*)?"
    r"|(?=.*U)[DUxX\s-]+"
)


def take_settings(line: str) -> tuple[list[tuple[str, str]], str]:
    """The (name, value) of each setting on the line, and the line without them."""
    found = []
    for match in _SETTING.finditer(line):
        name, value = next(item for item in match.groupdict().items() if item[1])
        name = name.partition("_")[0]
        found.append(("tempo", str(1.5 * float(value))) if name == "dotted" else (name, value))
    return found, _SETTING.sub(" ", line)


def title_of(line: str) -> str | None:
    match = _TITLE.fullmatch(line)
    return match[1] if match else None


def is_credit(line: str) -> bool:
    """A line such as `Tuning: E A D G B E`, whose letters are not chords to play."""
    return bool(_CREDIT.match(line))


def is_for_guitarists(line: str) -> bool:
    return bool(_GUITAR.fullmatch(line))
