"""Calls that wait for a person, who may decide much later and from another process."""

import time
from typing import TYPE_CHECKING, cast

from ledger.api.content import as_json, as_name, as_text
from ledger.api.standing.calls import Call, call_of, index_of
from ledger.api.standing.declarations import Declaring
from ledger.errors import InputError, NotFoundError
from ledger.store.history import StoredHistory
from projections.events.base import Body
from projections.events.standing import (
    CallAction,
    CallRequested,
    CallVerdict,
    DecisionRecorded,
    RulesDeclared,
    SchemaOutcome,
)

if TYPE_CHECKING:
    from ledger.store.transaction import Recorded
    from projections.standing.v1 import Standing

_POLL_SECONDS = 0.2


class Approving(Declaring):
    def waiting(self) -> list[Call]:
        """The calls that the run is waiting on, oldest first."""
        indexes = self._state(lambda fold: sorted(cast("Standing", fold.rule_set("standing")).state.waiting))
        return [self.decision(index) for index in indexes]

    def decision(self, call: Call | int, *, timeout: float = 0) -> Call:
        """How a call stands now. With `timeout`, wait up to that many seconds for a person to decide."""
        index, deadline = index_of(call), time.monotonic() + timeout
        while True:
            current = self._read(lambda history: _current(history, index))
            left = deadline - time.monotonic()
            if current.action is not CallAction.WAIT or left <= 0:
                return current
            time.sleep(min(_POLL_SECONDS, left))

    def approve(self, call: Call | int, *, by: str, answers: object = None, note: str = "") -> Call:
        """Record that a person approves a call, or answers its question, and give the gate's new decision.

        `answers` has a value for each argument in `call.asks`. One that the model gave may be left out, which
        confirms it. An answer is not an approval: the call may then wait for that too.
        """
        text = None if answers is None else as_json(answers, "answers")[0]
        return self._decide(call, by, note, approved=True, answers=text)

    def decline(self, call: Call | int, *, by: str, note: str = "") -> Call:
        """Record that a person declines a call, which is then rejected."""
        return self._decide(call, by, note, approved=False, answers=None)

    def _decide(self, call: Call | int, by: str, note: str, *, approved: bool, answers: str | None) -> Call:
        person, remark, current = as_name(by, "person's name"), as_text(note, "note"), self.decision(call)
        body = DecisionRecorded(
            call=current.index,
            by=person,
            approved=approved,
            answers=answers,
            validated=self._validated(current, answers) if approved else None,
            note=remark,
        )
        request = self._read(lambda history: _body(history, current.index))
        assert isinstance(request, CallRequested)
        return self._call_of(request, self._commit(body)[0])

    def _validated(self, call: Call, answers: str | None) -> SchemaOutcome | None:
        """A slip is refused and not recorded, so that the person can try again."""
        from ledger.rules.bodies import call_outcome
        from projections.standing.v1 import arguments_of

        tool, given = self._rules().tool(call.tool), arguments_of(answers or "{}") or {}
        arguments = (arguments_of(call.arguments) or {}) | {k: v for k, v in given.items() if k in call.asks}
        outcome = call_outcome(tool, arguments | tool.defaults(arguments))
        if outcome and outcome.errors and call.asks:
            raise InputError(
                f"The answers do not fit the schema of {call.tool}: {'; '.join(outcome.errors)}."
            )
        return outcome

    def _call_of(self, request: CallRequested, recorded: "Recorded") -> Call:
        verdict = recorded.verdict and recorded.verdict.body
        assert isinstance(verdict, CallVerdict)
        waits = verdict.action is CallAction.WAIT
        return call_of(
            request, verdict, self._read(lambda history: _rules(history, verdict)) if waits else None
        )


def _body(history: StoredHistory, index: int | None) -> Body | None:
    event = None if index is None else history.event(index)
    return event.body if event else None


def _rules(history: StoredHistory, verdict: CallVerdict) -> str | None:
    declared = _body(history, verdict.under)
    return declared.rules if isinstance(declared, RulesDeclared) else None


def _current(history: StoredHistory, index: int) -> Call:
    request, verdict = _body(history, index), _body(history, index + 1)
    if not isinstance(request, CallRequested) or not isinstance(verdict, CallVerdict):
        raise NotFoundError(
            f"Event {index} is not a call in this run. `claimledger show RUN` lists its events."
        )
    if verdict.call is not None:
        return _current(history, verdict.call)
    if verdict.action is CallAction.WAIT:
        # A decision changes how it stands, and so may a repeat of the request under other rules.
        for event in history.events([DecisionRecorded.TYPE, CallRequested.TYPE], index):
            later = _body(history, event.index + 1)
            if isinstance(later, CallVerdict) and later.call == index:
                verdict = later
    return call_of(request, verdict, _rules(history, verdict))
