"""One sentence held against one receipt."""

from collections.abc import Callable
from typing import Protocol

from projections.events.base import Body, Event
from projections.events.conversation import ResultServed
from projections.events.quotes import Finding, QuoteOutcome, QuoteSubmitted, QuoteVerdict, ValueStatus
from projections.ruleset import Refused, RunContext


class Record(Protocol):
    def add_result(self, index: int, body: ResultServed) -> None: ...

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]: ...


class Quotes:
    reads: frozenset[str] = frozenset()

    def __init__(self, context: RunContext, version: str, new_record: Callable[[], Record]) -> None:
        self._context, self._version, self._new_record = context, version, new_record

    def step(self, event: Event[Body]) -> QuoteVerdict | None:
        quote = event.body
        if not isinstance(quote, QuoteSubmitted):
            return None
        served = self._context.result(quote.receipt)
        if served is None:
            raise Refused(f"this run has no result with the receipt {quote.receipt[:80]!r}")
        record = self._new_record()
        record.add_result(served.index, served.body)
        findings = record.check_answer(event.index, quote.sentence)
        return QuoteVerdict(
            rules=self._version, kind="quote", of=event.index, verdict=_outcome(findings), values=findings
        )


def _outcome(findings: tuple[Finding, ...]) -> QuoteOutcome:
    statuses = {finding.status for finding in findings}
    if any(status.flagged for status in statuses):
        return QuoteOutcome.UNSUPPORTED
    if ValueStatus.UNCHECKED in statuses:
        return QuoteOutcome.UNREACHABLE
    if any(status.supported for status in statuses):
        return QuoteOutcome.SUPPORTED
    return QuoteOutcome.NOTHING_TO_CHECK
