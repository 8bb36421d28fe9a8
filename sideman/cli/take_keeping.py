"""The subcommands of `sideman takes` that need only the sidecars."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sideman.takes.library import Library, Problem
from sideman.takes.progress import passages
from sideman.takes.take import Take
from sideman.text import clock, printable

ORDERS: dict[str, Callable[[Take], Any]] = {
    "date": lambda take: 0,
    "mark": lambda take: take.overall or 0,
    "length": lambda take: take.length_s,
    "name": lambda take: take.name.casefold(),
}
# The last takes before the daemon stopped are worth a moment's wait; a backlog is not.
_MOST_REVIEWED_AT_ONCE = 5
_HEADING = "take    played            length  notes  style      overall rhythm expr.  grade  name"


def search(library: Library, args: Namespace) -> None:
    takes, problems = listing = library.listing()
    if 0 < sum(not take.reviewed for take in takes) <= _MOST_REVIEWED_AT_ONCE:
        from sideman.takes.practice import reviewed

        takes, problems = reviewed(library, listing)
    query = " ".join(args.words)
    found = [take for take in takes if take.starred >= args.starred and take.matches(query)]
    groups = [passage for passage in passages(takes).values() if len(passage.takes) > 1]
    best = {take.id for passage in groups if (take := passage.best)}
    show_takes(library, sorted(found, key=ORDERS[args.sort]), args, best)
    if not found and not args.json:
        print("No take matches." if takes else "No takes yet. Run `sideman serve` and play.")
    warn(problems)


def name(library: Library, args: Namespace) -> None:
    _change(library, args, name=args.name.strip())


def star(library: Library, args: Namespace) -> None:
    _change(library, args, starred=True)


def unstar(library: Library, args: Namespace) -> None:
    _change(library, args, starred=False)


def _change(library: Library, args: Namespace, **fields: object) -> None:
    show_takes(
        library, [library.change(take, **fields) for take in library.find(*args.takes)], args
    )


def delete(library: Library, args: Namespace) -> None:
    takes = list(dict.fromkeys(library.find(*args.takes)))
    for take in takes:
        library.delete(take)
    show_takes(library.trash, takes, args)
    if not args.json:
        ids = " ".join(take.short_id for take in takes)
        print(printable(f"Moved to the trash. To undo: sideman takes restore {ids}"))


def restore(library: Library, args: Namespace) -> None:
    takes = list(dict.fromkeys(library.find_deleted(*args.takes)))
    for take in takes:
        library.restore(take)
    show_takes(library, takes, args)


def trash(library: Library, args: Namespace) -> None:
    if args.empty:
        count = library.empty_trash()
        print(json.dumps({"deleted": count}) if args.json else f"Deleted {count} for good.")
        return
    takes, problems = library.trash.listing()
    show_takes(library.trash, takes, args)
    if not takes and not args.json:
        print("The trash is empty.")
    warn(problems)


def warn(problems: Iterable[Problem]) -> None:
    for path, cause in problems:
        print(printable(f"sideman: {path}: {cause}"), file=sys.stderr)


def take_fields(library: Library, take: Take) -> dict[str, Any]:
    fields = take._asdict()
    del fields["sketch"], fields["doubts"]
    for mark in ("overall", "rhythm", "expressiveness"):
        fields[mark] = fields[mark] and round(fields[mark], 2)
    return fields | {"style": take.tag, "path": library.midi_name(take)}


def show_takes(
    library: Library, takes: Sequence[Take], args: Namespace, best: Iterable[str] = ()
) -> None:
    """`best` has the ids of takes that are the best of their passage."""
    best = set(best)
    if args.json:
        lines = [json.dumps(take_fields(library, take)) for take in takes]
    else:
        lines = [_HEADING, *(_row(take, take.id in best) for take in takes)]
    if takes:
        print("\n".join(lines))


def _row(take: Take, is_best: bool) -> str:
    marks = (take.overall, take.rhythm, take.expressiveness)
    overall, rhythm, expressiveness = ("-" if mark is None else f"{mark:.1f}" for mark in marks)
    notes = ("★" * take.starred, take.name, "(best)" * is_best, "(recovered)" * take.recovered)
    row = (
        f"{take.short_id:<6}  {take.played_at[:10]} {take.played_at[11:16]}  "
        f"{clock(take.length_s):>6} {take.notes:>6}  {take.tag or '-':<10} "
        f"{overall:>7} {rhythm:>6} {expressiveness:>5}  {take.grade or '-':<5}  "
        f"{' '.join(filter(None, notes))}"
    ).rstrip()
    return printable(row)
