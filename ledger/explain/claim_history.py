"""Each sourced claim's record, read from a run's events and recorded verdicts. Nothing is assessed here."""

from collections.abc import Iterable
from dataclasses import replace

from ledger.explain import claim_sentences
from ledger.explain.claim_records import (
    Deviation,
    Move,
    ReportLine,
    Resolution,
    Scores,
    SourcedClaim,
    derived_id,
    severity_rank,
)
from ledger.explain.decisions import attribution
from ledger.explain.imported_claims import as_imported
from projections.events.base import VERDICT, Body, Event
from projections.events.evidence import SourceCaptured, capture_id
from projections.events.lifecycle import (
    ClaimStatus,
    StatementAssessed,
    StatementImported,
    StatementResolved,
    StatementScored,
    StatementSubmitted,
    StatusGiven,
)
from projections.events.reports import ReportSubmitted

# The event types that `apply_events` needs. It passes over any others.
RECORD_TYPES = (
    VERDICT,
    *(
        each.TYPE
        for each in (
            SourceCaptured,
            StatementSubmitted,
            StatementAssessed,
            StatementResolved,
            StatementImported,
            StatementScored,
            ReportSubmitted,
        )
    ),
)


def apply_events(claims: dict[str, SourcedClaim], events: Iterable[Event[Body]], run: str) -> None:
    """Bring records up to date with later events, verdicts included, of the run with this id."""
    captures: dict[int | None, SourceCaptured] = {}
    move: StatementAssessed | StatementResolved | None = None
    for event in events:
        body = event.body
        if isinstance(body, SourceCaptured):
            captures[event.index] = body
        elif isinstance(body, StatementSubmitted):
            claims[body.claim] = _submitted(body, event.index, event.time)
        elif isinstance(body, StatementImported):
            claims[body.claim] = as_imported(Event(event.index, event.time, body))
        elif isinstance(body, StatementScored):
            if body.claim in claims and claims[body.claim].index == body.assessment:
                scored = Scores(body.model, body.revision, body.scores)
                claims[body.claim] = replace(claims[body.claim], scored=scored)
        elif isinstance(body, ReportSubmitted):
            _place(claims, body)
        elif isinstance(body, StatementAssessed | StatementResolved):
            move = body
        elif isinstance(body, StatusGiven) and move and move.claim == body.claim and body.claim in claims:
            claim = claims[body.claim]
            if isinstance(move, StatementAssessed):
                claims[claim.id] = _assessed(claim, move, body, event.time, captures.get(body.source), run)
            else:
                claims[claim.id] = _resolved(claim, move, body, event.time)
            move = None


def _place(claims: dict[str, SourcedClaim], report: ReportSubmitted) -> None:
    placed = {each.claim: each for each in reversed(report.claims)}
    for claim in list(claims.values()):
        if here := placed.get(claim.id):
            place = ReportLine(report.name, here.line, here.statement, here.source_url)
            claims[claim.id] = replace(claim, place=place, removed=False)
        elif claim.place and claim.place.report == report.name:
            claims[claim.id] = replace(claim, removed=True)


def _submitted(body: StatementSubmitted, index: int, time: str) -> SourcedClaim:
    data = {"statement": body.statement, "source_url": body.source_url, "submitted_by": body.submitted_by}
    return SourcedClaim(
        id=body.claim,
        statement=body.statement,
        source_url=body.source_url,
        source_title=body.source_title,
        submitted_by=body.submitted_by,
        submitted_at=time,
        index=index,
        history=(Move("submitted", time, data, index),),
    )


def _assessed(
    claim: SourcedClaim,
    asked: StatementAssessed,
    verdict: StatusGiven,
    time: str,
    captured: SourceCaptured | None,
    run: str,
) -> SourcedClaim:
    deviations = [
        Deviation(
            id=derived_id("dev", f"{claim.id} {verdict.of} {number}"),
            claim_id=claim.id,
            type=each.type,
            severity=each.severity,
            source_excerpt=each.excerpt.text,
            explanation=claim_sentences.explanation(each),
            detected_at=time,
            assessor=each.assessor,
            block=each.excerpt.block,
            excerpt_before=each.excerpt.before,
            excerpt_after=each.excerpt.after,
            by=each.by,
        )
        for number, each in enumerate(verdict.deviations)
    ]
    deviations.sort(key=severity_rank)
    gravest = min(verdict.deviations, key=severity_rank, default=None)
    excerpt = gravest.excerpt if gravest else verdict.support
    data = {"status": verdict.status, "deviations_count": len(deviations)}
    return replace(
        claim,
        index=verdict.of,
        status=verdict.status,
        verified_at=None if verdict.status is ClaimStatus.UNVERIFIED else time,
        deviations=tuple(deviations),
        resolution=None,
        source_excerpt=excerpt.text if excerpt else None,
        verification_notes=claim_sentences.notes(verdict, asked, captured),
        capture=None if verdict.source is None else capture_id(run, verdict.source),
        block=excerpt.block if excerpt else None,
        rejected=verdict.rejected,
        excerpt_before=excerpt.before if excerpt else "",
        excerpt_after=excerpt.after if excerpt else "",
        passages=verdict.passages,
        reservation=verdict.reservation,
        scored=None,
        imported=False,
        asserted=verdict.asserted,
        history=(*claim.history, Move("verified", time, data, verdict.of)),
    )


def _resolved(claim: SourcedClaim, body: StatementResolved, verdict: StatusGiven, time: str) -> SourcedClaim:
    resolution = Resolution(
        id=derived_id("res", f"{claim.id} {verdict.of}"),
        claim_id=claim.id,
        action=body.action,
        original_statement=claim.statement,
        corrected_statement=body.corrected_statement,
        alternative_source_url=body.alternative_source_url,
        alternative_source_title=body.alternative_source_title,
        rationale=body.rationale,
        resolved_by=body.resolved_by,
        resolved_at=time,
        attribution=attribution(body).value,
    )
    data = body.model_dump(exclude={"once", "redacted", "claim", "seen"}, exclude_none=True)
    return replace(
        claim,
        index=verdict.of,
        statement=body.corrected_statement or claim.statement,
        source_url=body.alternative_source_url or claim.source_url,
        source_title=body.alternative_source_title or claim.source_title,
        status=verdict.status,
        resolution=resolution,
        scored=None,
        imported=False,
        asserted=verdict.asserted,
        history=(*claim.history, Move("resolved", time, data, verdict.of)),
    )
