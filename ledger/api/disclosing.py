"""Handing the log, a run or one event to an outsider."""

from ledger.api.ledger_base import LedgerBase


class Disclosing(LedgerBase):
    pass
