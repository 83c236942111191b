"""Choosing verdicts by their outcome."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from ledger.api.content import as_text
from ledger.errors import InputError
from projections.events.base import Verdict
from projections.events.claims import ClaimVerdict
from projections.events.evidence import Support
from projections.events.lifecycle import ClaimStatus
from projections.events.quotes import QuoteOutcome
from projections.events.standing import AnswerStanding, Applies, CallAction, Disposition

_KINDS = (AnswerStanding, ClaimVerdict, QuoteOutcome, Support, ClaimStatus, CallAction, Applies, Disposition)
OUTCOMES = sorted({str(word) for kind in _KINDS for word in kind} | {"serve", "hold-back", "not_evaluated"})


def verdict_filter(outcome: Iterable[str] | str | None, adverse: bool) -> Callable[[Verdict], bool]:
    """A misspelt outcome is refused, since an empty list would read as a clean record."""
    words = [as_text(word, "outcome") for word in ([outcome] if isinstance(outcome, str) else outcome or ())]
    for word in words:
        if word not in OUTCOMES:
            near = get_close_matches(word, OUTCOMES, 1)
            remedy = f"Try {near[0]}." if near else f"Use one of {', '.join(OUTCOMES)}."
            raise InputError(f"No verdict has the outcome {word[:80]!r}. {remedy}")
    return lambda verdict: (verdict.adverse or not adverse) and (not words or verdict.outcome in words)
