"""Tool calls at the gate. One may wait for a person, who decides later and from another process."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast
from weakref import WeakValueDictionary

from ledger.api.content import as_content, as_json, as_name, as_parsed, as_text
from ledger.api.journal import Journal
from ledger.api.receipts import Receipt, result_served
from ledger.api.reviewer import Reviewer, attributed, name_of
from ledger.api.standing.declarations import rules_in_force
from ledger.errors import CheckFailedError, InputError, NotFoundError
from ledger.explain import reasons
from ledger.explain.reasons import StatedReason
from ledger.rules.bodies import call_outcome
from ledger.rules.rules_file import rulebook
from ledger.store.history import StoredHistory
from projections import exactjson
from projections.events.base import Body
from projections.events.conversation import ResultServed
from projections.events.standing import (
    CallAction,
    CallRequested,
    CallVerdict,
    CheckName,
    Code,
    DecisionRecorded,
    Disposition,
    RulesDeclared,
    SchemaOutcome,
)
from projections.standing.v1 import Standing, arguments_of, parse_sources

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Call:
    # The index of the request, which is all that another process needs in order to approve or finish it.
    index: int
    tool: str
    # JSON text: what the tool is to be run with, defaults and a person's answers included.
    arguments: str
    action: CallAction
    # What to tell the model in place of a result. None if the action is `run`.
    message: str | None
    # What to ask the user, and the arguments that it is about. A call that waits without one needs approval.
    question: str | None
    asks: tuple[str, ...]
    # The policy halted the run, so no later call will run either.
    halted: bool
    reasons: tuple[StatedReason, ...]
    notes: tuple[StatedReason, ...]
    checks: dict[CheckName, Disposition]
    # The sub-agent that made it, if any.
    scope: str | None = None


# Calls that need not be read again when they finish, for as long as the caller holds them.
LetRun = WeakValueDictionary[int, Call]


class CallBlockedError(CheckFailedError):
    """The rules reject a call, or it waits for a person. The tool did not run, and `call` says why."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.call = call

    def __str__(self) -> str:
        return self.call.message or ""


class HeldBackError(CheckFailedError):
    """A tool ran, and its rows do not fit the declared columns. They are recorded under `receipt`."""

    def __init__(self, receipt: Receipt) -> None:
        super().__init__(receipt)
        self.receipt = receipt

    def __str__(self) -> str:
        return f"The rows of {self.receipt.tool} were held back, as they do not fit the declared columns."


def failure_text(error: BaseException) -> str:
    """The result of a tool that raised."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def index_of(call: Call | int) -> int:
    index = call.index if isinstance(call, Call) else call
    if type(index) is not int or not 0 <= index < 2**62:
        raise InputError("A call is given as a Call, or as its index.")
    return index


def call_of(request: CallRequested, verdict: CallVerdict, rules: str | None) -> Call:
    """`rules` is the text of those that the verdict was made under. Only a question needs it."""
    arguments = request.arguments
    if verdict.supplied:
        given, supplied = exactjson.read(arguments or "{}"), exactjson.read(verdict.supplied)
        if isinstance(given, dict) and isinstance(supplied, dict):
            arguments = exactjson.dumps(given | supplied)
    questions = _questions(request, verdict, rules) if rules and verdict.action is CallAction.WAIT else {}
    return Call(
        index=verdict.of if verdict.call is None else verdict.call,
        tool=request.tool,
        arguments=arguments,
        action=verdict.action,
        message=reasons.call_message(verdict),
        question=" ".join(dict.fromkeys(questions.values())) or None,
        asks=tuple(questions),
        halted=any(reason.code is Code.RUN_HALTED for reason in verdict.reasons),
        reasons=reasons.stated(verdict.reasons),
        notes=reasons.stated(verdict.notes),
        checks=reasons.dispositions(verdict),
        scope=request.scope,
    )


def _questions(request: CallRequested, verdict: CallVerdict, rules: str) -> dict[str, str]:
    declared, given = rulebook(rules).tool(request.tool).arguments, exactjson.read(request.arguments)
    questions = {}
    for reason in verdict.reasons:
        for name in reason.values:
            if reason.code is Code.ARGUMENT_MISSING and name in declared:
                questions[name] = declared[name].ask
            elif reason.code is Code.ARGUMENT_UNCONFIRMED and isinstance(given, dict):
                questions[name] = f"Is {exactjson.dumps(given.get(name))} the right {name}?"
    return questions


def request(
    journal: Journal,
    let_run: LetRun,
    tool: str,
    arguments: object,
    call_id: str | None,
    why: str | None,
    sources: object,
) -> Call:
    name = as_name(tool, "tool's name")
    text = "{}" if arguments is None else as_content(arguments, "arguments")
    cited = None if sources is None else as_parsed(sources, "sources", parse_sources)
    call_id = None if call_id is None else as_text(call_id, "call's id")
    why = None if why is None else as_text(why, "reason for the call")
    declared = rules_in_force(journal).tool(name)
    given = arguments_of(text) if declared.schema else None
    outcome = None if given is None else call_outcome(declared, given | declared.defaults(given))
    body = CallRequested(
        tool=name,
        arguments=text,
        call_id=call_id,
        validated=outcome,
        why=why,
        sources=cited,
        scope=journal.scope,
    )
    call = _commit(journal, body, body)
    if call.action is CallAction.RUN:
        let_run[call.index] = call
    return call


def result_of(journal: Journal, let_run: LetRun, call: Call | int) -> Callable[..., ResultServed]:
    """`result_served`, with the call's own part filled in."""
    made = call if isinstance(call, Call) and let_run.get(call.index) is call else decision(journal, call)
    return partial(result_served, made.tool, made.arguments, call=made.index, scope=made.scope)


