"""Reading and voicing a song for chart mode, in a child process that ends when it has answered."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sideman.bridge.chart import VoicedChart
from sideman.bridge.pace import FASTEST_BPM, SLOWEST_BPM
from sideman.bridge.processes import ask_once, serve
from sideman.errors import SidemanError, describe
from sideman.music.tempo import TempoMap

_PATIENCE_S = 80.0

# The chart, and the settings that it brings with it.
Reading = tuple[VoicedChart, dict[str, Any]]


def read_apart(path: Path) -> Reading:
    try:
        return ask_once(__name__, path, _PATIENCE_S)
    except SidemanError as error:
        raise SidemanError(f"{path}: {error}") from error


def read(path: Path) -> Reading:
    from sideman.models.chords.voicing import voice
    from sideman.songs.opening import kind_of, open_song

    song = open_song(path)
    voicings = voice(song.chords, song.melody.notes)
    chart = VoicedChart(
        voicings, song.end, song.meters, song.sections, song.key, song.title, song.style
    )
    settings: dict[str, Any] = {"mode": "chart"}
    if song.played.notes or song.tempo != TempoMap():
        settings["tempo"] = min(max(round(song.bpm, 2), SLOWEST_BPM), FASTEST_BPM)
    if kind_of(path) == "song":
        mute = () if song.drums else ("drums",)
        settings |= {"groove": song.groove, "intensity": song.intensity, "mute": mute}
    return chart, settings


def _prepare() -> Callable[[Path], Reading | SidemanError]:
    def answer(path: Path) -> Reading | SidemanError:
        try:
            return read(path)
        except (SidemanError, OSError) as error:
            return SidemanError(describe(error))

    return answer


if __name__ == "__main__":
    serve(_prepare)
