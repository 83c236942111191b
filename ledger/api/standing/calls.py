"""A tool call with the gate's decision, as callers are given it."""

from dataclasses import dataclass

from ledger.api.receipts import Receipt
from ledger.errors import CheckFailedError, InputError
from ledger.explain import reasons
from ledger.explain.reasons import StatedReason
from ledger.rules.rules_file import rulebook
from projections import exactjson
from projections.events.standing import CallAction, CallRequested, CallVerdict, CheckName, Code, Disposition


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
