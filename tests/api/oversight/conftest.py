import pytest

from ledger import Ledger
from tests.support import bank


@pytest.fixture
def log(tmp_path, database):
    """On each store, with the bank's conversations."""
    with Ledger.open(tmp_path / ".claimledger", create=True, database=database) as log:
        yield bank.fill(log)
