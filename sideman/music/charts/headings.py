"""Section headings, in the many ways they are typed: `[Verse 1]`, `CHORUS:`, `Intro G C x2`."""

import re
from typing import NamedTuple

from sideman.music.charts.settings import take_settings
from sideman.music.charts.signs import COUNT, METER, is_music, read_signs, times
from sideman.music.sections import section_name

_ASIDES = re.compile(rf"\([^()]*\)|(?<!\w)(?:{COUNT})(?!\w)|{METER}")
_QUALIFIERS = re.compile(
    r"\b(?:[0-9]+(?:st|nd|rd|th|[a-d])?|i{1,3}|iv|one|two|three|four|first|second|third|fourth"
    r"|last|final|double|half|repeat|again|guitar|piano|bass|drum|sax|organ|synth)\b"
    r"|(?<=[^\W0-9])[0-9]+\b|(?<=\w) [a-d]$"
)
_ONE_NAME = re.compile(r"(?:(?:pre|post|middle|build|instrumental)\W+)?[\w/&+-]+|middle")
_OTHER_NAMES = ("tag", "turnaround", "vamp", "link", "head")
_PART = re.compile(r"(?:(?:part|section) )?([a-h][0-9']?)(?:[ -](?:part|section))?")
_DECORATION = " \t*_#=~-–—.:"
_LONGEST = 60


class Heading(NamedTuple):
    """`again` asks for an earlier section to be played here: `Repeat chorus`."""

    name: str
    label: str
    times: int = 1
    again: bool = False


def name_for(label: str) -> str:
    """The name of the section that `label` heads: `verse` for `Verse 2`, `part a` for `A`."""
    words = " ".join(re.sub(r"[^\w' -]", " ", _ASIDES.sub(" ", label)).casefold().split())
    if part := _PART.fullmatch(words):
        return f"part {part[1]}"
    return section_name(words) or words


def heading_for(label: str) -> Heading:
    counts = re.findall(rf"(?<!\w){COUNT}(?!\w)", label)
    played = next((times(count) for count in counts if count.casefold() != "repeat"), 1)
    plain = " ".join(_ASIDES.sub(" ", label).casefold().split()).strip(_DECORATION)
    return Heading(name_for(label), plain, played, label.casefold().startswith("repeat "))


def is_section(label: str) -> bool:
    """Whether these words are a section's name and no more, unlike `Over the bridge`."""
    plain = _ASIDES.sub(" ", label).casefold().strip(_DECORATION)
    if len(plain) > 3 and _PART.fullmatch(plain):
        return True
    core = " ".join(_QUALIFIERS.sub(" ", plain).split()).strip(_DECORATION)
    return (
        bool(_ONE_NAME.fullmatch(core))
        and (core in _OTHER_NAMES or bool(section_name(core) or section_name(plain)))
        and [sign.kind for sign in read_signs(plain)] != ["ending"]
    )


def split_heading(line: str, *, sung: bool, lettered: bool) -> tuple[str, str] | None:
    """The label of the heading that opens `line`, and the rest of the line.

    `sung`: the line lies right under chords, where `She said:` is a lyric.
    `lettered`: in this chart `[A]` is a rehearsal letter and not a chord.
    """
    line = re.sub(r"\*\*+|__+|==+|~~+", " ", line).lstrip(_DECORATION)
    if boxed := re.match(rf"([\[(<])([^\[\]<>|]{{1,{_LONGEST}}}?)(?:[\]>]|\)(?![^\[]*\])):?", line):
        label, rest = boxed[2].strip(), line[boxed.end() :]
        if is_section(label) and not _is_chords(label):
            return label, rest
        if boxed[1] == "[" and (not rest.strip() or _is_chords(rest) or section_name(label)):
            letter = lettered and _PART.fullmatch(label.casefold())
            return (label, rest) if letter or _is_words(label) else None
    if labelled := re.match(rf"([^:|\[\]]{{1,{_LONGEST}}}):", line):
        label, rest = labelled[1].strip(), line[labelled.end() :]
        if is_section(label):
            return label, rest
        if _PART.fullmatch(label.casefold()) or (_is_words(label) and len(label.split()) <= 3):
            stands_alone = not rest.strip() and not sung
            if stands_alone or (_is_chords(rest) and not rest.startswith("|")):
                return label, rest
    ends = [word.end() for word in re.finditer(r"[^\s|]+", line[:_LONGEST].partition("|")[0])]
    for end in reversed(ends[:6]):
        label, rest = line[:end], line[end:]
        if rest.strip() and re.search(r" [A-G]$", label):
            continue
        if sung and label.islower() and name_for(label) not in ("verse", "chorus"):
            continue
        if is_section(label) and not _has_chords(label) and _is_signs(rest):
            return label, rest
    return None


def _is_chords(text: str) -> bool:
    return is_music(read_signs(text), text)


def _is_words(label: str) -> bool:
    """A name of the writer's own: neither chords, good or misspelt, nor a ChordPro annotation."""
    name = name_for(label).capitalize()
    if not name or label.startswith("*") or take_settings(name)[0]:
        return False
    return not _is_chords(label) and not _is_chords(name)


def _has_chords(label: str) -> bool:
    """`Verse A` names a section, but `Intro (G C)` has its chords in it."""
    return any(sign.kind == "group" for sign in read_signs(label))


def _is_signs(rest: str) -> bool:
    signs = read_signs(re.sub(r"[\[\]]", " ", rest))
    return is_music(signs, rest) or all(sign.kind in ("direction", "dash") for sign in signs)
