"""The record of a sourced claim, as users see it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256

from projections.events.encoding import bytes_of
from projections.events.evidence import Reservation
from projections.events.lifecycle import (
    Accepted,
    ClaimStatus,
    Excerpt,
    PassageScore,
    Rejected,
    Severity,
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
    # The sentences on either side of the excerpt.
    excerpt_before: str = ""
    excerpt_after: str = ""
    # The name of the person who found it.
    by: str = ""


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
    # "signed", "token" or "named": what shows that it was that person.
    attribution: str = "named"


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
class ReportLine:
    """Where a claim first stands in the latest edition of a report that has it, and how it reads there."""

    report: str
    line: int
    statement: str
    source_url: str


@dataclass(frozen=True)
class Scores:
    model: str
    revision: str
    scores: tuple[PassageScore, ...]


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
    # The id of the capture that was assessed, and the block in which `source_excerpt` begins.
    capture: str | None = None
    block: int | None = None
    rejected: tuple[Rejected, ...] = ()
    # Its status is a file's word, and was not worked out here.
    imported: bool = False
    # Its status rests on an import or a model.
    asserted: bool = False
    history: tuple[Move, ...] = ()
    # The sentences on either side of `source_excerpt`.
    excerpt_before: str = ""
    excerpt_after: str = ""
    # Of an unverified claim: what to read, the best first, and why the source's words were not enough.
    passages: tuple[Excerpt, ...] = ()
    reservation: Reservation | None = None
    # What a local model made of its latest assessment. No status rests on it.
    scored: Scores | None = None
    # Of a report's claim: its place, and whether the latest edition has dropped it.
    place: ReportLine | None = None
    removed: bool = False


def worst_first(claims: Iterable[SourcedClaim]) -> list[SourcedClaim]:
    """By status, then by the gravest deviation, and otherwise as given."""
    return sorted(
        claims,
        key=lambda claim: (_STATUS_RANKS[claim.status], min(map(severity_rank, claim.deviations), default=9)),
    )


def derived_id(prefix: str, seed: str) -> str:
    """A prefix and a UUID in the form of version 4, which is the same each time that it is read."""
    digits = sha256(bytes_of(f"{prefix} {seed}")).hexdigest()
    return f"{prefix}-{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:32]}"


def severity_rank(finding: Deviation | Accepted) -> int:
    """0 for the gravest."""
    return _SEVERITY_RANKS.get(finding.severity, len(_SEVERITY_RANKS))
