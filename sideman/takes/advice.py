"""A review in words that a player can use."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from sideman.models.rating import FEWEST_FRAMES, SHORTEST_S, Marks
from sideman.music.keys import find_key
from sideman.takes.bars import BarReview
from sideman.takes.comparison import Comparison
from sideman.takes.pulse import paces
from sideman.takes.review import Review
from sideman.text import clock

_PACE_NOTICED = 1.1
_UNEVEN_S = 0.07
_MOST_PLACES = 3
# Marks that differ by less than this are the same to a listener.
_MARK_NOTICED = 0.15
_UNMARKED = {
    "too short": f"Too short to mark: play at least {FEWEST_FRAMES} notes or chords, "
    f"over {SHORTEST_S:g} seconds or more.",
    "another piece": "This sounds like another piece than the reference, so it has no mark.",
}


def advise(review: Review) -> list[str]:
    """Sentences, the most useful first."""
    lines = [_UNMARKED[review.unmarked]] if review.unmarked else []
    if review.comparison and review.bars:
        lines += _what_was_played(review.comparison, review.bars)
        lines += _to_practise(review.comparison, review.bars)
        lines += _tempo_by_bar(review.bars)
    elif review.marks:
        lines += _tempo_by_time(review)
    if review.marks:
        lines += _touch(review, review.marks)
    return lines


def changes(before: Review, after: Review) -> list[str]:
    """What is better and worse in `after`, a later take of the same passage."""
    better: list[str] = []
    worse: list[str] = []
    if before.marks and after.marks:
        for name, old, new in zip(Marks._fields, before.marks, after.marks, strict=True):
            if abs(new - old) >= _MARK_NOTICED:
                (better if new > old else worse).append(f"{name} {old:.1f} → {new:.1f}")
    earlier = {bar.start: bar for bar in before.bars}
    shared = [(earlier[bar.start], bar) for bar in after.bars if bar.start in earlier]
    if not (shared or (before.marks and after.marks)):
        return ["They can't be compared: one is too short to mark, or is of another piece."]
    for name in ("wrong", "missed", "extra", "stops"):
        old, new = (sum(getattr(pair[side], name) for pair in shared) for side in (0, 1))
        if old != new:
            what = name if name == "stops" else f"{name} notes"
            (better if new < old else worse).append(f"{what} {old} → {new}")
    if mended := [new for old, new in shared if _slips(old) and not _slips(new)]:
        better.append(f"now clean: {_bar_list(mended)}")
    if broken := [new for old, new in shared if _slips(new) and not _slips(old)]:
        worse.append(f"new slips: {_bar_list(broken)}")
    lists = (("Better", better), ("Worse", worse))
    return [f"{title}: {'; '.join(items)}." for title, items in lists if items] or [
        "Much the same."
    ]


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def _slips(bar: BarReview) -> int:
    return bar.wrong + bar.missed + bar.extra + bar.stops


def _runs(bars: Iterable[BarReview]) -> list[list[BarReview]]:
    runs: list[list[BarReview]] = []
    for bar in bars:
        if runs and bar.number == runs[-1][-1].number + 1:
            runs[-1].append(bar)
        else:
            runs.append([bar])
    return runs


def _bar_list(bars: list[BarReview]) -> str:
    """`bar 3`, or `bars 3–5, 9`."""
    once = sorted({bar.number: bar for bar in bars}.values())
    runs = _runs(once)
    names = [f"{run[0].number}" + f"–{run[-1].number}" * (len(run) > 1) for run in runs[:6]]
    return f"bar{'s' * (len(once) > 1)} {', '.join(names)}" + " and more" * (len(runs) > 6)


def _what_was_played(comparison: Comparison, bars: list[BarReview]) -> list[str]:
    span = [bars[0].number, max(bar.number for bar in bars)]
    facts = [f"Bars {span[0]}–{span[1]}" if span[0] != span[1] else f"Bar {span[0]}"]
    if comparison.alone:
        facts.append(f"{comparison.alone} alone")
    if octaves := comparison.octaves:
        facts.append(f"{_count(abs(octaves), 'octave')} {'up' if octaves > 0 else 'down'}")
    if tempi := [bar.bpm for bar in bars if bar.bpm]:
        facts.append(f"at about {np.median(tempi):.0f} bpm")
    if comparison.timing.swing:
        facts.append("swung")
    faults = [
        f"{total} {name}"
        for name in ("wrong", "missed", "extra")
        if (total := sum(getattr(bar, name) for bar in bars))
    ]
    right = _count(sum(bar.correct for bar in bars), "right note")
    lines = [
        f"{', '.join(facts)}: {', '.join([right, *faults]) if faults else 'every note right'}."
    ]
    reference = comparison.reference
    for earlier, later in pairwise(comparison.alignment.passes):
        left, joined = reference.bar[[earlier.written[-1], later.written[0]]]
        if joined > left + 1 and len(lines) <= _MOST_PLACES:
            numbers = map(reference.bar_number, (left, joined))
            lines.append("You skipped from bar {} to bar {}.".format(*numbers))
    return lines


def _to_practise(comparison: Comparison, bars: list[BarReview]) -> list[str]:
    def uneven(bar: BarReview) -> bool:
        closing = bar.end >= comparison.reference.bars[-1].end
        return (bar.onset_error_s or 0) > _UNEVEN_S and not (bar.stops or closing)

    def trouble(bar: BarReview) -> float:
        slips = bar.wrong + 0.7 * bar.missed + 0.5 * bar.extra + 0.3 * (bar.short + bar.long)
        return slips + 1.5 * bar.stops + uneven(bar)

    troubled = _runs(bar for bar in bars if trouble(bar) >= 0.6)
    # Four bars are as much as anyone loops at once.
    places = [run[first : first + 4] for run in troubled for first in range(0, len(run), 4)]
    worst = sorted(places, key=lambda run: -sum(map(trouble, run)))[:_MOST_PLACES]
    if not worst:
        return []
    key = comparison.reference.piece.key or find_key(comparison.reference.piece.pitched_notes)
    wrong = [note for note in comparison.notes() if note.verdict == "wrong"]
    lines = []
    for run in sorted(worst):
        swaps = [
            f"{key.note_name(note.pitch)} for {key.note_name(note.reference_pitch or 0)}"
            for note in wrong
            if run[0].start <= (note.reference_start or 0) < run[-1].end
        ]
        reasons = [
            _count(total, thing) + detail
            for name, thing, detail in (
                ("wrong", "wrong note", f" ({', '.join(list(dict.fromkeys(swaps))[:3])})"),
                ("missed", "missed note", ""),
                ("extra", "extra note", ""),
                ("stops", "stop", ""),
                ("short", "note", " cut short"),
                ("long", "note", " held too long"),
            )
            if (total := sum(getattr(bar, name) for bar in run))
        ]
        if any(map(uneven, run)):
            reasons.append("uneven rhythm")
        lines.append(f"Practise {_bar_list(run)}: {', '.join(reasons).replace(' ()', '')}.")
    return lines


def _tempo_by_bar(bars: list[BarReview]) -> list[str]:
    lines = []
    # Slowing down at the end is music, and one bar alone is rubato.
    for verb, word, chosen in (
        ("rushed", "faster", [bar for bar in bars if (bar.pace or 1) > _PACE_NOTICED]),
        ("dragged", "slower", [bar for bar in bars[:-2] if (bar.pace or 1) < 1 / _PACE_NOTICED]),
    ):
        if lasting := [bar for run in _runs(chosen) if len(run) > 1 for bar in run]:
            by = abs(np.median([bar.pace or 1 for bar in lasting]) - 1)
            lines.append(f"You {verb} in {_bar_list(lasting)}: {by:.0%} {word} than elsewhere.")
    return lines


def _tempo_by_time(review: Review) -> list[str]:
    found, lines = paces(review.take), []
    for verb, word, sign in (("rushed", "faster", 1), ("dragged", "slower", -1)):
        chosen = [pace for pace in found if pace.ratio**sign > _PACE_NOTICED]
        if chosen:
            start_s, end_s, ratio = max(chosen, key=lambda pace: pace.ratio**sign)
            lines.append(
                f"You {verb} most from {clock(start_s)} to {clock(end_s)}: "
                f"{abs(ratio - 1):.0%} {word} than elsewhere."
            )
    return lines


def _touch(review: Review, marks: Marks) -> list[str]:
    take, lines = review.take, []
    if marks.rhythm < 3 and not review.comparison:
        lines.append("The pulse is unsteady: try it slower, with a click or the band.")
    upper = take.pitch > np.median(take.pitch)
    two_hands = np.ptp(take.pitch) > 24 and upper.any()
    if take.velocity.std() < 5:
        lines.append("Nearly every note is as loud as the next: shape the phrases.")
    elif two_hands and take.velocity[~upper].mean() > take.velocity[upper].mean():
        lines.append("The low notes are louder than the high ones: let the tune through.")
    return lines
