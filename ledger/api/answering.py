"""Holding answers to the record."""

from ledger.api.run_base import RunBase


class Answering(RunBase):
    pass
