"""One client's use of a ledger: the run that it records in, and what else it may reach."""

import os
import secrets
import time
from collections.abc import Callable

from ledger.api.ledger import Ledger, connection_of
from ledger.api.run import Run, journal_of
from ledger.api.standing.declarations import rules_in_force
from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.rules.rules_file import rulebook, rules_text
from projections.versions import RULE_SETS

Warn = Callable[[str], None]


class Session:
    """When `confined`, receipts and captures of other runs are as good as unknown.

    It fails at once if the ledger cannot be written to, as an agent that has started cannot mend that.
    """

    def __init__(self, log: Ledger, run: str, *, confined: bool, rules: str | None, warn: Warn) -> None:
        self.log, self.run, self.confined, self.warn = log, _kept_current(log.run(run)), confined, warn
        # By tool, the receipt of its latest result.
        self.latest: dict[str, str] = {}
        self._own = {self.run.name}
        text = None if rules is None else _read_rules(rules)
        connection_of(log).unlock()
        if text is not None:
            self._declare(text)

    def receipt(self, reference: str) -> tuple[Run, str]:
        receipt = self.latest.get(reference, reference).strip()
        try:
            return self._reachable(self.log.run_of(receipt)), receipt
        except NotFoundError:
            raise NotFoundError(
                f"There is no receipt {receipt[:80]!r} here. Give the id that came with a tool's result,"
                " which looks like r12-3fa9."
            ) from None

    def run_of_capture(self, capture: str) -> Run:
        try:
            return self._reachable(self.log.run_of_source(capture))
        except NotFoundError:
            raise NotFoundError(
                f"There is no capture {capture[:80]!r} here. Give the id from source_capture,"
                " which looks like s12-3fa9."
            ) from None

    def new_run(self, prefix: str) -> str:
        self._own.add(name := fresh_name(prefix))
        return name

    def _reachable(self, run: Run) -> Run:
        if self.confined and run.name not in self._own:
            raise NotFoundError
        return _kept_current(run)

    def _declare(self, text: str) -> None:
        self.run.declare(text)
        # MCP carries no user's message, so rules that wait for the next turn might never gate a call.
        if rules_in_force(journal_of(self.run)) != rulebook(text):
            raise ConflictError(
                f"The run {self.run.name!r} is under way, so these rules apply only from the user's next"
                " message. Record one with `claimledger message user`, or give another --run."
            )


def _kept_current(run: Run) -> Run:
    """A run that is held to older rules moves to the latest, in the first commit that adds to it."""
    journal_of(run).raising = RULE_SETS
    return run


def fresh_name(prefix: str) -> str:
    return f"{prefix}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{secrets.token_hex(3)}"


def _read_rules(rules: str) -> str:
    if rules == "-":
        raise InputError("Standard input carries the protocol. Give --rules a file.")
    return rules_text(os.path.expanduser(rules))
