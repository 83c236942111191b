"""Checking claims against a served result."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from ledger.api.content import as_content
from ledger.api.receipts import Receipt, id_of
from ledger.api.run_base import RunBase
from ledger.errors import InputError, LimitError, NotFoundError
from ledger.store.history import StoredHistory
from projections.events.claims import ClaimsJudged, ClaimsSubmitted
from projections.events.conversation import ResultServed, receipt_id, receipt_index
from projections.exactjson import NotJson

if TYPE_CHECKING:
    from ledger.api.entailment.checked import Checked


class Checking(RunBase):
    def check(self, receipt: Receipt | str, claims: object) -> "Checked":
        """Record claims about a result of this run, and give the verdict on each.

        `claims` is a list of claims, one claim or `{"claims": [...]}`, as JSON text or Python values. A claim
        that is not in the grammar is recorded, as `unreadable`.
        """
        from ledger.api.entailment.checked import describe_check

        body = ClaimsSubmitted(receipt=id_of(receipt), claims=as_content(claims, "list of claims"))
        named = [body.receipt, *_other_receipts(body.claims)]
        # Read now, so that remedies can still be made after the ledger is closed.
        results = self._read(lambda history: self._served(history, named))
        if body.receipt not in results:
            raise NotFoundError(
                f"The run {self.name!r} has no receipt {body.receipt!r}. `claimledger show RUN` lists them."
            )
        verdict = self._commit(body)[0].verdict
        assert verdict is not None and isinstance(verdict.body, ClaimsJudged)
        return describe_check(body, verdict.body, results.get)

    def _served(self, history: StoredHistory, receipts: Iterable[str]) -> dict[str, ResultServed]:
        results = {}
        for receipt in dict.fromkeys(receipts):
            index = receipt_index(receipt)
            event = (
                history.event(index) if index is not None and receipt == receipt_id(self.id, index) else None
            )
            if event is not None and isinstance(event.body, ResultServed):
                results[receipt] = event.body
        return results


def _other_receipts(claims: str) -> list[str]:
    """The receipts that operands name. This is also where a submission that cannot be recorded is refused."""
    from projections.entailment.v1 import Malformed, OverLimit, parse_claim, submitted_claims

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
