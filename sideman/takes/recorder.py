"""The daemon's recorder: it journals on a thread of its own, and reviews in another process.

Any thread may call its methods, which only queue and never block. Callbacks come on other threads.
"""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from datetime import datetime

from sideman.errors import describe
from sideman.music.chords import Chord, label
from sideman.music.keys import Key
from sideman.music.meter import Meter
from sideman.takes import journal
from sideman.takes.clerk import Clerk
from sideman.takes.journal import Journal
from sideman.takes.library import Library
from sideman.takes.splitter import (
    SILENCE_S,
    BandChord,
    BarLine,
    Begin,
    Echo,
    Entry,
    Event,
    Played,
    Splitter,
    Transport,
)
from sideman.takes.take import Take, new_id

# Writing in batches keeps this thread from taking the interpreter as each message passes through.
_BATCH_S = 0.02
_SYNC_S = 2.0
_RETRY_S = 1.0
# Over a day of piano playing.
_MOST_UNWRITTEN_BYTES = 64 << 20


class Recorder:
    """Every `at_s` is a reading of `clock`. `on_take` hears of each take once it is reviewed;
    `on_trouble` gets a line for the user, as when the disk is full."""

    def __init__(
        self,
        library: Library,
        *,
        on_take: Callable[[Take], None] = lambda take: None,
        on_trouble: Callable[[str], None] = lambda line: None,
        clock: Callable[[], float] = time.perf_counter,
        silence_s: float = SILENCE_S,
    ) -> None:
        self._library, self._on_trouble, self._clock = library, on_trouble, clock
        self._splitter = Splitter(silence_s)
        self._events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._journals: list[Journal] = []
        self._synced_s = clock()
        self._failing = False
        self._clerk = Clerk(library, on_take, on_trouble)
        # Whatever the last run left unfiled or unreviewed.
        if library.folder.exists():
            self._clerk.wake()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    @property
    def recording(self) -> bool:
        return self._splitter.next_deadline() is not None

    def played(self, message: Sequence[int], at_s: float) -> None:
        """Any message from the player. Clock, sysex and the DAW's resets are passed over."""
        if message and message[0] < 0xF0:
            self._events.put(Played(at_s, bytes(message)))

    def echoed(self, message: bytes, at_s: float) -> None:
        """What was `played` at that time was only an echo."""
        self._events.put(Echo(at_s, message))

    def transport(self, at_s: float, *, rolling: bool) -> None:
        """The DAW started, stopped, located or looped."""
        self._events.put(Transport(at_s, rolling))

    def bar(self, at_s: float, bpm: float, meter: Meter) -> None:
        """A bar began. After a locate into a bar, `at_s` is when it would have begun."""
        self._events.put(BarLine(at_s, bpm, *meter))

    def chord(self, at_s: float, chord: Chord | None, key: Key | None = None) -> None:
        self._events.put(BandChord(at_s, label(chord, key)))

    def close(self) -> None:
        """Ends the open take and waits until it is on disk. The next listing files it."""
        self._events.put(None)
        self._thread.join()
        self._clerk.close()

    def _run(self) -> None:
        closing = False
        while not closing:
            events = self._next_batch()
            closing = None in events
            for event in filter(None, events):
                self._enter(self._splitter.handle(event))
            self._enter((self._splitter.end if closing else self._splitter.tick)(self._clock()))
            self._write(review=not closing)
        for unsaved in self._journals:
            unsaved.close()

    def _next_batch(self) -> list[Event | None]:
        deadline = self._splitter.next_deadline()
        wait_s = _RETRY_S if self._journals else None
        if deadline is not None:
            wait_s = min(_RETRY_S, max(0.0, deadline - self._clock()))
        try:
            first = self._events.get(timeout=wait_s)
        except queue.Empty:
            return []
        time.sleep(_BATCH_S)
        return [first, *(self._events.get() for _ in range(self._events.qsize()))]

    def _enter(self, entries: list[Entry]) -> None:
        for entry in entries:
            if isinstance(entry, Begin):
                now = datetime.now().astimezone()
                path = self._library.journal_folder / f"{new_id(now)}{journal.SUFFIX}"
                self._journals.append(Journal(path, entry.at_s, now))
            else:
                self._journals[-1].add(entry)

    def _write(self, *, review: bool) -> None:
        if sync := self._clock() - self._synced_s >= _SYNC_S:
            self._synced_s = self._clock()
        try:
            for open_journal in list(self._journals):
                open_journal.flush(durably=sync or open_journal.ended)
                if open_journal.ended:
                    self._journals.pop(0).close()
                    if review:
                        self._clerk.wake()
        except OSError as error:
            self._hold_on(error)
        else:
            self._failing = False

    def _hold_on(self, error: OSError) -> None:
        if not self._failing:
            self._on_trouble(
                f"can't save takes in {self._library.folder}: {describe(error)}; "
                "they wait in memory while the band runs"
            )
        self._failing = True
        while (
            sum(len(waiting.unwritten) for waiting in self._journals[:-1]) > _MOST_UNWRITTEN_BYTES
        ):
            self._journals.pop(0).close()
            self._on_trouble("the oldest unsaved take was dropped: there is still no room for it")
