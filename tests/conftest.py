import os
import subprocess
import sys

import pytest
from hypothesis import settings

# As the command does. A pool of BLAS threads spins, and starves the JACK servers of these tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's settings and takes."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SIDEMAN_HOME", str(folder))
    return folder


@pytest.fixture
def sideman(tmp_path):
    """Runs the real command in `tmp_path`."""

    def run(*words):
        command = [sys.executable, "-m", "sideman", *map(str, words)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120, check=False
        )

    return run
