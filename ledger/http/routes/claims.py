"""The life of a sourced claim. Agents submit and verify, and only people review and resolve.

A retry gives the claims as they stand now.
"""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field

from ledger.explain.claim_records import SourcedClaim
from ledger.http.access import PARTICIPANTS, REVIEWERS, WRITERS, WRITERS_AND_REVIEWERS
from ledger.http.bodies import DecisionBody, Index, RequestBody
from ledger.http.endpoints import LedgerRoute, RunName, Unescaped, Visit
from projections.events.lifecycle import ClaimStatus, DeviationType, ResolutionAction, Severity

router = APIRouter(tags=["Sourced claims"], route_class=LedgerRoute)

ClaimId = Annotated[str, Path(description="A claim's id, or enough of its start."), Unescaped]


class SubmittedClaim(RequestBody):
    statement: str
    source_url: str
    source_title: str = ""


class SubmitRequest(RequestBody):
    claims: Annotated[list[SubmittedClaim], Field(min_length=1)]


@router.post("/v1/runs/{run}/claims", dependencies=WRITERS)
def submit_claims(visit: Visit, run: RunName, body: SubmitRequest) -> list[SourcedClaim]:
    """Record claims as `unverified`, all or none, under the token's name. That name cannot resolve them."""
    claims = [dict(claim) for claim in body.claims]
    return visit.log.claims.submit_many(claims, by=visit.name, agent=True, run=visit.run(run).name)


@router.get("/v1/runs/{run}/claims", dependencies=PARTICIPANTS)
def list_claims(
    visit: Visit,
    run: RunName,
    status: Annotated[tuple[ClaimStatus, ...], Query(description="Only these.")] = (),
    submitted_by: Annotated[str, Query(description="Only this submitter's.")] = "",
    removed: Annotated[bool, Query(description="Only those that their report no longer has.")] = False,
) -> list[SourcedClaim]:
    """List claims, worst first."""
    name = visit.existing_run(run).name
    return visit.log.claims.list(
        status=status or None, submitted_by=submitted_by or None, removed=removed, run=name
    )


class VerifyRequest(RequestBody):
    """With neither member, it takes the claims that are `unverified` or `source_unavailable`."""

    claims: tuple[str, ...] = ()
    """Ids."""
    status: tuple[ClaimStatus, ...] = ()


@router.post("/v1/runs/{run}/verifications", dependencies=WRITERS_AND_REVIEWERS)
def verify_claims(visit: Visit, run: RunName, body: VerifyRequest) -> list[SourcedClaim]:
    """Fetch each claim's source afresh and assess it, and give those claims, worst first."""
    limits, name = visit.service.fetching(), visit.existing_run(run).name
    return visit.log.claims.verify(*body.claims, status=body.status or None, limits=limits, run=name)


@router.get("/v1/runs/{run}/claims/{claim}", dependencies=PARTICIPANTS)
def show_claim(visit: Visit, run: RunName, claim: ClaimId) -> SourcedClaim:
    """Give one claim with its deviations, resolution and history."""
    return visit.log.claims.show(claim, run=visit.existing_run(run).name)


class PersonsFinding(RequestBody):
    type: DeviationType
    severity: Severity
    excerpt: str
    """The source's own words."""
    explanation: str


class ReviewRequest(RequestBody):
    """Give `findings` or `support`."""

    findings: tuple[PersonsFinding, ...] = ()
    support: str | None = None
    """The source's words that support the claim."""


@router.post("/v1/runs/{run}/claims/{claim}/review", dependencies=REVIEWERS)
def review_claim(visit: Visit, run: RunName, claim: ClaimId, body: ReviewRequest) -> SourcedClaim:
    """Verify a claim with what a person found. It is checked against the source, which is fetched afresh."""
    return visit.log.claims.review(
        claim,
        by=visit.name,
        findings=[dict(finding) for finding in body.findings],
        support=body.support,
        limits=visit.service.fetching(),
        run=visit.existing_run(run).name,
    )


@router.post("/v1/runs/{run}/claims/{claim}/withdraw", dependencies=REVIEWERS)
def withdraw_claim(visit: Visit, run: RunName, claim: ClaimId) -> SourcedClaim:
    """Withdraw all that people have found of a claim, and verify it without that."""
    return visit.log.claims.withdraw(
        claim, by=visit.name, limits=visit.service.fetching(), run=visit.existing_run(run).name
    )


class ResolveRequest(DecisionBody):
    action: ResolutionAction
    rationale: str
    statement: str | None = None
    """The new wording, for `corrected`."""
    source_url: str | None = None
    """With `source_title`, for `alternative_source`."""
    source_title: str | None = None
    seen: Index | None = None
    """The claim's `index` when the person read it. If it has changed since, nothing is recorded."""


@router.post("/v1/runs/{run}/claims/{claim}/resolve", dependencies=REVIEWERS)
def resolve_claim(visit: Visit, run: RunName, claim: ClaimId, body: ResolveRequest) -> SourcedClaim:
    """Record what a person decided about a deviated claim or a dead link, under the token's name."""
    claims, name = visit.log.claims, visit.existing_run(run).name
    return claims.resolve(
        claim if body.seen is None else replace(claims.show(claim, run=name), index=body.seen),
        body.action,
        by=visit.reviewer(body.signed),
        rationale=body.rationale,
        statement=body.statement,
        source_url=body.source_url,
        source_title=body.source_title,
        run=name,
    )
