"""The Compose view: moving about the song, hearing it and changing it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.events import Paste
from textual.message import Message

from sideman.errors import SidemanError
from sideman.songs import edits
from sideman.songs.history import History
from sideman.songs.song import Song
from sideman.tui.compose import keys
from sideman.tui.compose.bench import Bench
from sideman.tui.compose.chart import ChordChart
from sideman.tui.compose.cursor import Cursor, Scene
from sideman.tui.compose.hearing import Hearing
from sideman.tui.compose.melody import MelodyRoll
from sideman.tui.compose.panels import Alternatives, Edits, Settings
from sideman.tui.compose.questions import QUESTIONS, open_pasted
from sideman.tui.compose.trial import Ranked, Trial
from sideman.tui.drawing import Hint
from sideman.tui.lane import Lane
from sideman.tui.link import Link
from sideman.tui.player import Ended, Moved, Player, Speaker
from sideman.tui.text import dotted

_WAYS_IN = (
    "o opens a melody, a chart or a song, and E an example. You can also paste a chart.",
    "i takes what you just played, and R what you hum.",
)


@dataclass
class Rewritten(Message):
    """The model's answer for `base` or its refusal, and how to ask again if `base` has gone."""

    base: History
    answer: History | str
    again: Callable[[], None]
    phrase: bool


def _regenerate(bars: range, song: Song, seed: int) -> Song:
    from sideman.songs.suggesting import regenerate

    return regenerate(song, bars, seed)


