import pytest

from ledger import Ledger


@pytest.fixture
def log(tmp_path, database):
    """Here every test that takes `log` is part of the contract, and runs on each store."""
    with Ledger.open(
        tmp_path / ".claimledger", create=True, origin="example.com/test", database=database
    ) as log:
        yield log
