"""`sideman style`: tag clips, or teach the tagger the user's own styles."""

import argparse
import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sideman.cli.arguments import files_in
from sideman.cli.batch import answer_each
from sideman.errors import SidemanError
from sideman.models.style import Tag, forget, tag_file
from sideman.text import clock, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument(
        "files",
        nargs="*",
        default=[],
        metavar="FILE",
        action=files_in(),
        help="MIDI, MusicXML, WAV, FLAC, OGG or MP3 files, or folders",
    )
    job.add_argument(
        "--learn",
        type=Path,
        metavar="FOLDER",
        help="learn your own styles, from a subfolder of clips for each (needs the train extra)",
    )
    job.add_argument("--forget", action="store_true", help="drop the styles that you taught it")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each file")


def run(args: argparse.Namespace) -> int:
    if args.learn:
        _learn(args.learn, args.json)
    elif args.forget:
        forgotten = forget()
        words = "Your own styles are forgotten." if forgotten else "It knew no styles of yours."
        print(json.dumps({"forgotten": forgotten}) if args.json else words)
    else:
        return answer_each(args, tag_file, _fields, _show, spread=True)
    return 0


def _fields(tag: Tag) -> dict[str, Any]:
    timeline = [stretch._asdict() for stretch in tag.timeline]
    return {"style": tag.style, "scores": tag.scores, "reason": tag.reason, "timeline": timeline}


def _show(path: Path, tag: Tag) -> None:
    lines = [f"{path}: {tag.style}" + (f" ({tag.reason})" if tag.reason else "")]
    if len(set(tag.scores.values())) > 1:
        lines.append("  " + "   ".join(f"{name} {share:.0%}" for name, share in tag.scores.items()))
    if len(tag.timeline) > 1:
        lines += [f"  {clock(a):>5} – {clock(b):>5}  {style}" for a, b, style in tag.timeline]
    print(*map(printable, lines), sep="\n")


def _learn(folder: Path, as_json: bool) -> None:
    if not all(map(find_spec, ("torch", "hmmlearn"))):
        # uv makes environments that have no pip.
        install = '"{}" -m pip install' if find_spec("pip") else 'uv pip install --python "{}"'
        raise SidemanError(
            "--learn needs PyTorch and hmmlearn, a large download (the sideman[train] extra); "
            f"run: {install.format(sys.executable)} torch hmmlearn"
        )
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        from sideman.models.style.training.teaching import learn

        lessons = learn(
            folder,
            lambda doing, done, total: bar.update(
                task, description=doing, completed=done, total=total
            ),
            lambda path, why: print(printable(f"skipped {path}: {why}"), file=sys.stderr),
        )
    for lesson in lessons:
        if as_json:
            print(json.dumps({**vars(lesson), "accuracy": lesson.accuracy}))
            continue
        kind = "recordings" if lesson.medium == "audio" else "MIDI clips"
        print(f"Learned from your {kind}. Cross-validated accuracy: {lesson.accuracy:.0%}")
        for style, files in lesson.files.items():
            print(f"  {style}: {lesson.right[style]} of {files} recognised when left out")
