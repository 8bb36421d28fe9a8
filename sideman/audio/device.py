"""Opening the sound device, with a reason a musician can act on when there is none."""

from typing import Any

from sideman.errors import SidemanError


def open_output(**options: Any) -> Any:
    """A stereo float32 `sounddevice.OutputStream`, not yet started, at the device's own rate."""
    try:
        import sounddevice
    except OSError as error:
        raise SidemanError(
            "can't play sound: PortAudio is missing (on Debian or Ubuntu, install libportaudio2)"
        ) from error
    try:
        outputs = [
            device for device in sounddevice.query_devices() if device["max_output_channels"]
        ]
        if not outputs:
            raise SidemanError("can't play sound: this computer has no sound device")
        # With JACK running and no card of ALSA's own, PortAudio names no default.
        device = None if sounddevice.default.device[1] != -1 else outputs[0]["index"]
        return sounddevice.OutputStream(device=device, channels=2, dtype="float32", **options)
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't open the sound device: {error.args[0]}") from error


def start(stream: Any) -> None:
    import sounddevice

    try:
        stream.start()
    except sounddevice.PortAudioError as error:
        raise SidemanError(f"can't start the sound device: {error.args[0]}") from error
