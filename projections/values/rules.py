"""The rule set values/1: one sentence held against one receipt."""

from projections.events.base import Body, Event
from projections.events.quotes import Finding, QuoteOutcome, QuoteSubmitted, QuoteVerdict, ValueStatus
from projections.ruleset import Refused, RunContext
from projections.values.record import ValueRecord


class Quotes:
    reads: frozenset[str] = frozenset()

    def __init__(self, context: RunContext) -> None:
        self._context = context

    def step(self, event: Event[Body]) -> QuoteVerdict | None:
        quote = event.body
        if not isinstance(quote, QuoteSubmitted):
            return None
        served = self._context.result(quote.receipt)
        if served is None:
            raise Refused(f"this run has no result with the receipt {quote.receipt[:80]!r}")
        record = ValueRecord()
        record.add_result(served.index, served.body)
        findings = record.check_answer(event.index, quote.sentence)
        return QuoteVerdict(
            rules="values/1", kind="quote", of=event.index, verdict=_outcome(findings), values=findings
        )


def _outcome(findings: tuple[Finding, ...]) -> QuoteOutcome:
    statuses = {finding.status for finding in findings}
    if ValueStatus.UNSUPPORTED in statuses:
        return QuoteOutcome.UNSUPPORTED
    if ValueStatus.UNCHECKED in statuses:
        return QuoteOutcome.UNREACHABLE
    if any(status.supported for status in statuses):
        return QuoteOutcome.SUPPORTED
    return QuoteOutcome.NOTHING_TO_CHECK
