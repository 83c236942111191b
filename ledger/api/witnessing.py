"""Having the log's checkpoint cosigned."""

from ledger.api.ledger_base import LedgerBase


class Witnessing(LedgerBase):
    pass
