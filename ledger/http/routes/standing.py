"""Rules, the gate on tool calls, people's decisions, and answers."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field, StrictBool
from starlette.concurrency import run_in_threadpool

from ledger.api.standing.answers import Answer
from ledger.api.standing.calls import Call
from ledger.api.standing.declarations import Declaration
from ledger.api.standing.opinions import Opinion
from ledger.errors import InputError
from ledger.http.access import PARTICIPANTS, REVIEWERS, WRITERS
from ledger.http.bodies import (
    MAX_INDEX,
    DecisionBody,
    Index,
    MaybeVerbatim,
    RequestBody,
    ScopedBody,
    Verbatim,
    text_in,
)
from ledger.http.endpoints import LedgerRoute, RunName, Visit
from ledger.http.problems import Withheld
from ledger.http.replies import JSON
from projections.events.standing import CallAction

router = APIRouter(tags=["Standing"], route_class=LedgerRoute)

CallIndex = Annotated[int, Path(ge=0, le=MAX_INDEX, description="The call's `index`.")]
AnswerIndex = Annotated[int, Path(ge=0, le=MAX_INDEX, description="The answer's `index`.")]

_POLL_SECONDS = 0.2
_RULES = {
    "type": "object",
    "description": "The rules, as in a rules file.",
    "examples": [{"posture": "guard"}],
}


@router.post(
    "/v1/runs/{run}/rules",
    dependencies=WRITERS,
    openapi_extra={"requestBody": {"content": {JSON: {"schema": _RULES}}}},
)
def declare(visit: Visit, run: RunName, body: bytes) -> Declaration:
    """Declare the rules that the run is held to. A change applies from the user's next message."""
    # `declare` would take any other text for the path of a file.
    if not (rules := text_in(body)).startswith("{"):
        raise InputError("The body must be the rules, as a JSON object.")
    return visit.run(run).declare(rules)


class CallRequest(ScopedBody):
    tool: str
    arguments: MaybeVerbatim = None
    call_id: str | None = None
    """The model's own id for the call."""
    why: str | None = None
    """The model's reason for it."""
    sources: MaybeVerbatim = None
    """Where the model says each argument came from."""


@router.post("/v1/runs/{run}/calls", dependencies=WRITERS)
def call(visit: Visit, run: RunName, body: CallRequest) -> Call:
    """Ask whether a tool call may run. The `action` is `run`, `reject` or `wait`."""
    return visit.run(run, body.scope).call(
        body.tool, body.arguments, call_id=body.call_id, why=body.why, sources=body.sources
    )


@router.get("/v1/runs/{run}/waiting", dependencies=PARTICIPANTS)
def waiting(visit: Visit, run: RunName) -> list[Call]:
    """List the calls that wait for a person, oldest first."""
    return visit.existing_run(run).waiting()


@router.get("/v1/runs/{run}/calls/{call}", dependencies=PARTICIPANTS)
async def decision(
    visit: Visit,
    run: RunName,
    call: CallIndex,
    timeout: Annotated[int, Query(ge=0, le=60, description="Seconds to wait for a person to decide.")] = 0,
) -> Call:
    """Say how a call stands now."""
    deadline = time.monotonic() + timeout
    target = await run_in_threadpool(visit.existing_run, run)
    while True:
        # It waits here and not on a thread, or enough waiting agents would leave none for the approval.
        current = await run_in_threadpool(target.decision, call)
        left = deadline - time.monotonic()
        if current.action is not CallAction.WAIT or left <= 0 or await visit.is_over():
            return current
        await asyncio.sleep(min(_POLL_SECONDS, left))


class DeclineRequest(DecisionBody):
    note: str = ""


class ApproveRequest(DeclineRequest):
    answers: MaybeVerbatim = None
    """An object with a value for each argument that the call `asks` about."""


@router.post("/v1/runs/{run}/calls/{call}/approve", dependencies=REVIEWERS)
def approve(visit: Visit, run: RunName, call: CallIndex, body: ApproveRequest) -> Call:
    """Approve a call or answer its question, under the token's name."""
    return visit.existing_run(run).approve(
        call, by=visit.reviewer(body.signed), answers=body.answers, note=body.note
    )


@router.post("/v1/runs/{run}/calls/{call}/decline", dependencies=REVIEWERS)
def decline(visit: Visit, run: RunName, call: CallIndex, body: DeclineRequest) -> Call:
    """Decline a call, under the token's name."""
    return visit.existing_run(run).decline(call, by=visit.reviewer(body.signed), note=body.note)


class AnswerRequest(ScopedBody):
    answer: Verbatim
    """Prose, or a structured value."""
    claims: MaybeVerbatim = None
    """Claims by receipt: `{"r12-3fa9": [claim]}`."""
    callbacks: Annotated[dict[str, StrictBool | None], Field(default_factory=dict)]
    """The outcome of each own rule that is declared as a callback."""
    none_found: StrictBool = False
    """The model's word that it reports finding nothing."""
    streamed: StrictBool = False
    """The user already has the text."""


@router.post("/v1/runs/{run}/answers", dependencies=WRITERS, responses={422: {"model": Withheld}})
def answer(visit: Visit, run: RunName, body: AnswerRequest) -> Answer:
    """Record an answer, and give its standing. Show the user `text`, which is null if it is to be revised."""
    return visit.run(run, body.scope).answer(
        body.answer,
        claims=body.claims,
        callbacks=body.callbacks,
        none_found=body.none_found,
        streamed=body.streamed,
    )


class SpanRequest(RequestBody):
    start: Index | None = None
    """In code points of the answer."""
    end: Index | None = None
    text: str | None = None
    """Words of the answer, in place of `start` and `end`."""
    note: str = ""


class OpinionRequest(RequestBody):
    by: str
    """The model's or the detector's name."""
    passed: StrictBool | None
    spans: Annotated[list[SpanRequest], Field(default_factory=list)]
    """What it objects to."""
    note: str = ""


@router.post("/v1/runs/{run}/answers/{answer}/judgements", dependencies=WRITERS)
def judge_answer(visit: Visit, run: RunName, answer: AnswerIndex, body: OpinionRequest) -> Opinion:
    """File a second opinion on an answer. It never moves the standing."""
    spans = [span.model_dump() for span in body.spans]
    return visit.existing_run(run).judge_answer(
        answer, by=body.by, passed=body.passed, spans=spans, note=body.note
    )


@dataclass(frozen=True)
class Raised:
    """`raised` has the versions that changed, as in `standing/2`."""

    run: str
    raised: tuple[str, ...]


@router.post("/v1/runs/{run}/versions", dependencies=WRITERS)
def raise_versions(visit: Visit, run: RunName) -> Raised:
    """Judge the rest of the run under this release's latest rules. Its earlier verdicts stay as they are."""
    target = visit.existing_run(run)
    return Raised(target.name, target.raise_versions())
