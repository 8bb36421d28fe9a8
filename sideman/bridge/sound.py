"""The built-in synth as a child process, so that mixing never holds up a message."""

from collections.abc import Callable

from sideman.bridge.processes import serve


def _prepare() -> Callable[[bytes], None]:
    from sideman.audio.live_synth import LiveSynth

    return LiveSynth().send


if __name__ == "__main__":
    serve(_prepare)
