"""`sideman chart`: the band plays a typed or pasted chord chart."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from sideman.cli import outputs
from sideman.cli.arguments import add_files, between, option
from sideman.cli.batch import answer_each
from sideman.music.charts.reader import load_chart
from sideman.music.meter import Meter
from sideman.music.reading import read_piece
from sideman.songs.display import plain_chart
from sideman.songs.edits import set_tempo, transpose
from sideman.songs.export import groove_of
from sideman.songs.history import History
from sideman.songs.opening import kind_of, open_song, song_of_chart, song_of_lead_sheet
from sideman.songs.replacing import made_from
from sideman.songs.song import Song
from sideman.suffixes import CHART_SUFFIXES


class Answer(NamedTuple):
    song: Song
    capo: int
    written: list[Path]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = "chord charts as text or ChordPro, MusicXML with chord symbols"
    add_files(parser, what, (*CHART_SUFFIXES, ".musicxml", ".mxl"))
    parser.add_argument("--tempo", type=outputs.bpm, metavar="BPM", help="in place of the chart's")
    parser.add_argument(
        "--meter", "--metre", type=option(Meter.parse), help="for a chart that states none"
    )
    parser.add_argument("--transpose", type=between(-24, 24, int), default=0, metavar="SEMITONES")
    outputs.add_band_options(parser)
    outputs.add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    out = outputs.Outputs(args, args.files, by_default=not args.json)

    def answer(path: Path) -> Answer:
        song, capo = _read(path, args.meter)
        song = outputs.with_settings(transpose(song, args.transpose), args)
        if args.tempo:
            song = set_tempo(song, args.tempo)
        written = out.write(path, History(song))
        if args.json:
            out.finish(song, written)
        return Answer(song, capo, written)

    def show(_: Path, found: Answer) -> None:
        print(plain_chart(found.song, numerals=args.numerals))
        if found.capo and not args.transpose:
            outputs.say(f"Played as written; --transpose {found.capo} gives the capo's pitch")
        outputs.say(f"Groove: {groove_of(found.song).name}")
        out.finish(found.song, found.written)

    return answer_each(args, answer, _fields, show, spread=not args.play)


def _read(path: Path, meter: Meter | None) -> tuple[Song, int]:
    match kind_of(path):
        case "music":
            return made_from(song_of_lead_sheet(read_piece(path), path.stem), path), 0
        case "song":
            return open_song(path), 0
    chart = load_chart(path, meter)
    return made_from(song_of_chart(chart, path.stem), path), chart.capo


def _fields(found: Answer) -> dict[str, Any]:
    song, capo, written = found
    written_names = list(map(str, written))
    return {
        "title": song.title,
        **outputs.song_fields(song),
        "capo": capo,
        "written": written_names,
    }
