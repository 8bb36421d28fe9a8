import asyncio
import inspect

import pytest

from sideman.tui.link import Link
from sideman.tui.memory import Memory
from tests.bridge.conftest import has_jack, jack, rig

__all__ = ["has_jack", "jack", "rig"]


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Textual's Pilot is asynchronous, and so are the tests that use it."""
    if inspect.iscoroutinefunction(test := pyfuncitem.obj):
        wanted = inspect.signature(test).parameters
        asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in wanted}))
        return True
    return None


@pytest.fixture(autouse=True)
def returning_user(private_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Memory(welcomed=True).save()


@pytest.fixture
def no_band(monkeypatch):
    """The studio neither starts a daemon nor looks for one."""
    monkeypatch.setattr(Link, "open", lambda link: None)
