"""Each sourced claim's record, read from a run's events and recorded verdicts. Nothing is assessed here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from projections import exactjson
from projections.events.base import VERDICT, Body, Event
from projections.events.encoding import bytes_of
from projections.events.evidence import SourceCaptured
from projections.events.lifecycle import (
    ClaimStatus,
    Rejected,
    Severity,
    StatementAssessed,
    StatementImported,
    StatementResolved,
    StatementSubmitted,
    StatusGiven,
)
from projections.lifecycle import wording
from projections.lifecycle.imported import Fields, fields_of, imported_claim, text_at

# The event types that `claim_records` needs. It passes over any others.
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
        )
    ),
)

_STATUS_RANKS = {status: rank for rank, status in enumerate(ClaimStatus)}
_SEVERITY_RANKS = {severity.value: rank for rank, severity in enumerate(Severity)}


@dataclass(frozen=True, slots=True)
class Deviation:
    """An imported one may have any words for its type and severity, and may lack any field."""

    id: str
    claim_id: str
    type: str
    severity: str
    source_excerpt: str
    explanation: str
    detected_at: str | None
    # "built-in", "model", "person" or "imported".
    assessor: str
    # The block of the claim's capture in which the excerpt begins.
    block: int | None = None


@dataclass(frozen=True, slots=True)
class Resolution:
    id: str
    claim_id: str
    action: str
    original_statement: str | None
    corrected_statement: str | None
    alternative_source_url: str | None
    alternative_source_title: str | None
    rationale: str
    resolved_by: str
    resolved_at: str | None


@dataclass(frozen=True, slots=True)
class Move:
    """A step in a claim's life: `submitted`, `verified`, `resolved`, `imported`, or an imported one."""

    event: str
    timestamp: str | None
    data: Mapping[str, object]
    # The event that holds it.
    index: int
    imported: bool = False


@dataclass(frozen=True, slots=True)
class SourcedClaim:
    id: str
    # These three are as the latest resolution left them.
    statement: str
    source_url: str
    source_title: str
    submitted_by: str
    submitted_at: str | None
    # The index of its latest event.
    index: int
    status: ClaimStatus = ClaimStatus.UNVERIFIED
    verified_at: str | None = None
    deviations: tuple[Deviation, ...] = ()
    resolution: Resolution | None = None
    source_excerpt: str | None = None
    verification_notes: str | None = None
    # The index of the capture that was assessed, and the block in which `source_excerpt` begins.
    capture: int | None = None
    block: int | None = None
    rejected: tuple[Rejected, ...] = ()
    # Its status is a file's word, and was not worked out here.
    imported: bool = False
    # Its status rests on an import or a model.
    asserted: bool = False
    history: tuple[Move, ...] = ()


def claim_records(events: Iterable[Event[Body]]) -> list[SourcedClaim]:
    """The claims of one run in the order submitted, from its events in log order, verdicts included."""
    claims: dict[str, SourcedClaim] = {}
    apply_events(claims, events)
    return list(claims.values())


def apply_events(claims: dict[str, SourcedClaim], events: Iterable[Event[Body]]) -> None:
    """Bring records up to date with later events."""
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
        elif isinstance(body, StatementAssessed | StatementResolved):
            move = body
        elif isinstance(body, StatusGiven) and move and move.claim == body.claim and body.claim in claims:
            claim = claims[body.claim]
            if isinstance(move, StatementAssessed):
                claims[claim.id] = _assessed(claim, move, body, event.time, captures.get(body.source))
            else:
                claims[claim.id] = _resolved(claim, move, body, event.time)
            move = None


def worst_first(claims: Iterable[SourcedClaim]) -> list[SourcedClaim]:
    """By status, then by the gravest deviation, and otherwise as given."""
    return sorted(
        claims, key=lambda claim: (_STATUS_RANKS[claim.status], min(map(_rank, claim.deviations), default=9))
    )


def derived_id(prefix: str, seed: str) -> str:
    """A prefix and a UUID in the form of version 4, which is the same each time that it is read."""
    digits = sha256(bytes_of(f"{prefix} {seed}")).hexdigest()
    return f"{prefix}-{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:32]}"


