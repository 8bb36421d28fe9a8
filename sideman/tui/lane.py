"""Slow work off the screen's thread, one job at a time, reported back as messages."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.errors import SidemanError, complaint

Job = Callable[[], Message | None]
# Told the share of a job that is done.
Progress = Callable[[float], None]

_PROGRESS_S = 0.3


@dataclass
class Said(Message):
    """A line for the user; with `trouble`, about a fault. An empty one clears the last."""

    text: str
    trouble: bool = False


@dataclass
class Crashed(Message):
    error: Exception


class _GivenUp(Exception):
    pass


class Lane:
    """Jobs run in order. Textual's thread workers can't promise that, and saving needs it."""

    def __init__(self, owner: MessagePump, name: str) -> None:
        self._owner = owner
        self._thread = ThreadPoolExecutor(1, name)
        self._latest: Future[None] | None = None
        self._turn = 0

    def run(self, job: Job) -> None:
        self._thread.submit(self._report, job)

    def run_latest(self, job: Job) -> None:
        """In place of the last job that was given this way, if that has not begun."""
        if self._latest:
            self._latest.cancel()
        self._latest = self._thread.submit(self._report, job)

    def run_long(self, doing: str, job: Callable[[Progress], Message | None]) -> None:
        """The user sees how far it has got. After `give_up`, its next report ends it."""
        turn, began_s, told_s = self._turn, None, 0.0

        def progress(share: float) -> None:
            nonlocal began_s, told_s
            if turn != self._turn:
                raise _GivenUp
            now_s = time.monotonic()
            began_s = began_s or now_s
            if now_s > (told_s or began_s) + _PROGRESS_S:
                told_s = now_s
                self._owner.post_message(Said(f"{doing}… {share:.0%}"))

        def watched() -> Message | None:
            try:
                return job(progress)
            except _GivenUp:
                return None
            finally:
                if told_s:
                    self._owner.post_message(Said(""))

        self.run(watched)

    def give_up(self) -> None:
        self._turn += 1

    def finish(self) -> None:
        """Waits for the jobs in hand."""
        self._thread.submit(lambda: None).result()

    def _report(self, job: Job) -> None:
        try:
            message = job()
        except (SidemanError, OSError) as error:
            message = Said(complaint(error), trouble=True)
        # A fault of ours would otherwise vanish into the future that nobody reads.
        except Exception as error:
            message = Crashed(error)
        if message:
            self._owner.post_message(message)
