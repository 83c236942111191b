"""Recording what an agent was told, was served and did, and checking what it says of a result."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StrictBool

from ledger.api.entailment.quotes import Quoted
from ledger.api.receipts import Receipt
from ledger.errors import InputError
from ledger.explain.entailment.checked import Checked
from ledger.http.access import WRITERS
from ledger.http.bodies import Index, MaybeVerbatim, RequestBody, ScopedBody, Verbatim
from ledger.http.endpoints import LedgerRoute, RunName, Visit

router = APIRouter(tags=["Recording"], route_class=LedgerRoute)

MAX_BATCH = 10_000


@dataclass(frozen=True)
class Recorded:
    """`run` is the run's name, and `index` the event's."""

    run: str
    index: int


@dataclass(frozen=True)
class RecordedResult:
    """With `held_back`, the run's rules say that these rows must not be shown to the model."""

    receipt: str
    run: str
    index: int
    held_back: bool

    @classmethod
    def of(cls, receipt: Receipt, run: str) -> "RecordedResult":
        return cls(receipt.id, run, receipt.index, receipt.held_back)


class MessageRequest(ScopedBody):
    role: Literal["user", "system", "developer", "assistant"]
    text: str


@router.post("/v1/runs/{run}/messages", dependencies=WRITERS)
def message(visit: Visit, run: RunName, body: MessageRequest) -> Recorded:
    """Record what the user or the system said. A user's message starts a new turn, unless it has a scope."""
    target = visit.run(run, body.scope)
    return Recorded(target.name, target.message(body.role, body.text))


class ResultRequest(ScopedBody):
    tool: str | None = None
    """Required unless `call` is given."""
    arguments: MaybeVerbatim = None
    result: Verbatim
    """As the model was given it."""
    failed: StrictBool = False
    declare: MaybeVerbatim = None
    """Precision, labels, segments, cases and relations."""
    marks: MaybeVerbatim = None
    """Facts, absent, coverage and period."""
    call: Index | None = None
    """The call that this answers, which has the tool, the arguments and the scope."""
    read_only: StrictBool | None = None
    """Whether the tool changes nothing."""
    from_scope: str | None = None
    """The result is the reply of this sub-agent, and so is no evidence. It is a name within `scope`."""


@router.post("/v1/runs/{run}/results", dependencies=WRITERS)
def record(visit: Visit, run: RunName, body: ResultRequest) -> RecordedResult:
    """Record a tool's result, and give its receipt."""
    target = visit.run(run, body.scope)
    options = body.model_dump(include={"failed", "declare", "marks", "read_only", "from_scope"})
    if body.call is None:
        if body.tool is None:
            raise InputError('Give "tool", or the "call" that this result answers.')
        receipt = target.record(body.tool, body.arguments, body.result, **options)
    elif body.arguments is not None:
        raise InputError('A call has its own arguments. Give "call" or "arguments", not both.')
    elif body.scope is not None:
        raise InputError('A call has its own scope. Give "call" or "scope", not both.')
    elif body.tool in (None, (call := target.decision(body.call)).tool):
        receipt = target.finish(call, body.result, **options)
    else:
        raise InputError(f"Call {call.index} was to {call.tool!r}. Give that tool, or none.")
    return RecordedResult.of(receipt, target.name)


class BatchedResult(RequestBody):
    tool: str
    arguments: MaybeVerbatim = None
    result: Verbatim


class ResultsRequest(ScopedBody):
    results: Annotated[list[BatchedResult], Field(min_length=1, max_length=MAX_BATCH)]


@router.post("/v1/runs/{run}/results/batch", dependencies=WRITERS)
def record_many(visit: Visit, run: RunName, body: ResultsRequest) -> list[RecordedResult]:
    """Record many results in one commit: all of them, or none."""
    target = visit.run(run, body.scope)
    receipts = target.record_many((each.tool, each.arguments, each.result) for each in body.results)
    return [RecordedResult.of(receipt, target.name) for receipt in receipts]


class CheckRequest(RequestBody):
    receipt: str
    claims: Verbatim
    """A list of claims, or one: `{"op": "<=", "left": "sd", "right": 12, "scope": "marginal"}`."""


@router.post("/v1/runs/{run}/checks", dependencies=WRITERS)
def check(visit: Visit, run: RunName, body: CheckRequest) -> Checked:
    """Check claims against a result of the run. One that is not entailed comes back with its remedy."""
    return visit.existing_run(run).check(body.receipt, body.claims)


class QuoteRequest(RequestBody):
    receipt: str
    sentence: str


@router.post("/v1/runs/{run}/quotes", dependencies=WRITERS)
def quote(visit: Visit, run: RunName, body: QuoteRequest) -> Quoted:
    """Check that the figures, dates and identifiers of one sentence are in one result."""
    return visit.existing_run(run).quote(body.receipt, body.sentence)


class FindingRequest(RequestBody):
    text: str
    relies_on: tuple[str, ...] = ()
    """Receipts."""
    sets_aside: tuple[str, ...] = ()
    """Receipts."""


@router.post("/v1/runs/{run}/findings", dependencies=WRITERS)
def finding(visit: Visit, run: RunName, body: FindingRequest) -> Recorded:
    """File what the model says it found. It never supports an answer."""
    target = visit.run(run)
    return Recorded(
        target.name, target.finding(body.text, relies_on=body.relies_on, sets_aside=body.sets_aside)
    )


class StepRequest(RequestBody):
    name: str
    read: MaybeVerbatim = None
    """An object: the state that the step read."""
    wrote: MaybeVerbatim = None
    """An object: the state that it wrote."""
    failed: StrictBool = False


@router.post("/v1/runs/{run}/steps", dependencies=WRITERS)
def record_step(visit: Visit, run: RunName, body: StepRequest) -> Recorded:
    """Record a step of the agent's procedure."""
    target = visit.run(run)
    index = target.record_step(body.name, read=body.read, wrote=body.wrote, failed=body.failed)
    return Recorded(target.name, index)


class JudgeRequest(RequestBody):
    receipt: str
    by: str
    """The classifier's name."""
    passed: StrictBool | None
    note: str = ""


@router.post("/v1/runs/{run}/judgements", dependencies=WRITERS)
def judge(visit: Visit, run: RunName, body: JudgeRequest) -> Recorded:
    """File a classifier's view of a result. It never moves a standing."""
    target = visit.existing_run(run)
    return Recorded(target.name, target.judge(body.receipt, by=body.by, passed=body.passed, note=body.note))
