"""Capturing sources, and looking for claims in them."""

from ledger.api.run_base import RunBase


class Sourcing(RunBase):
    pass
