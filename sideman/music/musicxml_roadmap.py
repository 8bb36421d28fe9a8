"""The order in which written measures are played: repeats, endings, D.C., D.S. and codas.

music21's expander refuses a score with a repeat sign missing, as many real ones have, and it
doesn't read the jumps that `<sound>` elements state.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from sideman.errors import SidemanError
from sideman.music.meter import MAX_BARS

# Each sign's attribute in <sound>, and the words that stand for it.
_WORDS = {
    "dacapo": r"\bd\.\s*c\b|^dc\b|\bda\s*capo",
    "dalsegno": r"\bd\.\s*s\b|^ds\b|\bdal\s*segno",
    "fine": r"^\W*fine\W*$",
    "tocoda": r"^\W*(?:to|al)\s*coda\W*$",
    "coda": r"^\W*coda\W*$",
    "segno": r"^\W*segno\W*$",
}


@dataclass
class Signs:
    """What one measure says of the way through. `times` is 0 without a closing repeat sign, and
    `ending` holds the numbers of an ending that starts here."""

    opens_repeat: bool = False
    times: int = 0
    ending: frozenset[int] = frozenset()
    closes_ending: bool = False
    jumps: set[str] = field(default_factory=set)

    def read_barline(self, barline: Element) -> None:
        for repeat in barline.iterfind("repeat"):
            if repeat.get("direction") == "forward":
                self.opens_repeat = True
            else:
                self.times = max(1, int(repeat.get("times") or 2))
        for ending in barline.iterfind("ending"):
            if ending.get("type") == "start":
                numbers = re.findall(r"\d+", ending.get("number", "").strip() or ending.text or "")
                self.ending = frozenset(map(int, numbers))
            else:
                self.closes_ending = True
        self.jumps |= {sign for sign in ("segno", "coda") if barline.find(sign) is not None}

    def read_direction(self, direction: Element, at_start: bool) -> set[str]:
        """Takes a `<direction>` or a `<sound>`, and returns the signs that it holds."""
        found = {
            sign
            for sound in direction.iter("sound")
            for sign in _WORDS
            if sound.get(sign, "no") != "no"
        }
        words = "".join(words.text or "" for words in direction.iter("words")).lower()
        words = re.sub(r"al(?=fine|coda)", " al ", words)
        found = found or {sign for sign, spelling in _WORDS.items() if re.search(spelling, words)}
        found = found or {
            tag for tag in ("segno", "coda") if direction.find(f"*/{tag}") is not None
        }
        self.jumps |= found
        if "coda" in found and not at_start:
            self.jumps.add("late coda")
        return found


@dataclass(eq=False)
class _Repeat:
    """After D.C. or D.S. the last ending is taken, unless the `way_out` is in another."""

    start: int
    end: int
    times: int
    way_out: int = 0


def playing_order(measures: Sequence[Signs], pickup: bool = False) -> list[int]:
    """Indices of the measures as played. After D.C. or D.S., repeats wait until the coda."""
    repeats, endings = _repeats(measures, pickup)
    turns: dict[_Repeat, int] = {}
    taken: set[int] = set()
    order: list[int] = []
    index, jump = 0, None
    while index < len(measures):
        repeat, signs = repeats.get(index), measures[index]
        returning = jump is not None and index <= jump
        turn = 1
        if repeat:
            turn = (repeat.way_out or repeat.times) if returning else turns.get(repeat, 1)
        if index in endings and turn not in endings[index]:
            index += 1
            continue
        if len(order) == MAX_BARS:
            raise SidemanError(f"the music is over the limit of {MAX_BARS:,} bars")
        order.append(index)
        if returning and "fine" in signs.jumps:
            break
        if jump is not None and returning and _leaves_for_coda(measures, index, jump):
            index, jump = _coda(measures, jump), None
        elif repeat and signs.times and not returning and turn < repeat.times:
            turns = {outer: n for outer, n in turns.items() if outer.end > repeat.end}
            index, turns[repeat] = repeat.start, turn + 1
        elif index not in taken and (target := _jump_target(measures, index)) is not None:
            taken.add(index)
            index, jump = target, index
        else:
            index += 1
    return order


def _repeats(
    measures: Sequence[Signs], pickup: bool
) -> tuple[dict[int, _Repeat], dict[int, frozenset[int]]]:
    """The repeat of each measure that closes one or lies in an ending, and the endings' numbers."""
    endings = _endings(measures)
    repeats: dict[int, _Repeat] = {}
    opened: list[int] = []
    # Where a closing sign with no partner goes back to: the start, or the last strain's end.
    strain = 0
    for index, signs in enumerate(measures):
        carries_on = index in endings and index - 1 in endings and 1 not in signs.ending
        if signs.opens_repeat and not carries_on:
            opened.append(index)
        if carries_on:
            repeats[index] = repeats[index - 1]
        elif index in endings or signs.times:
            repeats[index] = _Repeat(opened.pop() if opened else strain, index, 1)
        if repeat := repeats.get(index):
            again = max(endings[index]) + bool(signs.times) if index in endings else signs.times
            repeat.end, repeat.times = index, max(repeat.times, again)
            if index in endings and signs.jumps & {"fine", "tocoda"}:
                repeat.way_out = min(endings[index])
            if repeat.start <= max(strain, pickup):
                strain = index + 1
        if signs.opens_repeat and carries_on:
            opened.append(index)
    return repeats, {i: numbers for i, numbers in endings.items() if repeats[i].times > 1}


def _endings(measures: Sequence[Signs]) -> dict[int, frozenset[int]]:
    """An ending runs up to the next of its set, however short its bracket is drawn."""
    sets: list[list[int]] = []
    for index, signs in enumerate(measures):
        if signs.ending:
            if not sets or 1 in signs.ending:
                sets.append([])
            sets[-1].append(index)
    endings = {}
    for starts, limit in zip(
        sets, [*(later[0] for later in sets[1:]), len(measures)], strict=False
    ):
        numbers = [measures[start].ending for start in starts]
        written = sorted(number for ending in numbers for number in ending)
        # Misnumbered endings, such as 2 and 2, are played in turn so that none is lost.
        if written != list(range(1, len(written) + 1)):
            numbers = [frozenset({turn + 1}) for turn in range(len(starts))]
        last = next((i for i in range(starts[-1], limit) if measures[i].closes_ending), starts[-1])
        for start, end, ending in zip(starts, [*starts[1:], last + 1], numbers, strict=True):
            endings.update(dict.fromkeys(range(start, end), ending))
    return endings


def _jump_target(measures: Sequence[Signs], index: int) -> int | None:
    if "dalsegno" in measures[index].jumps:
        return next((i for i in range(index, -1, -1) if "segno" in measures[i].jumps), None)
    return 0 if "dacapo" in measures[index].jumps else None


def _leaves_for_coda(measures: Sequence[Signs], index: int, jump: int) -> bool:
    """Before the D.C., a bare coda sign means "to coda", at the bar line nearest to it."""
    if measures[index].jumps & {"tocoda", "late coda"}:
        return True
    upcoming = measures[index + 1].jumps if index < jump else set()
    return "coda" in upcoming and not upcoming & {"tocoda", "late coda"}


def _coda(measures: Sequence[Signs], jump: int) -> int:
    later = range(jump + 1, len(measures))
    return next((index for index in later if "coda" in measures[index].jumps), jump + 1)
