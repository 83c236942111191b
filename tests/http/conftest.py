"""This folder has no __init__.py, so that it is never imported in place of the standard library's `http`."""

from uuid import uuid4

import pytest

from ledger import Ledger
from tests.support.claim_servers import LOOPBACK, standing_in
from tests.support.http_service import served


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One server for the tests that need no settings of their own. Each works in a `run` of its own."""
    folder = tmp_path_factory.mktemp("served")
    with (
        Ledger.open(folder, create=True, origin="example.com/test") as log,
        served(log, fetching=LOOPBACK, max_bytes=1 << 20) as server,
    ):
        yield server


@pytest.fixture
def name():
    return f"run-{uuid4()}"


@pytest.fixture
def run(name):
    return f"/v1/runs/{name}"


@pytest.fixture
def site():
    with standing_in() as server:
        yield server
