"""MusicXML's chord symbols: a root, a kind, and degrees added, altered or taken away."""

from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sideman.errors import SidemanError
from sideman.music.chords import Chord
from sideman.music.keys import pitch_class
from sideman.music.symbols import parse_symbol

# The standard's kinds, as the symbols that they stand for.
_KINDS = {
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "dominant": "7"},
    **{"major-seventh": "maj7", "minor-seventh": "m7", "diminished-seventh": "dim7"},
    **{"augmented-seventh": "7#5", "half-diminished": "m7b5", "major-minor": "m(maj7)"},
    **{"major-sixth": "6", "minor-sixth": "m6", "suspended-second": "sus2"},
    **{"suspended-fourth": "sus4", "power": "5", "pedal": "5(no5)"},
    **{"dominant-ninth": "9", "major-ninth": "maj9", "minor-ninth": "m9"},
    **{"dominant-11th": "11", "major-11th": "maj11", "minor-11th": "m11"},
    **{"dominant-13th": "13", "major-13th": "maj13", "minor-13th": "m13"},
}
# Read but never written: the standard's kinds for analysis, then those of MuseScore 1 and music21.
_RARE_KINDS = {
    **{"Neapolitan": "", "Italian": "7(no5)", "French": "7b5", "German": "7", "Tristan": "m7b5"},
    **{"augmented-ninth": "9#5", "minor-major": "m(maj7)", "dominant-seventh": "7"},
    **{"half-diminished-seventh": "m7b5", "minor-major-seventh": "m(maj7)"},
    **{"suspended-fourth-seventh": "7sus4", "seventh-flat-five": "7b5"},
    **{"augmented-major-seventh": "maj7#5", "augmented-dominant-ninth": "9#5"},
}
# The standard counts an added degree from a dominant chord, so a plain 7 is the minor seventh.
_STEPS = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 8: 12, 9: 14, 10: 16, 11: 17, 12: 19, 13: 21}
_FORMS = {3: {3, 4}, 5: {6, 7, 8}, 7: {10, 11}}


class Degree(NamedTuple):
    """`action` is `add`, `alter` or `subtract`."""

    action: str
    number: int
    alter: int = 0


def read_harmony(harmony: Element) -> Chord | None:
    """None is N.C."""
    kind = (harmony.findtext("kind") or "").strip()
    shown = "".join(element.get("text", "") for element in harmony.iterfind("kind"))
    if kind == "none":
        return None
    root = _pitch_class(harmony, "root")
    degrees = [
        Degree(
            (degree.findtext("degree-type") or "add").strip(),
            int(degree.findtext("degree-value") or 0),
            round(float(degree.findtext("degree-alter") or 0)),
        )
        for degree in harmony.iterfind("degree")
    ]
    if kind in ("other", ""):
        # What is known of such a chord is in its degrees, or else in its printed text.
        name = "5(no5)" if kind and degrees else shown
    else:
        name = (_KINDS | _RARE_KINDS).get(kind, kind)
    try:
        steps = _changed(_steps(name), degrees)
    except (SidemanError, KeyError) as error:
        written = f"{harmony.findtext('root/root-step')}{shown or ' ' + kind}"
        raise SidemanError(f"can't read the chord {written!r}") from error
    if harmony.find("bass") is not None:
        return Chord(root, steps, (_pitch_class(harmony, "bass") - root) % 12)
    inversion = int(harmony.findtext("inversion") or 0)
    return Chord(root, steps, sorted(steps)[inversion % len(steps)] % 12 if inversion else 0)


@cache
def kind_of(intervals: frozenset[int]) -> tuple[str, tuple[Degree, ...]]:
    """The kind and the fewest degrees that read back as these intervals."""
    options = [(kind, _degrees(_steps(name), intervals)) for kind, name in _KINDS.items()]
    return min(
        (
            (kind, degrees)
            for kind, degrees in options
            if _changed(_steps(_KINDS[kind]), degrees) == intervals
        ),
        key=lambda option: sum(map(_awkwardness, option[1])),
    )


def _awkwardness(degree: Degree) -> int:
    # Programs disagree on whether an added seventh is major or minor.
    return 9 if degree[:2] == ("add", 7) else 3 if degree.action == "subtract" else 2


def _pitch_class(harmony: Element, name: str) -> int:
    step = (harmony.findtext(f"{name}/{name}-step") or "").strip()
    if step not in set("ABCDEFG"):
        raise SidemanError(f"a chord symbol has {step!r} as its {name}")
    return (pitch_class(step) + round(float(harmony.findtext(f"{name}/{name}-alter") or 0))) % 12


def _steps(suffix: str) -> frozenset[int]:
    chord = parse_symbol(f"C{suffix}")
    if chord is None or chord.root or chord.inversion:
        raise SidemanError(f"{suffix!r} is not a kind of chord")
    return chord.intervals


def _changed(steps: frozenset[int], degrees: list[Degree] | tuple[Degree, ...]) -> frozenset[int]:
    for action, number, alter in degrees:
        plain = _STEPS[number]
        own = steps & _FORMS.get(number, {plain})
        if action != "add":
            steps -= own
        if action == "alter" and number in (3, 7) and own:
            steps |= {min(own) + alter}
        # Some programs write the minor seventh as 7 lowered, as its name suggests.
        elif action != "subtract":
            step = 10 if (number, alter) == (7, -1) else plain + alter
            steps |= {step if 0 <= step <= 22 else step % 12}
    return steps or frozenset({0})


def _degrees(base: frozenset[int], wanted: frozenset[int]) -> tuple[Degree, ...]:
    added = [_spelt(step) for step in sorted(wanted - base)]
    dropped = {_spelt(step)[0] for step in base - wanted}
    altered = {number for number, _ in added if number in dropped and number not in (3, 7)}
    degrees = [Degree("subtract", number) for number in sorted(dropped - altered)]
    for number, alter in added:
        degrees.append(Degree("alter" if number in altered else "add", number, alter))
        altered.discard(number)
    return tuple(degrees)


def _spelt(step: int) -> tuple[int, int]:
    """The degree and its alteration."""
    numbers = {semitones: number for number, semitones in _STEPS.items()}
    alter = 0 if step in numbers else 1 if step in (8, 11, 15, 18, 22) else -1
    return numbers[step - alter], alter
