"""Importing transcripts and traces."""

from ledger.api.ledger_base import LedgerBase


class Importing(LedgerBase):
    pass
