"""Holding one sentence against one receipt."""

from ledger.api.run_base import RunBase


class Quoting(RunBase):
    pass