class ComposeView(Bench):
    TITLE, KEYS, MOVES, SIGNS = "Compose", keys.KEYS, keys.MOVES, keys.SIGNS
    BINDINGS: ClassVar[list[BindingType]] = [*keys.KEYS, *keys.MOVES]

    def __init__(self, link: Link, speaker: Speaker) -> None:
        super().__init__(link)
        self.cursor = Cursor()
        self.hearing = Hearing(Player(self, speaker))
        self._model = Lane(self, "chords")
        self.trial = Trial(self, self._model)
        self._asked_for: object = None
        self._writing = False
        self._hint, self._settings = Hint(self.TITLE), Settings()
        self._roll, self._chart = MelodyRoll(), ChordChart()
        self._alternatives, self._edits = Alternatives(), Edits("Edits")

    def compose(self) -> ComposeResult:
        yield self._hint
        with Vertical(id="song"):
            yield self._settings
            yield self._roll
            with Horizontal(id="chords"):
                yield self._chart
                with Vertical(id="aside"):
                    yield self._alternatives
                    yield self._edits

    def leave(self) -> None:
        self.hearing.stop()
        self.redraw()

    def begin_song(self) -> None:
        self.hearing.stop()
        self._place(Cursor())

    def redraw(self) -> None:
        self.set_class(self.has_song, "has-song")
        if not self.has_song:
            self._hint.show((self.status, *(() if self.status.endswith("…") else _WAYS_IN)))
            return
        song, playhead, loop = self.song, self.hearing.playhead, self.hearing.loop
        self.set_class(not song.played.notes, "no-melody")
        self._roll.show(Scene(song, self.cursor, playhead, loop))
        self._roll.caption(dotted((song.title, f"{song.meter}")), self.status)
        # The chart shows only the bar that is sounding, so it need not be drawn for each frame.
        bar = None if playhead is None else song.bars[song.bar_at(playhead)].start
        self._chart.show(Scene(song, self.cursor, bar, loop))
        looping = loop and f"looping {Cursor(loop[0], loop[-1]).name}"
        place = f"{self.cursor.name} of {len(song.bars)}"
        self._chart.caption(
            dotted(("Chart", place, "writing…" if self._writing else looping or None)),
            "! clash  ▪ locked",
        )
        self._settings.show(song)
        self._alternatives.show(self.trial.offered)
        self._alternatives.caption("Alternatives", "a next  A back")
        self._edits.show(self.history)

    def _place(self, cursor: Cursor) -> None:
        last = len(self.song.bars) - 1
        self.cursor = Cursor(max(0, min(cursor.bar, last)), min(cursor.anchor, last), cursor.half)
        self.trial.begin(self.history, self.cursor)
        self.redraw()

    def action_go(self, bar: int, select: bool = False) -> None:
        bar = max(0, min(bar, len(self.song.bars) - 1))
        if (cursor := Cursor(bar, self.cursor.anchor if select else bar)) != self.cursor:
            self._place(cursor)

    def action_step(self, by: int, select: bool = False) -> None:
        self.action_go(self.cursor.bar + by, select)

    def action_line(self, by: int, select: bool = False) -> None:
        lines, bar = self._chart.lines(self.song), self.cursor.bar
        here = next(index for index, bars in enumerate(lines) if bar in bars)
        there = lines[max(0, min(here + by, len(lines) - 1))]
        self.action_go(min(there[0] + bar - lines[here][0], there[-1]), select)

    def action_leap(self, by: int) -> None:
        edge = self._section().stop if by > 0 else max(0, self.cursor.bar - 1)
        self.action_go(self._section(min(edge, len(self.song.bars) - 1))[0])

    def _section(self, bar: int | None = None) -> range:
        start = self.song.bars[self.cursor.bar if bar is None else bar].start
        return self.song.bars_of(self.song.section_at(start))

    def action_half(self) -> None:
        self._place(Cursor(self.cursor.bar, self.cursor.bar, (self.cursor.half + 1) % 3))

    def action_select_all(self) -> None:
        self._place(Cursor(0, len(self.song.bars) - 1))

    def action_let_go(self) -> None:
        self.stop_waiting()
        self.leave()
        if self.has_song:
            self.action_go(self.cursor.bar)

    def action_play(self) -> None:
        if self.hearing.busy:
            self.leave()
        else:
            self.hearing.play(self.song, range(self.cursor.bars[0], len(self.song.bars)))

    def action_hear(self) -> None:
        self.hearing.play(self.song, self.cursor.bars)

    def action_section(self) -> None:
        self._place(Cursor(self._section()[0], self._section()[-1]))
        self.action_hear()

    def action_loop(self) -> None:
        bars = self.cursor.bars if len(self.cursor.bars) > 1 else self._section()
        if bars == self.hearing.loop:
            self.hearing.stop()
        else:
            self.hearing.play(self.song, bars, loop=True)
        self.redraw()

    def action_at_once(self) -> None:
        self.hearing.at_once = not self.hearing.at_once
        self.say(f"Changes are {'heard at once' if self.hearing.at_once else 'made in silence'}.")

    def hear_change(self, *, phrase: bool = False) -> None:
        """`phrase` is for a change to the whole song, which one bar would not show."""
        if not phrase:
            self.hearing.changed_chords(self.song, self.cursor.bars)
        elif self.hearing.at_once and not self.hearing.busy:
            self.hearing.play(self.song, range(self.cursor.bars[0], len(self.song.bars))[:4])

    def on_moved(self, moved: Moved) -> None:
        if self.hearing.busy:
            self.hearing.playhead = moved.place
            self.redraw()

    def on_ended(self, ended: Ended) -> None:
        if ended.trouble:
            self.say(ended.trouble, trouble=True)
            self.hearing.at_once, self.hearing.loop = False, None
        self.hearing.ended(self.song)
        self.redraw()

    def edit(self, label: str, song: Song) -> None:
        self._become(self.history.after(label, song))

    def save_as(self, path: Path) -> None:
        super().save_as(path)
        self._place(self.cursor)

    def _become(self, history: History) -> None:
        before = self.song
        self.keep(history)
        if replace(history.song, locks=before.locks, title=before.title) != before:
            self.hearing.carry_on(history.song)
        self._place(self.cursor)

    def rewrite(self, label: str, write: Callable[[Song, int], Song], phrase: bool = False) -> None:
        """An edit by the model. `write` takes the song and a seed, and is called in a lane."""
        base, again = self.history, partial(self.rewrite, label, write, phrase)

        def job() -> Rewritten:
            try:
                history = base.after(label, write(base.song, base.next_seed))
            except SidemanError as error:
                return Rewritten(base, str(error), again, phrase)
            return Rewritten(base, history, again, phrase)

        self._asked_for = self.file
        self._model.run(job)
        self._writing = True
        self.redraw()

    def on_rewritten(self, rewritten: Rewritten) -> None:
        self._writing = False
        self.redraw()
        if isinstance(rewritten.answer, str):
            self.say(rewritten.answer, trouble=True)
        elif rewritten.base is self.history:
            self._become(rewritten.answer)
            self.hear_change(phrase=rewritten.phrase)
        elif self._asked_for is self.file:
            rewritten.again()

    def action_regenerate(self) -> None:
        self.rewrite(f"regenerate {self.cursor.name}", partial(_regenerate, self.cursor.bars))

    def action_alternative(self, by: int) -> None:
        self.action_choose(self.trial.offered.chosen + by)

    def action_choose(self, index: int) -> None:
        if self.has_song and (history := self.trial.choose(index)):
            self.keep(history)
            self.hear_change()
            self.redraw()

    def on_ranked(self, ranked: Ranked) -> None:
        if (awaited := self.trial.receive(ranked)) is not None:
            self.action_choose(awaited)
        self.redraw()

    def action_lock(self) -> None:
        bars = self.cursor.bars
        change = edits.unlock if self.song.locks.issuperset(bars) else edits.lock
        self.edit(f"{change.__name__} {self.cursor._replace(half=0).name}", change(self.song, bars))

    def action_intensity(self, by: float) -> None:
        intensity = round(min(max(self.song.intensity + by, 0.0), 1.0), 2)
        self.edit(f"intensity {intensity:g}", replace(self.song, intensity=intensity))
        self.hear_change(phrase=True)

    def action_drums(self) -> None:
        drums = not self.song.drums
        self.edit(f"drums {'on' if drums else 'off'}", replace(self.song, drums=drums))

    def action_undo(self) -> None:
        self._become(self.history.undo())

    def action_redo(self) -> None:
        self._become(self.history.redo())

    def action_ask(self, question: str) -> None:
        self.app.push_screen(QUESTIONS[question](self))

    def on_paste(self, paste: Paste) -> None:
        if question := open_pasted(self, paste.text):
            self.app.push_screen(question)
