"""The sentences that go with verdicts: reasons, accounts, intervals and remedies.

They are in no event, so no signature covers them, and the page marks each as worded for the report.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ledger.audit.contents import VerifiedRow, readable
from ledger.errors import DamageError
from ledger.explain import claim_sentences, reasons
from ledger.explain.accounts import Account, accounts
from ledger.explain.entailment.checked import describe_check
from projections.entailment.v1 import submitted_claims
from projections.events.base import Body
from projections.events.claims import ClaimsJudged, ClaimsSubmitted
from projections.events.conversation import ResultServed, receipt_id, receipt_index
from projections.events.evidence import SourceCaptured
from projections.events.lifecycle import StatementAssessed, StatusGiven
from projections.events.standing import AnswerServed, AnswerVerdict, Checked

_SECTIONS = ("rules", "done", "checked", "not_checked", "found", "opinions")

_Remarks = dict[str, object]


@dataclass
class Commentary:
    # By the index of the input that a verdict is on.
    on: dict[int, _Remarks] = field(default_factory=dict)
    # Accounts repeat themselves, so each names its statements by their places here.
    statements: dict[tuple[str, str, tuple[int, ...]], int] = field(default_factory=dict)

    def add(self, rows: Sequence[VerifiedRow], *, whole: bool = True) -> None:
        """Take one run. What cannot be read gets no remark: replay has reported it.

        Unless it is `whole` it gets no account, which would say that nothing else was asked or done.
        """
        events = list(readable(rows))
        bodies = {event.index: event.body for event in events}
        results = {
            receipt_id(rows[0].run, index): body
            for index, body in bodies.items()
            if isinstance(body, ResultServed)
        }
        for verdict in bodies.values():
            if isinstance(verdict, Checked | ClaimsJudged | StatusGiven):
                with suppress(DamageError, ValueError):
                    self.on[verdict.of] = _remarks(verdict, bodies, results)
        for account in accounts(events) if whole else ():
            self.on.setdefault(account.index, {}).update(line=account.line, account=self._account(account))

    def _account(self, account: Account) -> _Remarks:
        # The question is shown from its own event.
        told: _Remarks = {"asked": [index for each in account.asked for index in each.events]}
        for section in _SECTIONS:
            told[section] = [
                self.statements.setdefault((each.text, each.rests_on, each.events), len(self.statements))
                for each in getattr(account, section)
            ]
        return told

    def __json__(self) -> dict[str, object]:
        return {
            "on": {index: each for index, each in self.on.items() if each},
            "statements": [*self.statements],
        }


def _remarks(
    verdict: Checked | ClaimsJudged | StatusGiven, bodies: dict[int, Body], results: dict[str, ResultServed]
) -> _Remarks:
    asked = bodies.get(verdict.of)
    remarks: _Remarks = {}
    if isinstance(verdict, Checked):
        values = verdict.values if isinstance(verdict, AnswerVerdict) else ()
        remarks["reasons"] = [reasons.sentence(reason, values) for reason in verdict.reasons]
        remarks["notes"] = [reasons.sentence(note, values) for note in verdict.notes]
    if isinstance(verdict, ClaimsJudged) and isinstance(asked, ClaimsSubmitted):
        remarks["claims"] = list(_claims(asked, verdict, results))
    if isinstance(verdict, AnswerVerdict) and isinstance(asked, AnswerServed):
        remarks["claims"] = list(_attached(asked, verdict, results))
    if isinstance(verdict, StatusGiven) and isinstance(asked, StatementAssessed):
        source = None if verdict.source is None else bodies.get(verdict.source)
        remarks["line"] = claim_sentences.notes(
            verdict, asked, source if isinstance(source, SourceCaptured) else None
        )
        remarks["deviations"] = [claim_sentences.explanation(each) for each in verdict.deviations]
    return {name: remark for name, remark in remarks.items() if remark}


def _attached(
    answer: AnswerServed, verdict: AnswerVerdict, results: dict[str, ResultServed]
) -> Iterator[_Remarks]:
    start = 0
    for each in answer.claims:
        stop = start + len(submitted_claims(each.claims))
        judged = ClaimsJudged(
            rules=verdict.rules, kind="claims", of=verdict.of, claims=verdict.claims[start:stop]
        )
        yield from _claims(ClaimsSubmitted(receipt=each.receipt, claims=each.claims), judged, results)
        start = stop


def _claims(
    asked: ClaimsSubmitted, judged: ClaimsJudged, results: dict[str, ResultServed]
) -> Iterator[_Remarks]:
    def earlier(receipt: str) -> ResultServed | None:
        return results[receipt] if receipt in results and (receipt_index(receipt) or 0) < judged.of else None

    for claim in describe_check(asked, judged, earlier).claims:
        parts = {"formula": claim.formula, "left": claim.left, "right": claim.right, "remedy": claim.remedy}
        yield {name: str(part) for name, part in parts.items() if part is not None}
