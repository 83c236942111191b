import asyncio

import pytest

from tests.support.scripted_model import ScriptedModel
from tests.support.server_thread import running


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    with running(ScriptedModel()) as server:
        yield server


@pytest.fixture
def wait():
    """Runs each coroutine of a test on one loop."""
    with asyncio.Runner() as runner:
        yield runner.run