def as_imported(event: Event[StatementImported]) -> SourcedClaim:
    claim, record = event.body.claim, imported_claim(event.body.record)
    fields = record.fields
    listed, resolution = fields.get("deviations"), fields_of(fields.get("resolution"))
    deviations = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    arrival = Move("imported", event.time, {"status": record.status}, event.index, imported=True)
    return SourcedClaim(
        id=claim,
        statement=record.statement,
        source_url=record.source_url,
        source_title=record.source_title,
        submitted_by=text_at(fields, "submitted_by") or "",
        submitted_at=text_at(fields, "submitted_at"),
        index=event.index,
        status=record.status,
        verified_at=text_at(fields, "verified_at"),
        deviations=tuple(_imported_deviation(claim, each) for each in deviations),
        resolution=_imported_resolution(claim, resolution) if resolution else None,
        source_excerpt=text_at(fields, "source_excerpt"),
        verification_notes=text_at(fields, "verification_notes"),
        imported=True,
        asserted=True,
        history=(*_imported_moves(event), arrival),
    )


def _rank(deviation: Deviation) -> int:
    return _SEVERITY_RANKS.get(deviation.severity, len(_SEVERITY_RANKS))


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
) -> SourcedClaim:
    deviations = [
        Deviation(
            id=derived_id("dev", f"{claim.id} {verdict.of} {number}"),
            claim_id=claim.id,
            type=each.type,
            severity=each.severity,
            source_excerpt=each.excerpt.text,
            explanation=wording.explanation(each),
            detected_at=time,
            assessor=each.assessor,
            block=each.excerpt.block,
        )
        for number, each in enumerate(verdict.deviations)
    ]
    deviations.sort(key=_rank)
    gravest = min(verdict.deviations, key=lambda each: _SEVERITY_RANKS[each.severity], default=None)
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
        verification_notes=wording.notes(verdict, asked, captured),
        capture=verdict.source,
        block=excerpt.block if excerpt else None,
        rejected=verdict.rejected,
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
    )
    data = body.model_dump(exclude={"once", "claim", "seen"}, exclude_none=True)
    return replace(
        claim,
        index=verdict.of,
        statement=body.corrected_statement or claim.statement,
        source_url=body.alternative_source_url or claim.source_url,
        source_title=body.alternative_source_title or claim.source_title,
        status=verdict.status,
        resolution=resolution,
        imported=False,
        asserted=verdict.asserted,
        history=(*claim.history, Move("resolved", time, data, verdict.of)),
    )


def _imported_deviation(claim: str, fields: Fields) -> Deviation:
    names = ("id", "type", "severity", "source_excerpt", "explanation")
    own, kind, severity, excerpt, explanation = (text_at(fields, name) or "" for name in names)
    return Deviation(
        own, claim, kind, severity, excerpt, explanation, text_at(fields, "detected_at"), "imported"
    )


def _imported_resolution(claim: str, fields: Fields) -> Resolution:
    return Resolution(
        id=text_at(fields, "id") or "",
        claim_id=claim,
        action=text_at(fields, "action") or "",
        original_statement=text_at(fields, "original_statement"),
        corrected_statement=text_at(fields, "corrected_statement"),
        alternative_source_url=text_at(fields, "alternative_source_url"),
        alternative_source_title=text_at(fields, "alternative_source_title"),
        rationale=text_at(fields, "rationale") or "",
        resolved_by=text_at(fields, "resolved_by") or "",
        resolved_at=text_at(fields, "resolved_at"),
    )


def _imported_moves(event: Event[StatementImported]) -> list[Move]:
    """In order of time, which a history file need not be."""
    history = exactjson.read(event.body.history or "null")
    listed = history if isinstance(history, list) else fields_of(history).get("events")
    moves = [
        Move(
            text_at(each, "event") or "",
            text_at(each, "timestamp"),
            fields_of(each.get("data")),
            event.index,
            True,
        )
        for each in (listed if isinstance(listed, list) else [])
        if isinstance(each, dict)
    ]
    return sorted(moves, key=lambda move: move.timestamp or "")
