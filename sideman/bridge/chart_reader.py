"""Reading and voicing a song for chart mode, never in the daemon's own process.

A short song is read by the models' process, which has them loaded. Any other gets a process of
its own, which holds up no forecast and gives its memory back.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sideman.bridge.chart import VoicedChart
from sideman.bridge.pace import FASTEST_BPM, SLOWEST_BPM
from sideman.bridge.processes import ask_once, serve
from sideman.errors import SidemanError, describe
from sideman.suffixes import MIDI_SUFFIXES

if TYPE_CHECKING:
    from sideman.songs.song import Song

_PATIENCE_S = 80.0
# By kind of file. Most of a song file is its undo steps.
_SHORT_BYTES = {"song": 512 << 10, "chart": 16 << 10, "music": 16 << 10}
_SHORT_BEATS, _SHORT_S = 640, 480

# The chart, and the settings that it brings with it.
Reading = tuple[VoicedChart, dict[str, Any]]


def read_apart(path: Path) -> Reading:
    try:
        return ask_once(__name__, path, _PATIENCE_S)
    except SidemanError as error:
        raise SidemanError(f"{path}: {error}") from error


def read_if_short(path: Path) -> Reading | None:
    """None leaves it to `read_apart`, which also says what is wrong with a faulty file."""
    from sideman.music.reading import read_piece
    from sideman.songs.opening import kind_of

    with suppress(SidemanError, OSError):
        kind = kind_of(path)
        if not path.is_file() or path.stat().st_size > _SHORT_BYTES[kind]:
            return None
        if kind == "music":
            if path.suffix.lower() not in MIDI_SUFFIXES:
                return None
            piece = read_piece(path)
            if piece.end > _SHORT_BEATS or piece.tempo.seconds_at(piece.end) > _SHORT_S:
                return None
        song, has_tempo = _opened(path, kind)
        if song.end <= _SHORT_BEATS:
            return _reading(song, has_tempo, kind)
    return None


def _opened(path: Path, kind: str) -> tuple["Song", bool]:
    """The song, and whether it has a tempo of its own. Only a typed chart may have none."""
    from sideman.music.charts.reader import load_chart
    from sideman.songs.opening import open_song, song_of_chart

    if kind != "chart":
        return open_song(path), True
    typed = load_chart(path)
    return song_of_chart(typed, path.stem), typed.tempo is not None


def _reading(song: "Song", has_tempo: bool, kind: str) -> Reading:
    from sideman.models.chords.voicing import voice

    voicings = voice(song.chords, song.melody.notes)
    chart = VoicedChart(
        voicings, song.end, song.meters, song.sections, song.key, song.title, song.style
    )
    settings: dict[str, Any] = {"mode": "chart"}
    if has_tempo:
        settings["tempo"] = min(max(round(song.bpm, 2), SLOWEST_BPM), FASTEST_BPM)
    if kind == "song":
        mute = () if song.drums else ("drums",)
        settings |= {"groove": song.groove, "intensity": song.intensity, "mute": mute}
    return chart, settings


def _prepare() -> Callable[[Path], Reading | SidemanError]:
    from sideman.songs.opening import kind_of

    def answer(path: Path) -> Reading | SidemanError:
        try:
            kind = kind_of(path)
            return _reading(*_opened(path, kind), kind)
        except (SidemanError, OSError) as error:
            return SidemanError(describe(error))

    return answer


if __name__ == "__main__":
    serve(_prepare)
