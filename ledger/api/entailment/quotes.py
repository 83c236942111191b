"""Holding one sentence against one receipt."""

from dataclasses import dataclass

from ledger.api.content import as_text
from ledger.api.journal import Journal
from ledger.api.receipts import Receipt, id_of
from ledger.errors import InputError
from ledger.explain import findings
from projections.events.quotes import (
    Finding,
    QuoteOutcome,
    QuoteSubmitted,
    QuoteVerdict,
    ValueStatus,
    flagged,
    spellings,
)


@dataclass(frozen=True, slots=True)
class Quoted:
    """How the values of a sentence stand against one result. It does not say that the sentence is true."""

    verdict: QuoteOutcome
    # The values that the result does not support or contradicts, as the sentence spells them.
    unsupported: tuple[str, ...]
    # The values that the result has only because the call's arguments had them.
    echoed: tuple[str, ...]
    values: tuple[Finding, ...]
    receipt: str
    # The index of the `quote.submitted` event.
    index: int
    # For each contradicted value, a sentence on what the result holds.
    contradictions: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.verdict is QuoteOutcome.SUPPORTED


def quote(journal: Journal, receipt: Receipt | str, sentence: str) -> Quoted:
    submitted = QuoteSubmitted(receipt=id_of(receipt), sentence=as_text(sentence, "sentence"))
    if not submitted.sentence.strip():
        raise InputError("The sentence is empty. Give the words that repeat the result's figures.")
    judged = journal.verdict_on(submitted, QuoteVerdict)
    return Quoted(
        verdict=judged.verdict,
        unsupported=flagged(judged.values),
        echoed=spellings(judged.values, ValueStatus.ECHOED),
        values=judged.values,
        receipt=submitted.receipt,
        index=judged.of,
        contradictions=findings.contradictions(judged.values),
    )
