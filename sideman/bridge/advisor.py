"""Answering the engine's questions with the models. The daemon runs this as a child process."""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sideman.bridge import events as ev
from sideman.bridge.chart import VoicedChart
from sideman.bridge.chart_reader import Reading, read_if_short
from sideman.bridge.processes import serve
from sideman.errors import SidemanError
from sideman.models.chords.harmony import harmonize
from sideman.models.chords.live import Listener
from sideman.models.chords.voicing import voice
from sideman.music.keys import Key
from sideman.music.melody import Melody, top_line
from sideman.music.meter import Bar, Meter, MeterMap
from sideman.music.notes import Note
from sideman.music.performance import Performance
from sideman.music.tempo import TempoMap

if TYPE_CHECKING:
    from sideman.models.style import SteadyTagger


class Advisor:
    def __init__(self) -> None:
        self._listener = Listener()
        self._listening_to: tuple[int, Key | None] | None = None

    def answer(self, question: ev.Question) -> ev.Answer:
        match question:
            case ev.Predict():
                return self._predict(question)
            case ev.HarmonizeLoop():
                return _harmonize(question)
            case ev.TagStyle():
                return self._tag(question)

    def warm_up(self) -> None:
        """Runs every model once, so that no first answer is late."""
        notes, meter = (Note(0, 1, 60), Note(1, 2, 64)), Meter()
        self.answer(ev.Predict(0, 0, -1, notes, Bar(0, 4, meter), 2, 120, None, None, None))
        self.answer(ev.HarmonizeLoop(0, notes, 4, meter, 120, None))
        self.answer(ev.TagStyle(notes, 2))
        del self._tagger

    @cached_property
    def _tagger(self) -> "SteadyTagger":
        from sideman.models.style import SteadyTagger

        return SteadyTagger()

    def _tag(self, ask: ev.TagStyle) -> ev.Styled:
        onset_s, end_s, pitch, velocity = np.array(ask.notes, dtype=float).T
        playing = Performance(onset_s, end_s, pitch.astype(int), velocity.astype(int))
        try:
            return ev.Styled(self._tagger.update(playing, ask.now_s))
        except (SidemanError, OSError):
            # A damaged file of learnt styles must not cost the band its chords; doctor names it.
            return ev.Styled(None)

    def _predict(self, ask: ev.Predict) -> ev.Predicted:
        if self._listening_to != (ask.song, ask.key):
            self._listener, self._listening_to = Listener(ask.key), (ask.song, ask.key)
        chord, key = self._listener.predict(
            top_line(ask.notes), ask.bar, ask.start, ask.bpm, ask.playing, ask.section
        )
        return ev.Predicted(ask.generation, chord, key)


def _harmonize(loop: ev.HarmonizeLoop) -> ev.LoopHarmonized:
    meters = MeterMap.constant(loop.meter)
    melody = Melody(top_line(loop.notes), TempoMap.constant(loop.bpm), meters)
    harmony = harmonize(melody, key=loop.key)
    *chords, last = harmony.chords
    # The last chord carries on through any bars of rest that end the loop.
    chords.append(last._replace(end=max(last.end, loop.length)))
    chart = VoicedChart(voice(chords, melody.notes), loop.length, meters, key=harmony.key)
    return ev.LoopHarmonized(loop.generation, chart)


def _give_back_memory() -> None:
    """glibc would keep some 16 MB that harmonising or tagging has finished with."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _prepare() -> Callable[[ev.Question | Path], ev.Answer | Reading | None]:
    advisor = Advisor()
    advisor.warm_up()

    def answer(question: ev.Question | Path) -> ev.Answer | Reading | None:
        if isinstance(question, ev.Predict):
            # After a hold-up, working through old questions would make the new ones late as well.
            return None if time.perf_counter() > question.deadline_s else advisor.answer(question)
        found = read_if_short(question) if isinstance(question, Path) else advisor.answer(question)
        _give_back_memory()
        return found

    return answer


if __name__ == "__main__":
    serve(_prepare)
