"""`sideman harmonize`: chords and a band for a melody."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sideman.cli import outputs
from sideman.cli.arguments import add_files, between, option
from sideman.cli.batch import answer_each
from sideman.cli.listening import add_source, progress_bar
from sideman.errors import SidemanError, describe
from sideman.models.chords.harmony import Taste
from sideman.music.charts.chart import Chart
from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.music.piece import Piece
from sideman.songs.display import plain_chart, working_chart
from sideman.songs.drafting import Brief, Draft, Follower, draft, style_of
from sideman.songs.export import groove_of
from sideman.songs.history import History
from sideman.songs.opening import read_music
from sideman.songs.replacing import made_from

MOST_ALTERNATIVES = 32


class Answer(NamedTuple):
    piece: Piece
    draft: Draft
    written: list[Path]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = "MIDI or MusicXML files, or recordings of a piano or a voice"
    add_files(parser, what, sift=outputs.without_exports)
    add_source(parser)
    melody = parser.add_argument_group("the melody (found from the file unless told)")
    melody.add_argument("--track", help="its track, by number or part of its name")
    melody.add_argument("--key", type=option(Key.parse), help="such as G, Bb or F#m")
    melody.add_argument("--tempo", type=outputs.bpm, metavar="BPM", help="as it was played")
    melody.add_argument("--meter", "--metre", type=option(Meter.parse), help="such as 3/4")
    melody.add_argument(
        "--pickup",
        type=float,
        metavar="BEATS",
        help="quarter notes from the first note to the first bar line; 0 if it is on beat 1",
    )
    melody.add_argument(
        "--free",
        action=argparse.BooleanOptionalAction,
        help="it was played with no click, so find its beat; or trust the file's",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--chords", type=Path, metavar="CHART", help="keep these and fill each ?")
    source.add_argument("--keep-chords", action="store_true", help="keep a MusicXML file's symbols")
    source.add_argument("--live", action="store_true", help="as the live band would, unprepared")
    parser.add_argument(
        "--alternatives",
        type=between(0, MOST_ALTERNATIVES, int),
        default=0,
        metavar="N",
        help="also give N other charts",
    )
    outputs.add_taste_options(parser)
    outputs.add_band_options(parser)
    outputs.add_output_options(parser)


def run(args: argparse.Namespace, title: str = "", alias: Path | None = None) -> int:
    """A take has a `title` of its own, and its outputs are named as if it lay at `alias`."""
    out = outputs.Outputs(args, args.files, by_default=not args.json, also=[args.chords])
    brief, follow = _brief(args), _follower(args)

    def answer(path: Path) -> Answer:
        with progress_bar(path, args) as progress:
            piece = read_music(path, args.source, progress)
        first = draft(piece, title or path.stem, brief, follow)
        if not out.wanted:
            return Answer(piece, first, [])
        style, sources = style_of(piece), made_from(first.song, path, args.chords).sources
        song, *others = (
            outputs.with_settings(replace(song, style=style, sources=sources), args)
            for song in (first.song, *first.alternatives)
        )
        written = out.write(alias or path, History(song), others)
        if args.json:
            out.finish(song, written)
        return Answer(piece, first._replace(song=song), written)

    def show(_: Path, found: Answer) -> None:
        _show(found, args)
        out.finish(found.draft.song, found.written)

    return answer_each(args, answer, _fields, show, spread=not args.play)


def _brief(args: argparse.Namespace) -> Brief:
    def chart(meter: Meter) -> Chart:
        from sideman.music.charts.reader import load_chart

        try:
            return load_chart(args.chords, meter)
        except (SidemanError, OSError) as error:
            raise SidemanError(f"{args.chords}: {describe(error)}") from error

    taste = {name: value for name in ("colour", "pace") if (value := vars(args)[name]) is not None}
    return Brief(
        track=args.track,
        key=args.key,
        bpm=args.tempo,
        meter=args.meter,
        pickup=args.pickup,
        # Finding the beat of a whole performance looks ahead, which a live band can't.
        free=bool(args.free) if args.live else args.free,
        taste=Taste(**taste),
        seed=args.seed or 0,
        alternatives=args.alternatives,
        chart=chart if args.chords else None,
        keep_chords=args.keep_chords,
    )


def _follower(args: argparse.Namespace) -> Follower | None:
    if not args.live:
        return None
    if args.alternatives:
        raise SidemanError("the live band plays one chart, so --live has no --alternatives")
    from sideman.bridge.offline import follow

    return follow


def _fields(found: Answer) -> dict[str, Any]:
    song, alternatives, track, in_file = found.draft
    return {
        **outputs.song_fields(song, in_file or float),
        "alternatives": [outputs.chord_fields(other, in_file or float) for other in alternatives],
        "track": {"number": track + 1, "name": song.played.name},
        "free": in_file is not None,
        "written": list(map(str, found.written)),
    }


def _show(found: Answer, args: argparse.Namespace) -> None:
    song, alternatives, track, in_file = found.draft
    print(working_chart(song, numerals=args.numerals))
    for number, other in enumerate(alternatives, 1):
        # As comments, so that the whole output still reads back as the first chart.
        lines = plain_chart(replace(other, title=""), numerals=args.numerals).splitlines()[1:]
        print(f"# Alternative {number}", *(f"# {line}" for line in lines if line), "", sep="\n")
    name = f" {song.played.name!r}" if song.played.name else ""
    choice = "; --track chooses another" * (len(found.piece.tracks) > 1)
    outputs.say(f"Melody: track {track + 1}{name}{choice}")
    if left_out := len(song.played.notes) - len(song.sounding):
        outputs.say(
            f"Notes under the tune that don't fit these chords are left out ({left_out}); "
            "--chords keeps chords that you type"
        )
    if found.piece.recorded:
        outputs.say("If it is misheard, try --source, --meter, --tempo or --pickup")
    elif in_file and args.free is None:
        outputs.say(
            "It was played with no click, so its beat was found. If that is misheard, "
            "try --meter, --tempo or --pickup; --no-free keeps the file's"
        )
    if found.piece.chords and not args.keep_chords:
        outputs.say("The file has chord symbols of its own; --keep-chords keeps them")
    outputs.say(f"Groove: {groove_of(song).name}")