def waiting(journal: Journal) -> list[Call]:
    indexes = journal.state(lambda fold: sorted(cast(Standing, fold.rule_set("standing")).state.waiting))
    return journal.read(lambda history: _currents(history, indexes)) if indexes else []


def decision(journal: Journal, call: Call | int, timeout: float = 0) -> Call:
    index, deadline = index_of(call), time.monotonic() + timeout
    while True:
        current = journal.read(lambda history: _currents(history, [index]))[0]
        left = deadline - time.monotonic()
        if current.action is not CallAction.WAIT or left <= 0:
            return current
        time.sleep(min(_POLL_SECONDS, left))


def decide(
    journal: Journal, call: Call | int, by: str | Reviewer, note: str, given: object, *, approved: bool
) -> Call:
    answers = None if given is None else as_json(given, "answers")[0]
    person, remark, current = (
        as_name(name_of(by), "person's name"),
        as_text(note, "note"),
        decision(journal, call),
    )
    body = DecisionRecorded(
        call=current.index,
        by=person,
        approved=approved,
        answers=answers,
        validated=_validated(journal, current, answers) if approved else None,
        note=remark,
    )
    request = journal.read(lambda history: _body(history, current.index))
    assert isinstance(request, CallRequested)
    return _commit(journal, request, attributed(journal, by, body))


def as_asked(journal: Journal, asked: Call | int, current: Call) -> Call:
    """Where the ledger redacts, a caller who holds the call as it was made gets its real arguments back."""
    redactor = journal.connection.redactor
    if redactor is None or not isinstance(asked, Call):
        return current
    given, now = arguments_of(asked.arguments), arguments_of(current.arguments)
    if given is None or now is None:
        return replace(current, arguments=asked.arguments)
    added = {name: value for name, value in now.items() if name not in given or name in asked.asks}
    supplied = arguments_of(redactor.supplied(journal.id, exactjson.dumps(added))) or {}
    return replace(current, arguments=exactjson.dumps(given | supplied))


def _validated(journal: Journal, call: Call, answers: str | None) -> SchemaOutcome | None:
    tool, given = rules_in_force(journal).tool(call.tool), arguments_of(answers or "{}") or {}
    arguments = (arguments_of(call.arguments) or {}) | {k: v for k, v in given.items() if k in call.asks}
    outcome = call_outcome(tool, arguments | tool.defaults(arguments))
    if outcome and outcome.errors and call.asks:
        raise InputError(f"The answers do not fit the schema of {call.tool}: {'; '.join(outcome.errors)}.")
    return outcome


def _commit(journal: Journal, request: CallRequested, body: CallRequested | DecisionRecorded) -> Call:
    verdict = journal.verdict_on(body, CallVerdict)
    waits = verdict.action is CallAction.WAIT
    return call_of(
        request, verdict, journal.read(lambda history: _rules(history, verdict)) if waits else None
    )


def _body(history: StoredHistory, index: int | None) -> Body | None:
    event = None if index is None else history.event(index)
    return event.body if event else None


def _rules(history: StoredHistory, verdict: CallVerdict) -> str | None:
    declared = _body(history, verdict.under)
    return declared.rules if isinstance(declared, RulesDeclared) else None


def _currents(history: StoredHistory, indexes: list[int]) -> list[Call]:
    asked = [_asked(history, index) for index in indexes]
    verdicts = {index: verdict for index, _, verdict in asked}
    if waits := {index for index, verdict in verdicts.items() if verdict.action is CallAction.WAIT}:
        # A decision changes how it stands, and so may a repeat of the request under other rules.
        for event in history.events([DecisionRecorded.TYPE, CallRequested.TYPE], min(waits)):
            later = _body(history, event.index + 1)
            if isinstance(later, CallVerdict) and later.call is not None and later.call in waits:
                verdicts[later.call] = later
    return [
        call_of(request, verdicts[index], _rules(history, verdicts[index])) for index, request, _ in asked
    ]


def _asked(history: StoredHistory, index: int) -> tuple[int, CallRequested, CallVerdict]:
    """The call at an index, or the one that it repeats."""
    request, verdict = _body(history, index), _body(history, index + 1)
    if not isinstance(request, CallRequested) or not isinstance(verdict, CallVerdict):
        raise NotFoundError(
            f"Event {index} is not a call in this run. `claimledger show RUN` lists its events."
        )
    return (index, request, verdict) if verdict.call is None else _asked(history, verdict.call)
