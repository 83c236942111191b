"""Holding one sentence against one receipt."""

from dataclasses import dataclass

from ledger.api.content import as_text
from ledger.api.receipts import Receipt, id_of
from ledger.api.run_base import RunBase
from ledger.errors import InputError
from projections.events.quotes import (
    Finding,
    QuoteOutcome,
    QuoteSubmitted,
    QuoteVerdict,
    ValueStatus,
    spellings,
)


@dataclass(frozen=True, slots=True)
class Quoted:
    """How the values of a sentence stand against one result. It does not say that the sentence is true."""

    verdict: QuoteOutcome
    # The values that the result does not support, as the sentence spells them.
    unsupported: tuple[str, ...]
    # The values that the result has only because the call's arguments had them.
    echoed: tuple[str, ...]
    values: tuple[Finding, ...]
    receipt: str
    # The index of the `quote.submitted` event.
    index: int

    def __bool__(self) -> bool:
        return self.verdict is QuoteOutcome.SUPPORTED


class Quoting(RunBase):
    def quote(self, receipt: Receipt | str, sentence: str) -> Quoted:
        """Check that the figures, dates and identifiers of a sentence are in one result of this run."""
        submitted = QuoteSubmitted(receipt=id_of(receipt), sentence=as_text(sentence, "sentence"))
        if not submitted.sentence.strip():
            raise InputError("The sentence is empty. Give the words that repeat the result's figures.")
        recorded = self._commit(submitted)[0].verdict
        assert recorded and isinstance(recorded.body, QuoteVerdict)
        findings = recorded.body.values
        return Quoted(
            verdict=recorded.body.verdict,
            unsupported=spellings(findings, ValueStatus.UNSUPPORTED),
            echoed=spellings(findings, ValueStatus.ECHOED),
            values=findings,
            receipt=submitted.receipt,
            index=recorded.body.of,
        )
