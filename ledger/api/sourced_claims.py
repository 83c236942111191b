"""The life of a sourced claim."""

from ledger.api.ledger_base import LedgerBase


class SourcedClaims(LedgerBase):
    pass
