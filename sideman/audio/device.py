"""Opening the sound device, with a reason a musician can act on when there is none."""

from typing import Any

from sideman.errors import SidemanError


def open_output(**options: Any) -> Any:
    """A stereo float32 `sounddevice.OutputStream`, not yet started, at the device's own rate."""
    return _open("output", None, channels=2, **options)


def open_input(name: str | None, **options: Any) -> Any:
    """A mono float32 `sounddevice.InputStream`, from the device with `name` in its name."""
    return _open("input", name, channels=1, **options)


def _open(kind: str, name: str | None, **options: Any) -> Any:
    job, thing = ("record", "microphone") if kind == "input" else ("play sound", "sound device")
    try:
        import sounddevice
    except OSError as error:
        raise SidemanError(
            f"can't {job}: PortAudio is missing (on Debian or Ubuntu, install libportaudio2)"
        ) from error
    try:
        found = [device for device in sounddevice.query_devices() if device[f"max_{kind}_channels"]]
        if not found:
            raise SidemanError(f"can't {job}: this computer has no {thing}")
        named = [device for device in found if (name or "").casefold() in device["name"].casefold()]
        if not named:
            names = ", ".join(dict.fromkeys(device["name"] for device in found))
            raise SidemanError(f"no {thing} is called {name!r}; there are: {names}")
        # With JACK running and no card of ALSA's own, PortAudio names no default.
        by_default = not name and sounddevice.default.device[kind] != -1
        stream = sounddevice.InputStream if kind == "input" else sounddevice.OutputStream
        return stream(device=None if by_default else named[0]["index"], dtype="float32", **options)
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't open the {thing}: {error.args[0]}") from error


def start(stream: Any) -> None:
    import sounddevice

    try:
        stream.start()
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't start the sound device: {error.args[0]}") from error
