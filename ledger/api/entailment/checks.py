"""Checking claims against a result."""

from collections.abc import Iterable
from contextlib import suppress

from ledger.api.content import as_content
from ledger.api.journal import Journal
from ledger.api.receipts import Receipt, id_of
from ledger.errors import InputError, LimitError, NotFoundError
from ledger.explain.entailment.checked import Checked, describe_check
from ledger.store.history import StoredHistory
from projections.entailment.v1 import Malformed, OverLimit, parse_claim, submitted_claims
from projections.events.claims import ClaimsJudged, ClaimsSubmitted
from projections.events.conversation import ResultServed, receipt_id, receipt_index
from projections.exactjson import NotJson


def check(journal: Journal, receipt: Receipt | str, claims: object) -> Checked:
    body = ClaimsSubmitted(receipt=id_of(receipt), claims=as_content(claims, "list of claims"))
    named = [body.receipt, *_other_receipts(body.claims)]
    # Read now, so that remedies can still be made after the ledger is closed.
    results = journal.read(lambda history: _served(journal.id, history, named))
    if body.receipt not in results:
        raise NotFoundError(
            f"The run {journal.name!r} has no receipt {body.receipt!r}. `claimledger show RUN` lists them."
        )
    return describe_check(body, journal.verdict_on(body, ClaimsJudged), results.get)


def _served(run: str, history: StoredHistory, receipts: Iterable[str]) -> dict[str, ResultServed]:
    results = {}
    for receipt in dict.fromkeys(receipts):
        index = receipt_index(receipt)
        event = history.event(index) if index is not None and receipt == receipt_id(run, index) else None
        if event is not None and isinstance(event.body, ResultServed):
            results[receipt] = event.body
    return results


def _other_receipts(claims: str) -> list[str]:
    """The receipts that operands name. This is also where a submission that cannot be recorded is refused."""

    try:
        submitted = submitted_claims(claims)
    except NotJson as error:
        raise InputError(f"The claims, {error}. Give valid JSON.") from None
    except OverLimit as error:
        raise LimitError(f"The claims: {error}. Split them.") from None
    except ValueError as error:
        raise InputError(f"The claims: {error}. Give at least one claim.") from None
    receipts: list[str] = []
    for claim in submitted:
        with suppress(Malformed):
            receipts.extend(
                each.receipt for each in parse_claim(claim).references if each.receipt is not None
            )
    return receipts
