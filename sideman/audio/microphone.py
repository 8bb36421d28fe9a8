"""Recording a microphone straight to a file, so that memory stays flat and a crash loses little."""

import math
import queue
import threading
from pathlib import Path
from types import TracebackType

import numpy as np

from sideman.audio.decoding import MAX_HOURS
from sideman.audio.device import open_input, start
from sideman.errors import SidemanError

_METER_DB = 60


class Microphone:
    """Records from `with` to its end, or for `limit_s`, into a new mono WAV file.

    `device` is part of an input's name. `level_db` and `length_s` may be read from any thread.
    """

    def __init__(self, path: Path, device: str | None = None, limit_s: float | None = None) -> None:
        self.level_db, self.length_s = -math.inf, 0.0
        self._path, self._device, self._limit_s = path, device, limit_s or MAX_HOURS * 3600
        self._blocks: queue.SimpleQueue[np.ndarray | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="microphone", daemon=True)
        self._failure: Exception | None = None

    def __enter__(self) -> "Microphone":
        import soundfile

        self._stream = open_input(
            self._device,
            callback=lambda block, *_: self._blocks.put(block.copy()),
            finished_callback=lambda: self._blocks.put(None),
        )
        try:
            rate_hz = round(self._stream.samplerate)
            self._file = soundfile.SoundFile(self._path, "x", rate_hz, 1, "PCM_24", format="WAV")
        except (soundfile.LibsndfileError, OSError) as error:
            self._stream.close()
            raise SidemanError(f"can't write a new file at {self._path}") from error
        try:
            start(self._stream)
        except SidemanError:
            self._stream.close()
            self._file.close()
            self._path.unlink()
            raise
        self._writer.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stream.close()
        self._blocks.put(None)
        self._writer.join()
        if self._failure:
            raise SidemanError(f"can't write all of {self._path}; is the disk full?")

    @property
    def level(self) -> float:
        """From 0 to 1, for a meter."""
        return min(1, max(0, 1 + self.level_db / _METER_DB))

    @property
    def too_loud(self) -> bool:
        return self.level_db > -1

    def wait(self, timeout_s: float) -> bool:
        """Whether the recording has ended: at its limit, or because the device has gone."""
        self._writer.join(timeout_s)
        return not self._writer.is_alive()

    def _write(self) -> None:
        import soundfile

        rate_hz = self._file.samplerate
        left = round(self._limit_s * rate_hz)
        try:
            with self._file as file:
                while left and (block := self._blocks.get()) is not None:
                    file.write(np.clip(block := block[:left], -1, 1))
                    left -= len(block)
                    self.length_s += len(block) / rate_hz
                    falling_db = self.level_db - 30 * len(block) / rate_hz
                    self.level_db = max(20 * math.log10(abs(block).max() + 1e-9), falling_db)
        except (soundfile.LibsndfileError, AssertionError) as error:
            # soundfile reports a short write with an assertion.
            self._failure = error
