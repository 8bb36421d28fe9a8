import os
import shutil
from importlib.util import find_spec

import pytest

from scripts.bridge.rig import Rig, jack_server


@pytest.fixture(scope="session")
def has_jack():
    """In CI a missing JACK is a failure, not a reason to skip."""
    if not os.environ.get("CI") and not (shutil.which("jackd") and find_spec("rtmidi")):
        pytest.skip("needs jackd (Debian's jackd2) and python-rtmidi")


@pytest.fixture(scope="module")
def jack(has_jack):
    with jack_server("sideman-test", period=128) as server:
        yield server


@pytest.fixture
def rig(jack, private_home):
    """Starts daemons and stand-in devices on a real JACK server."""
    with Rig() as rig:
        yield rig
