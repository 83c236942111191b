"""Checking claims against a served result."""

from ledger.api.run_base import RunBase


class Checking(RunBase):
    pass
