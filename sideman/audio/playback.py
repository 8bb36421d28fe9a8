"""Playing a piece on the sound device, with a playhead and a way to stop."""

from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread

import numpy as np

from sideman.audio.device import open_output
from sideman.audio.instruments import Instruments
from sideman.audio.synth import length_s, render
from sideman.errors import SidemanError
from sideman.music.piece import Piece

# Enough to ride out the rendering of new tones, and short enough to stop promptly.
_BUFFER_S = 0.25
_WRITE_FRAMES = 1024


def play(piece: Piece, start_s: float = 0.0, soundfont: Path | None = None) -> None:
    """Returns when the piece has ended. Ctrl-C stops the sound."""
    playback = Playback(piece, start_s, soundfont)
    try:
        playback.wait()
    finally:
        playback.stop()


class Playback:
    """Starts at once, on a thread of its own. Any thread may ask its position or stop it."""

    def __init__(self, piece: Piece, start_s: float = 0.0, soundfont: Path | None = None) -> None:
        self.length_s = length_s(piece)
        self._piece, self._start_s = piece, min(max(0.0, start_s), self.length_s)
        self._written_s = self._start_s
        self._stopping, self._done = Event(), Event()
        self._failure: Exception | None = None
        with ExitStack() as undo:
            self._stream = open_output(latency=_BUFFER_S)
            undo.callback(self._stream.close)
            self._instruments = Instruments(round(self._stream.samplerate), soundfont)
            undo.pop_all()
        self._latency_s = float(self._stream.latency)
        Thread(target=self._run, name="playback", daemon=True).start()

    @property
    def playing(self) -> bool:
        return not self._done.is_set()

    @property
    def position_s(self) -> float:
        """What is being heard, in seconds from the start of the piece."""
        return max(self._start_s, self._written_s - self._latency_s)

    @property
    def position(self) -> float:
        """The same in quarter notes."""
        return self._piece.tempo.beats_at(self.position_s)

    def wait(self) -> None:
        """Until the end. Raises SidemanError if the device failed on the way."""
        # On Windows, Ctrl-C can't interrupt a wait that has no timeout.
        while not self._done.wait(0.2):
            pass
        if self._failure:
            raise SidemanError(f"the sound stopped: {self._failure}") from self._failure

    def stop(self) -> None:
        self._stopping.set()
        self._done.wait(2)

    def _run(self) -> None:
        try:
            self._write()
        # No caller is on this thread: `wait` passes the failure on.
        except Exception as error:
            self._failure = error
        finally:
            self._stream.close()
            self._done.set()

    def _write(self) -> None:
        for block in render(self._piece, self._instruments, self._start_s):
            if not self._stream.active:
                self._stream.start()
            for frames in np.split(block, range(_WRITE_FRAMES, len(block), _WRITE_FRAMES)):
                if self._stopping.is_set():
                    return
                self._stream.write(frames)
                self._written_s += len(frames) / self._instruments.rate_hz
        self._stream.stop()
        self._latency_s = 0
