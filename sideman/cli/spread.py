"""Sharing a command's files among the cores.

Each worker runs the same command with the same arguments, answers only its share of the files, and
sends back what it would have printed. So the commands themselves know nothing of processes.
"""

import argparse
import io
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from sideman.errors import SidemanError

# A worker takes about as long to start as a dozen files take to answer.
FILES_A_WORKER = 12
_MOST_WORKERS = 8


class Share(NamedTuple):
    names: list[str]
    reply: Connection


def worker_count(files: int) -> int:
    return min(os.cpu_count() or 1, _MOST_WORKERS, files // FILES_A_WORKER)


def in_workers(args: argparse.Namespace, count: int) -> Iterator[bool]:
    """Print each file's answer in order, and yield whether it succeeded."""
    # Files of one name compete for their outputs' names, so they go to the same worker.
    stems: dict[str, int] = {}
    owners = [stems.setdefault(Path(n).stem.casefold(), len(stems) % count) for n in args.files]
    context = multiprocessing.get_context("spawn")
    pipes, workers = [], []
    try:
        for worker in range(count):
            ours, theirs = context.Pipe(duplex=False)
            names = [
                name for name, owner in zip(args.files, owners, strict=True) if owner == worker
            ]
            process = context.Process(target=_work, args=(args, Share(names, theirs)), daemon=True)
            process.start()
            theirs.close()
            pipes.append(ours)
            workers.append(process)
        for name, owner in zip(args.files, owners, strict=True):
            try:
                succeeded, out, err = pipes[owner].recv()
            except EOFError:
                raise SidemanError(f"{name}: the process that was reading it died") from None
            print(out, end="", flush=True)
            print(err, end="", file=sys.stderr, flush=True)
            yield succeeded
    finally:
        for process in workers:
            process.terminate()
            process.join()


def answer_share(share: Share, report: Callable[[str], bool]) -> None:
    for name in share.names:
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            succeeded = report(name)
        share.reply.send((succeeded, out.getvalue(), err.getvalue()))


def _work(args: argparse.Namespace, share: Share) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # As an exception, so that a half-written output is cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    args.share = share
    args.run(args)
