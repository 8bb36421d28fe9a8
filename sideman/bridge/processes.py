"""Work that would hold the interpreter runs in child processes, spoken to in pickles by pipe.

A child's module calls `serve`. It ends when its pipe closes, so it never outlives the daemon.
"""

import io
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sideman.errors import SidemanError, describe

OnAnswer = Callable[[Any], object]

_MOST_UNANSWERED = 4096
_STARTING_S = 60.0
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.1, 30.0


def launch(module: str, *words: str, **streams: Any) -> subprocess.Popen[bytes]:
    """Out of reach of the terminal's Ctrl+C, and of modules in the current folder."""
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    else:
        apart = {"start_new_session": True}
    options: dict[str, Any] = {"stdin": subprocess.DEVNULL, **streams, **apart}
    return subprocess.Popen([sys.executable, "-P", "-m", module, *words], **options)


def serve(prepare: Callable[[], Callable[[Any], Any]]) -> None:
    """The child's main loop. `prepare` gives the function that answers each request."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a library prints must not land among the pickles.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def reply(answer: Any) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        try:
            answer = prepare()
        except (SidemanError, OSError) as error:
            reply(describe(error))
            return
        reply(None)
        while True:
            reply(answer(pickle.load(sys.stdin.buffer)))


def ask_once(module: str, request: Any, patience_s: float) -> Any:
    """Waits for a new child's one answer, and raises it if it is a SidemanError."""
    with launch(module, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            answers = io.BytesIO(child.communicate(pickle.dumps(request), patience_s)[0])
            if refusal := pickle.load(answers):
                raise SidemanError(refusal)
            answer = pickle.load(answers)
        except subprocess.TimeoutExpired as error:
            child.kill()
            raise SidemanError(f"it took over {patience_s:g} seconds") from error
        except (EOFError, pickle.UnpicklingError) as error:
            raise SidemanError("the process that was working on it ended unexpectedly") from error
    if isinstance(answer, SidemanError):
        raise answer
    return answer


class Child:
    """A process that is restarted when it dies, or leaves a request unanswered for `patience_s`.

    One thread calls `ask`, `check` and `close`, which wait for the child only if told to.
    """

    def __init__(self, module: str, patience_s: float) -> None:
        self._module, self._patience_s = module, patience_s
        self._pause_s = _FIRST_PAUSE_S
        self._life: _Life | None = _Life(module)
        self._restart_s = math.inf

    @property
    def ready(self) -> bool:
        return self._life is not None and self._life.ready

    @property
    def pid(self) -> int | None:
        return self._life.process.pid if self._life and self._life.process else None

    def ask(self, request: Any, on_answer: OnAnswer | None = None) -> bool:
        """False if the child is in no state to be asked. `on_answer` is called on another thread,
        unless the child ends first."""
        life = self._life
        if not (life and life.ready and len(life.unanswered) < _MOST_UNANSWERED):
            return False
        life.unanswered.append((time.perf_counter(), on_answer))
        life.unsent.put(request)
        return True

    def check(self, now: float) -> str | None:
        """Call a few times a second. Says what went wrong, if something just has."""
        life = self._life
        if life is None:
            if now >= self._restart_s:
                self._life = _Life(self._module)
            return None
        if life.ready:
            oldest_s = next((asked_s for asked_s, _ in life.unanswered.copy()), now)
            hung = now - max(life.answered_s, oldest_s) > self._patience_s
        else:
            hung = now - life.born_s > _STARTING_S
        if not (hung or life.ending):
            return None
        trouble = life.ending or "it stopped answering"
        if life.process:
            life.process.kill()
        self.close()
        if now - life.born_s > _LONGEST_PAUSE_S:
            self._pause_s = _FIRST_PAUSE_S
        self._restart_s = now + self._pause_s
        self._pause_s = min(4 * self._pause_s, _LONGEST_PAUSE_S)
        return trouble

    def close(self, wait_s: float = 0) -> None:
        """Only closes its pipe: a synth that was killed would freeze JACK for a while."""
        if self._life:
            self._life.unsent.put(None)
            self._life.reader.join(wait_s)
        self._life, self._restart_s = None, math.inf


class _Life:
    """One run of a child. Even starting it happens on a thread, since that takes milliseconds."""

    def __init__(self, module: str) -> None:
        self.ready = False
        self.ending: str | None = None
        self.process: subprocess.Popen[bytes] | None = None
        self.born_s = self.answered_s = time.perf_counter()
        self.unanswered: deque[tuple[float, OnAnswer | None]] = deque()
        self.unsent: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.reader = threading.Thread(target=self._read, args=(module,), daemon=True)
        self.reader.start()

    def _read(self, module: str) -> None:
        refusal = None
        with (
            suppress(OSError, EOFError, pickle.UnpicklingError),
            launch(module, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ):
            self.process = process
            assert process.stdout
            threading.Thread(target=self._write, args=(process,), daemon=True).start()
            refusal = pickle.load(process.stdout)
            self.ready = refusal is None
            while self.ready:
                answer = pickle.load(process.stdout)
                self.answered_s = time.perf_counter()
                if on_answer := self.unanswered.popleft()[1]:
                    on_answer(answer)
        self.ready, self.ending = False, refusal or "it ended unexpectedly"

    def _write(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        with suppress(OSError, ValueError), process.stdin as requests:
            for request in iter(self.unsent.get, None):
                requests.write(pickle.dumps(request))
                requests.flush()
