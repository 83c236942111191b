"""What an operator does: keys, holds, erasure and the read models."""

from ledger.api.ledger_base import LedgerBase


class Operating(LedgerBase):
    pass
