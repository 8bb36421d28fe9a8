"""The subcommands of `sideman takes` that open the music."""

import json
import os
from argparse import Namespace
from pathlib import Path

from sideman.cli.batch import answer_each
from sideman.cli.listening import progress_bar
from sideman.cli.score import marks_text, review_fields, show_review
from sideman.cli.take_keeping import show_takes, take_fields, warn
from sideman.errors import SidemanError
from sideman.suffixes import SCORE_SUFFIXES
from sideman.takes import exchange, practice, progress, replay
from sideman.takes.advice import changes
from sideman.takes.library import Library, Listing, Problem, named
from sideman.takes.take import Take
from sideman.text import printable

_SPARKS = "▁▂▃▄▅▆▇█"


def _reviewed(library: Library) -> list[Take]:
    """Every take, once those that were waiting have been reviewed."""
    takes, problems = practice.reviewed(library, library.listing())
    warn(problems)
    return takes


def _title(take: Take) -> str:
    return f"{take.short_id} {take.name}".strip()


def show(library: Library, args: Namespace) -> None:
    takes = _reviewed(library)
    take = named(args.takes or "last", takes)
    result = practice.review_take(library, take)
    before = progress.passage_of(take, takes).before(take)
    since = changes(practice.review_take(library, before), result) if before else []
    if args.json:
        fields = review_fields(result, guided=take.reference is not None)
        counted = take_fields(library, take)
        print(json.dumps(counted | {"review": fields, "since_last_time": since}))
        return
    show_review(_title(take), result, bars=args.bars)
    if before:
        print(printable(f"Since last time ({_title(before)}):"), *since, sep="\n  ")


def compare(library: Library, args: Namespace) -> None:
    everything = _reviewed(library)
    takes = [named(word, everything) for word in args.takes]
    if len(takes) == 1:
        others = [take for take in everything if take.id != takes[0].id]
        passage = progress.passages(others).get(takes[0].passage or "")
        if not passage:
            raise SidemanError("there is no other take of this passage; name a second take")
        takes.insert(0, passage.best or passage.takes[-1])
    if len(takes) != 2:
        raise SidemanError("name one take or two")
    reviews = practice.review_both(library, *takes)
    pairs = list(zip(takes, reviews, strict=True))
    marked = [(result.marks.overall, take.id, take) for take, result in pairs if result.marks]
    # Marks that print alike are a draw.
    better = max(marked)[2] if len({f"{mark:.1f}" for mark, *_ in marked}) == 2 else None
    lines = changes(*reviews)
    if args.json:
        guided = any(take.reference for take in takes)
        both = [{"id": take.id} | review_fields(result, guided=guided) for take, result in pairs]
        print(json.dumps({"takes": both, "better": better and better.id, "changes": lines}))
        return
    for take, result in pairs:
        print(printable(f"{_title(take)}: {marks_text(result.marks, result.grade)}"))
    print(printable(f"From {_title(takes[0])} to {_title(takes[1])}:"), *lines, sep="\n  ")
    if better:
        print(printable(f"The better take is {_title(better)}."))


def passages(library: Library, args: Namespace) -> None:
    takes = _reviewed(library)
    chosen = [named(args.takes, takes)] if args.takes else []
    found = [passage for passage in progress.passages(takes).values() if len(passage.takes) > 1]
    for passage in [progress.passage_of(take, takes) for take in chosen] or found:
        best, marks = passage.best, [take.overall for take in passage.takes]
        if args.json:
            fields = {"passage": passage.id, "name": passage.name, "best": best and best.id}
            ids, overall = [t.id for t in passage.takes], [m and round(m, 2) for m in marks]
            print(json.dumps(fields | {"takes": ids, "overall": overall}))
            continue
        line = f"{passage.name or passage.takes[0].short_id}: {len(passage.takes)} played"
        if best and (known := [mark for mark in marks if mark is not None]):
            plot = "".join(_SPARKS[round((mark - 1) * 7 / 4)] for mark in known[-30:])
            line += (
                f"  {known[0]:.1f} {plot} {known[-1]:.1f}  best: {_title(best)}, {best.overall:.1f}"
            )
        print(printable(line))
        if chosen:
            show_takes(library, passage.takes, args, [best.id] if best else [])
    if not (found or chosen or args.json):
        print("No passage has been played twice yet.")


def play(library: Library, args: Namespace) -> None:
    from sideman.audio import playback

    (take,) = library.find(args.takes or "last")
    piece = replay.with_band(library.piece(take)) if args.band else library.piece(take)
    start_s = replay.start_s(library, take, args.bar)
    show_takes(library, [take], args)
    playback.play(piece, start_s)


def tag(library: Library, args: Namespace) -> None:
    (take,) = library.find(*args.takes)
    style = None if args.style == "auto" else args.style
    show_takes(library, [practice.correct_style(library, take, style)], args)


def reference(library: Library, args: Namespace) -> None:
    takes = _reviewed(library)
    take, path = named(args.takes[0], takes), Path(args.reference)
    source: Path | Take | None = None
    if args.reference != "none":
        is_file = path.is_file() or path.suffix.lower() in SCORE_SUFFIXES
        source = path if is_file else named(args.reference, takes)
    waiting = practice.set_reference(library, take, source)
    passage, problems = practice.reviewed(library, Listing(waiting, []))
    warn(problems)
    show_takes(library, passage, args)


def harmonize(library: Library, args: Namespace) -> int:
    from sideman.cli import build_parser

    (take,) = library.find(*args.takes)
    title, meter = practice.title_and_meter(library, take)
    # The bars of a take that was heard in a recording mean nothing.
    ours = [*["--free"] * (take.doubts is not None), *["--json"] * args.json]
    words = ["harmonize", library.midi_name(take), *ours, *args.options]
    asked = build_parser(words[:1]).parse_args(words)
    asked.meter = asked.meter or meter
    return asked.run(asked, title, Path(f"{take.file_stem}.mid"))


def bring_in(library: Library, args: Namespace) -> int:
    before = _reviewed(library)
    imported: list[Take] = []

    def answer(path: Path) -> Take:
        with progress_bar(path, args) as report:
            take = exchange.import_take(library, path, args.source, report)
        result = take if take.reviewed else practice.file_review(library, take, before + imported)
        if isinstance(result, Problem):
            warn([result])
        imported.append(result if isinstance(result, Take) else take)
        return imported[-1]

    status = answer_each(args, answer, lambda take: take_fields(library, take), lambda *_: None)
    if not args.json:
        show_takes(library, imported, args)
    return status


def export(library: Library, args: Namespace) -> None:
    takes, output = library.find(*args.takes), Path(args.output)
    if args.output.endswith(("/", os.sep)):
        output.mkdir(parents=True, exist_ok=True)
    if len(takes) > 1 and not output.is_dir():
        raise SidemanError(f"several takes need a folder, and {output} is not one")
    for take in takes:
        path = exchange.export_take(library, take, output, overwrite=args.force)
        print(json.dumps({"id": take.id, "path": str(path)}) if args.json else printable(str(path)))


def repair(library: Library, args: Namespace) -> int:
    results = [*exchange.repair(library), *practice.review_pending(library)]
    problems = {result.path: result for result in results if isinstance(result, Problem)}
    takes = {result.id: result for result in results if isinstance(result, Take)}
    show_takes(library, list(takes.values()), args)
    if not (results or args.json):
        print("Nothing needed mending.")
    warn(problems.values())
    return 1 if problems else 0
