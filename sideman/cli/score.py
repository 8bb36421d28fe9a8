"""`sideman score`: marks and advice for a take, with or without the written music."""

import argparse
from pathlib import Path
from typing import Any

from sideman.audio.decoding import is_audio
from sideman.cli.arguments import add_files
from sideman.cli.batch import answer_each
from sideman.cli.listening import add_source, progress_bar
from sideman.models.rating import Marks
from sideman.models.transcription import transcribe
from sideman.music.performance import Performance
from sideman.music.reading import read_piece
from sideman.takes.advice import advise
from sideman.takes.bars import BarReview
from sideman.takes.reference import is_written, read_reference
from sideman.takes.review import Review, review
from sideman.text import printable

_COUNTS = ("correct", "wrong", "extra", "missed", "short", "long", "stops")
_LEGEND = "short, long: time held; timing: how early or late notes began; touch: loudness error"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "MIDI files or recordings of your playing")
    add_source(parser)
    parser.add_argument(
        "--reference", type=Path, metavar="REF", help="the music as written: MIDI or MusicXML"
    )
    parser.add_argument("--bars", action="store_true", help="add a table of every bar")


def run(args: argparse.Namespace) -> int:
    reference = read_reference(args.reference) if args.reference else None
    overall: dict[Path, float] = {}
    written: set[Path] = set()

    def answer(path: Path) -> Review:
        if is_audio(path):
            with progress_bar(path, args) as progress:
                return review(transcribe(path, args.source, progress), reference)
        if is_written(piece := read_piece(path)):
            written.add(path)
        return review(Performance.of(piece), reference)

    def show(path: Path, result: Review) -> None:
        show_review(str(path), result, bars=args.bars)
        if path in written:
            hint = " To check a take against it, put --reference before it." * (not reference)
            print(f"  This is written or quantised music, so it isn't ranked.{hint}")
        elif result.marks:
            overall[path] = result.marks.overall

    status = answer_each(
        args,
        answer,
        lambda result: review_fields(result, guided=reference is not None),
        show,
        spread=args.json,
    )
    if len(overall) > 1:
        print(printable(f"Best: {max(overall, key=overall.__getitem__)}"))
    return status


def review_fields(result: Review, *, guided: bool) -> dict[str, Any]:
    marks = [round(mark, 4) for mark in result.marks] if result.marks else [None] * 3
    fields: dict[str, Any] = dict(zip(Marks._fields, marks, strict=True))
    fields |= {"unmarked": result.unmarked, "advice": advise(result)}
    if not guided:
        return fields
    comparison = result.comparison
    return fields | {
        "grade": result.grade,
        "accuracy": round(comparison.accuracy, 4) if comparison else None,
        "alone": comparison.alone if comparison else None,
        "bars": [bar._asdict() for bar in result.bars],
        "notes": [note._asdict() for note in comparison.notes()] if comparison else [],
        "missed": [note._asdict() for note in comparison.missed_notes()] if comparison else [],
    }


def marks_text(marks: Marks | None, grade: str | None = None) -> str:
    if marks is None:
        return "no mark"
    listed = ", ".join(f"{name} {mark:.1f}" for name, mark in marks._asdict().items())
    return f"{grade}; " * bool(grade) + f"{listed} (of 5)"


def show_review(title: str, result: Review, *, bars: bool) -> None:
    lines = [
        f"{title}: {marks_text(result.marks, result.grade)}",
        *(f"  {line}" for line in advise(result)),
    ]
    if bars and result.bars:
        heads = ("bar", *_COUNTS, "bpm", "timing", "touch")
        lines += [
            "",
            *("".join(f"{cell:>8}" for cell in row) for row in (heads, *map(_cells, result.bars))),
            f"  {_LEGEND}",
        ]
    print(*map(printable, lines), sep="\n")


def _cells(bar: BarReview) -> list[object]:
    return [
        bar.number,
        *(getattr(bar, name) or "·" for name in _COUNTS),
        "·" if bar.bpm is None else f"{bar.bpm:.0f}",
        "·" if bar.onset_error_s is None else f"±{1000 * bar.onset_error_s:.0f} ms",
        "·" if bar.velocity_error is None else f"{bar.velocity_error:.0f}",
    ]
