"""Learning that the JACK server has gone, which rtmidi never says.

Its output buffer then fills, and the next send spins for ever with the GIL held.
"""

import ctypes
import sys
import threading

from sideman.bridge.backends import rtmidi

_NO_START_SERVER = 1
_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class JackWatch:
    """A client with no ports that is never activated, so it costs no time in JACK's cycle."""

    def __init__(self) -> None:
        self.gone = threading.Event()
        # Looking through rtmidi's own extension finds the very libjack that it is linked to.
        self._jack = ctypes.CDLL(sys.modules[f"{rtmidi().__name__}._rtmidi"].__file__)
        # libjack prints a line for each call that fails once the server has gone. A callback of
        # ours would need the GIL, so it is given a function of its own that does nothing.
        self._jack.jack_set_error_function(self._jack.jack_client_name_size)
        self._jack.jack_client_open.restype = ctypes.c_void_p
        address = self._jack.jack_client_open(b"sideman-watch", _NO_START_SERVER, None)
        self._client = ctypes.c_void_p(address)
        self._callback = _Callback(lambda _: self.gone.set())
        if self._client:
            self._jack.jack_on_shutdown(self._client, self._callback, None)
        else:
            self.gone.set()

    def close(self) -> None:
        if self._client:
            self._jack.jack_client_close(self._client)
