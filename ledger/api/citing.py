"""Citations and datasets that a stranger can check."""

from ledger.api.ledger_base import LedgerBase


class Citing(LedgerBase):
    pass
