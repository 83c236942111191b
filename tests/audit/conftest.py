import pytest

from ledger.audit import whole_log, workers
from tests.tampering import make_sample


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def eager_workers(monkeypatch):
    """Has even a small log shared out, a tile at a time."""
    monkeypatch.setattr(workers, "WORTHWHILE", 1e-9)
    monkeypatch.setattr(whole_log, "STRETCH", 256)
