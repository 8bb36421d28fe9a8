"""The built-in synth as a child process, so that mixing never holds up a message."""

import os
from collections.abc import Callable

from sideman.bridge.processes import serve


def _prepare() -> Callable[[bytes], None]:
    from sideman.audio.live_synth import LiveSynth

    synth = LiveSynth()

    def play(message: bytes) -> None:
        if not synth.sounding:
            # PortAudio lists devices once, so only a new process can find the next one. Its
            # clean-up at exit may hang on the device that has gone.
            os._exit(1)
        synth.send(message)

    return play


if __name__ == "__main__":
    serve(_prepare)
