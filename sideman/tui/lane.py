"""Slow work off the screen's thread, one job at a time, reported back as messages."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from textual.message import Message
from textual.message_pump import MessagePump

from sideman.errors import SidemanError, complaint

Job = Callable[[], Message | None]


@dataclass
class Said(Message):
    """A line for the user; with `trouble`, about something that went wrong."""

    text: str
    trouble: bool = False


@dataclass
class Crashed(Message):
    error: Exception


class Lane:
    """Jobs run in order. Textual's thread workers can't promise that, and saving needs it."""

    def __init__(self, owner: MessagePump, name: str) -> None:
        self._owner = owner
        self._thread = ThreadPoolExecutor(1, name)
        self._latest: Future[None] | None = None

    def run(self, job: Job) -> None:
        self._thread.submit(self._report, job)

    def run_latest(self, job: Job) -> None:
        """In place of the last job that was given this way, if that has not begun."""
        if self._latest:
            self._latest.cancel()
        self._latest = self._thread.submit(self._report, job)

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
