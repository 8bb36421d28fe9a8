"""Filing and reviewing takes in a short-lived process of the lowest priority.

The process, `python -m sideman.takes.clerk FOLDER`, prints a JSON line for each take that it
has reviewed and for each problem.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from sideman.takes.library import Library
from sideman.takes.take import Take


class Clerk:
    """Runs one such process at a time. Callbacks come on its own thread."""

    def __init__(
        self, library: Library, on_take: Callable[[Take], None], on_trouble: Callable[[str], None]
    ) -> None:
        self._library, self._on_take, self._on_trouble = library, on_take, on_trouble
        self._wanted = threading.Event()
        self._starting = threading.Lock()
        self._closed = False
        self._process: subprocess.Popen[bytes] | None = None
        self._told: set[str] = set()
        self._thread = threading.Thread(target=self._run, name="clerk", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        """Stops at once. Every write is atomic, and the next run takes up what is left."""
        with self._starting:
            self._closed = True
            if self._process:
                self._process.kill()
        self._wanted.set()
        self._thread.join()

    def _run(self) -> None:
        while self._wanted.wait() and not self._closed:
            self._wanted.clear()
            try:
                self._work()
            except OSError as error:
                self._tell(f"can't start the review of takes: {error.strerror}")

    def _work(self) -> None:
        with self._starting:
            if self._closed:
                self._wanted.set()
                return
            process = self._process = subprocess.Popen(
                # -P: a folder named like one of our modules may lie where the daemon was started.
                [sys.executable, "-P", "-m", __name__, self._library.folder],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
                # Ctrl+C is for the daemon, which then stops this process itself.
                # A session of its own would undo its low priority: Linux shares time by session.
                process_group=0,
            )
        with process:
            for line in process.stdout or ():
                report = json.loads(line)
                if "take" in report:
                    self._on_take(Take(**report["take"]))
                else:
                    self._tell(report["problem"])
        if process.returncode and not self._closed:
            self._tell("the review of takes failed; they are kept, and will be tried again")

    def _tell(self, trouble: str) -> None:
        if trouble not in self._told:
            self._told.add(trouble)
            self._on_trouble(trouble)


def _main(folder: str) -> None:
    if sys.platform != "win32":
        os.nice(19)
    from sideman.takes.practice import review_pending

    for result in review_pending(Library(Path(folder))):
        if isinstance(result, Take):
            print(json.dumps({"take": result._asdict()}), flush=True)
        else:
            print(json.dumps({"problem": f"{result.path}: {result.cause}"}), flush=True)


if __name__ == "__main__":
    _main(sys.argv[1])
