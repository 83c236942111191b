"""Routing tool calls through a run."""

from ledger.api.run_base import RunBase


class Calling(RunBase):
    pass
