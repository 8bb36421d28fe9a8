"""Opening the sound device, with a reason a musician can act on when there is none."""

from typing import Any

from sideman.errors import SidemanError

_WORDS = {"input": ("record", "microphone"), "output": ("play sound", "sound device")}


def open_output(**options: Any) -> Any:
    """A stereo float32 `sounddevice.OutputStream`, not yet started, at the device's own rate."""
    return _open("output", None, channels=2, **options)


def open_input(name: str | None, **options: Any) -> Any:
    """A mono float32 `sounddevice.InputStream`, from the device with `name` in its name."""
    return _open("input", name, channels=1, **options)


def input_names() -> list[str]:
    return _names(_devices("input"))


def start(stream: Any) -> None:
    import sounddevice

    try:
        stream.start()
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't start the sound device: {error.args[0]}") from error


def _devices(kind: str) -> list[dict[str, Any]]:
    job, thing = _WORDS[kind]
    try:
        import sounddevice
    except OSError as error:
        raise SidemanError(
            f"can't {job}: PortAudio is missing (on Debian or Ubuntu, install libportaudio2)"
        ) from error
    found = [device for device in sounddevice.query_devices() if device[f"max_{kind}_channels"]]
    if not found:
        raise SidemanError(f"can't {job}: this computer has no {thing}")
    return found


def _names(devices: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(device["name"] for device in devices))


def _open(kind: str, name: str | None, **options: Any) -> Any:
    found, thing, part = _devices(kind), _WORDS[kind][1], (name or "").casefold()
    import sounddevice

    named = [device for device in found if part in device["name"].casefold()]
    if not named:
        raise SidemanError(f"no {thing} is called {name!r}; there are: {', '.join(_names(found))}")
    best = min(named, key=lambda device: device["name"].casefold() != part)
    # With JACK running and no card of ALSA's own, PortAudio names no default.
    by_default = not name and sounddevice.default.device[kind] != -1
    stream = sounddevice.InputStream if kind == "input" else sounddevice.OutputStream
    try:
        return stream(device=None if by_default else best["index"], dtype="float32", **options)
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't open the {thing}: {error.args[0]}") from error
