from uuid import uuid4

import pytest

from ledger.audit import stretches, workers
from tests.support.published import s3_server
from tests.tampering import make_sample


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture
def bucket(s3_environment, monkeypatch):
    """The address of a place in S3 that nothing has been written to."""
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    return f"s3://logs/{uuid4().hex}"


@pytest.fixture
def eager_workers(monkeypatch):
    """Has even a small log shared out, a tile at a time."""
    monkeypatch.setattr(workers, "WORTHWHILE", 1e-9)
    monkeypatch.setattr(stretches, "STRETCH", 256)
