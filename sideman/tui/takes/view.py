"""The Takes view: the list, and the take that is chosen in it."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, VerticalScroll
from textual.message import Message
from textual.widgets import Input, Static

from sideman.errors import SidemanError
from sideman.takes.take import Take
from sideman.tui.drawing import Hint
from sideman.tui.player import Ended, Moved, Player, Speaker
from sideman.tui.takes import keys
from sideman.tui.takes.keeper import Added, Deleted, Keeper, Kept, Listed
from sideman.tui.takes.panels import Progress, TakeRoll
from sideman.tui.takes.questions import QUESTIONS
from sideman.tui.takes.reader import Reader, Studied
from sideman.tui.takes.shelf import Shelf
from sideman.tui.takes.table import Rows, TakeTable
from sideman.tui.text import dotted, plain, stacked
from sideman.tui.view import TALL, View

_PANES = ("notes", "advice", "progress")
_EMPTY = (
    "No takes yet",
    "Just play. Everything is kept, and appears here a few seconds after you stop.",
    "k plays the computer's keys, R records a microphone, i imports a file.",
)


@dataclass
class Harmonise(Message):
    take: Take


class TakesView(View):
    TITLE, KEYS, MOVES, SIGNS = "Takes", keys.KEYS, keys.MOVES, keys.SIGNS
    BINDINGS: ClassVar[list[BindingType]] = [*keys.KEYS, *keys.MOVES]

    def __init__(self, speaker: Speaker) -> None:
        super().__init__(id="takes", classes=_PANES[0])
        self.shelf, self.keeper = Shelf(), Keeper(self)
        self.reader = Reader(self, self.keeper.library, Player(self, speaker))
        self._listed, self._problems = False, 0
        self._rival: str | None = None
        self._deleted: list[Take] = []
        self._advised: list[str] = []
        self._hint, self._table = Hint(self.TITLE), TakeTable()
        self._roll, self._progress = TakeRoll(), Progress()
        self._search = Input(placeholder="Name, style, reference or date", compact=True)
        self._advice = Static()

    def compose(self) -> ComposeResult:
        yield self._hint
        yield self._search
        with Container(id="library"):
            yield self._table
            yield self._progress
            yield self._roll
            with VerticalScroll(id="advice", can_focus=False) as advice:
                advice.border_title = "Advice"
                yield self._advice

    @property
    def take(self) -> Take:
        if not (take := self.shelf.chosen):
            raise SidemanError("no take is chosen")
        return take

    @property
    def rival(self) -> Take | None:
        """The take to compare with: the one marked, or else the passage's last before this."""
        if not (take := self.shelf.chosen):
            return None
        marked = self.shelf.takes.get(self._rival or "")
        return marked if marked and marked.id != take.id else self.shelf.passage(take).before(take)

    def enter(self) -> None:
        self.keeper.refresh()
        self.redraw()

    def leave(self) -> None:
        self.reader.stop()

    def redraw(self, *, same_place: bool = False) -> None:
        shelf, take, rival = self.shelf, self.shelf.chosen, self.rival
        self.set_class(bool(shelf.takes), "has-takes")
        self._hint.show(_EMPTY if self._listed else ("Reading your takes…",))
        self._table.show(
            Rows(shelf.listed, shelf.row, shelf.order, shelf.reverse, rival and rival.id)
        )
        self._table.caption(
            dotted(("Takes", shelf.query and f"matching “{shelf.query}”")),
            dotted((
                f"{self._problems} unreadable" * bool(self._problems),
                f"{shelf.row + bool(take):,} of {len(shelf.listed):,}",
            )),
        )  # fmt: skip
        if take and self.display:
            self.reader.look_at(take, rival, same_place=same_place)
        self._draw_take(take)

    def _draw_take(self, take: Take | None) -> None:
        study = self.reader.passing.study if take else None
        self._roll.show(self.reader.passing if take else None)
        self._roll.caption(take.title if take else "", keys.LEGEND * bool(study and study.guided))
        passage = self.shelf.passage(take) if take else None
        self._progress.show((passage, take.id) if passage and take else None)
        best = passage and passage.best
        self._progress.caption("Progress", f"★ best {best.overall:.1f}" if best else "")
        if (advice := study.advice if study else []) != self._advised:
            self._advised = advice
            self._advice.update(stacked(plain(f"• {line}") for line in advice))

    def on_listed(self, listed: Listed) -> None:
        takes, problems = listed.listing
        if len(problems) > self._problems:
            self.say(f"{problems[0].path.name}: {problems[0].cause}", trouble=True)
        self._listed, self._problems = True, len(problems)
        self.shelf.fill(takes)
        self.keeper.review(takes)
        self.redraw()

    def on_added(self, added: Added) -> None:
        # A list that is yet to be read will have them.
        if self._listed:
            self.shelf.put(*added.takes)
            self.keeper.review(list(self.shelf.takes.values()))
            self.action_choose(added.show.id)

    def on_deleted(self, deleted: Deleted) -> None:
        # A list that was being read meanwhile may have brought it back.
        if deleted.take.id in self.shelf.takes:
            self.shelf.remove(deleted.take)
            self.redraw()

    def take_filed(self, take: Take) -> None:
        """Whoever is at the top of the list and not listening is shown the new take."""
        if self._listed:
            follow = take.id not in self.shelf.takes and not self.shelf.row
            self.shelf.put(take)
            if follow and not self.reader.playing:
                self.shelf.move(0)
            self.redraw()
        elif self.display:
            self.keeper.refresh()

    def on_kept(self, kept: Kept) -> None:
        if self.shelf.takes.get(kept.take.id, kept.take) != kept.take:
            self.shelf.put(kept.take)
            self.redraw()

    def on_studied(self, studied: Studied) -> None:
        self.reader.receive(studied)
        self.redraw()

    def on_moved(self, moved: Moved) -> None:
        self.reader.move(moved.place)
        self._roll.show(self.reader.passing)

    def on_ended(self, ended: Ended) -> None:
        if ended.trouble:
            self.say(ended.trouble, trouble=True)
        self.reader.move(None)
        self.redraw()

    def action_go(self, row: int) -> None:
        self.shelf.move(row)
        self.redraw()

    def action_step(self, by: int) -> None:
        self.action_go(self.shelf.row + by)

    def action_page(self, by: int) -> None:
        self.action_step(by * max(1, self._table.size.height - 2))

    def action_choose(self, take_id: str) -> None:
        self._choose(take_id)
        self.redraw()

    def _choose(self, take_id: str) -> None:
        self.shelf.choose(take_id)
        self._search.value = self.shelf.query

    def action_visit(self, visit: int) -> None:
        self.reader.go_to(visit)
        self.redraw()

    def action_bar(self, by: int) -> None:
        self.action_visit(self.reader.passing.visit + by)

    def action_play(self) -> None:
        if self.reader.playing:
            self.reader.stop()
        elif self.shelf.chosen:
            self.reader.play()
        self.redraw()

    def action_band(self) -> None:
        self.reader.with_band = not self.reader.with_band
        self.say(f"Takes play {'with' if self.reader.with_band else 'without'} the band's chords.")
        if self.reader.playing:
            self.reader.play(self.reader.passing.playhead_s)

    def action_rival(self) -> None:
        self._rival = None if self._rival == self.take.id else self.take.id
        if self._rival:
            self.say(f"Choose another take; x then switches between it and {self.take.title}.")
        self.redraw()

    def action_switch(self) -> None:
        if not (rival := self.rival):
            raise SidemanError("there is no earlier take of this passage; X marks any take for it")
        self._rival = self.take.id
        self._choose(rival.id)
        self.redraw(same_place=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "pane" or self.app.size.height < TALL

    def action_pane(self) -> None:
        now = next(index for index, pane in enumerate(_PANES) if self.has_class(pane))
        self.toggle_class(_PANES[now], _PANES[(now + 1) % len(_PANES)])

    def action_search(self) -> None:
        self._search.display = True
        self._search.focus()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.shelf.query:
            self.shelf.search(event.value)
            self.redraw()

    def on_input_submitted(self) -> None:
        self.focus()

    def on_input_blurred(self) -> None:
        self._search.display = False

    def action_let_go(self) -> None:
        self.reader.stop()
        self.keeper.give_up()
        self._search.value = ""
        self.focus()
        self.redraw()

    def action_sort(self, order: str) -> None:
        self.shelf.sort(order)
        self.redraw()

    def change(self, take: Take, **fields: Any) -> None:
        self.shelf.put(self.shelf.takes.get(take.id, take)._replace(**fields))
        self.keeper.change(take, **fields)
        self.redraw()

    def action_star(self) -> None:
        self.change(self.take, starred=not self.take.starred)

    def action_delete(self) -> None:
        self._deleted.append(take := self.take)
        self.reader.stop()
        self.keeper.delete(take)
        self.shelf.remove(take)
        self.say(f"{take.title} is in the trash; u brings it back.")
        self.redraw()

    def action_restore(self) -> None:
        if not self._deleted:
            raise SidemanError("no take has been deleted since the studio opened")
        self.keeper.restore(self._deleted.pop())

    def action_harmonise(self) -> None:
        self.post_message(Harmonise(self.take))

    def action_ask(self, question: str) -> None:
        self.app.push_screen(QUESTIONS[question](self))
