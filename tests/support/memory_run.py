"""Folds a run in memory, through the same bytes and the same function as a ledger does."""

from projections.events.base import Event
from projections.events.conversation import ResultServed, receipt_id
from projections.events.encoding import decode, encode, salted
from projections.events.runs import RunOpened
from projections.fold import Fold
from projections.history import ListHistory
from tests.support.rule_versions import FIRST


class MemoryRun:
    """It is held to version 1 of each rule set, unless it is given other `versions`."""

    id = "ab" * 16

    def __init__(self, versions=FIRST, imported=None):
        self.history = ListHistory()
        self.fold = Fold(self.id, self.history)
        self.index = 0
        self.add(RunOpened(name="test", versions=versions, imported=imported))

    def add(self, body):
        """Fold an input, whose index is then `self.index`, and give its verdict."""
        stored = decode(body.TYPE, salted(encode(body), bytes(16)))
        event = Event(self.index + 2, "2026-01-01T00:00:00.000000Z", stored)
        verdict = self.fold.step(event)
        self.history.append(event)
        self.index = event.index
        return verdict

    def result(self, result, arguments="{}", tool="tool", **fields):
        """Serve a result, and give its receipt id."""
        self.add(ResultServed(tool=tool, arguments=arguments, result=result, **fields))
        return receipt_id(self.id, self.index)
