"""The life of a sourced claim. These events say `statement`, since `claims.submitted` is entailment's."""

from enum import StrEnum
from typing import ClassVar, Literal

from projections.events.base import Input, JsonText, Model, Text, Verdict
from projections.events.evidence import Reservation

# How an exchange's `error` begins when the model answered, but gave no whole reply.
REFUSED, CUT_OFF = "refused: ", "cut off: "


class ClaimStatus(StrEnum):
    """Worst first."""

    DEVIATED = "deviated"
    SOURCE_UNAVAILABLE = "source_unavailable"
    UNVERIFIED = "unverified"
    RESOLVED = "resolved"
    VERIFIED = "verified"


class DeviationType(StrEnum):
    MISQUOTATION = "misquotation"
    UNSUPPORTED_CONCLUSION = "unsupported_conclusion"
    SELECTIVE_OMISSION = "selective_omission"
    DATA_STALENESS = "data_staleness"
    SOURCE_CONTRADICTION = "source_contradiction"


class Severity(StrEnum):
    """Worst first."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class ResolutionAction(StrEnum):
    CORRECTED = "corrected"
    DISPUTED = "disputed"
    ALTERNATIVE_SOURCE = "alternative_source"
    DISCARDED = "discarded"
    ACCEPTED_OVERRIDE = "accepted_override"


class Assessor(StrEnum):
    BUILT_IN = "built-in"
    MODEL = "model"
    PERSON = "person"


class Exchange(Model):
    """One question put to a model. It has a reply or an error, and never the address or the key."""

    model: Text
    instructions: Text
    prompt: Text
    reply: Text | None = None
    error: Text | None = None


class Offered(Model):
    """A finding as a person or a model gave it, before code has checked it."""

    type: DeviationType
    severity: Severity
    excerpt: Text
    explanation: Text


class PersonsView(Model):
    by: Text
    findings: tuple[Offered, ...] = ()
    # The source's words that this person takes to support the claim.
    support: Text | None = None


class StatementSubmitted(Input):
    TYPE = "statement.submitted"
    JUDGED_BY = "lifecycle"

    claim: Text
    statement: Text
    source_url: Text
    source_title: Text = ""
    submitted_by: Text
    # The submitter is an agent, so that name cannot resolve the claim.
    agent: bool = False


class StatementAssessed(Input):
    """Assess a claim against the latest capture of its source, with whatever a model or a person said."""

    TYPE = "statement.assessed"
    JUDGED_BY = "lifecycle"
    ADDED: ClassVar = {"withdraws": "lifecycle/2"}

    claim: Text
    # The index of the capture of a copy that a person supplied, to be read in place of the claim's address.
    copy_at: int | None = None
    exchange: Exchange | None = None
    person: PersonsView | None = None
    # The index of the claim's latest event when it was read. The move is refused if there is a later one.
    seen: int | None = None
    # The person withdraws all that people found or supported before.
    withdraws: bool = False


class StatementResolved(Input):
    TYPE = "statement.resolved"
    JUDGED_BY = "lifecycle"
    ADDED: ClassVar = dict.fromkeys(("signed", "token"))

    claim: Text
    action: ResolutionAction
    rationale: Text
    resolved_by: Text
    corrected_statement: Text | None = None
    alternative_source_url: Text | None = None
    alternative_source_title: Text | None = None
    seen: int | None = None
    # A note signed with the person's own key, and the server's word that it came with their token.
    signed: Text | None = None
    token: bool = False


class StatementImported(Input):
    """One claim of a cogni-claims registry and its history file, with every field that they had."""

    TYPE = "statement.imported"
    JUDGED_BY = "lifecycle"

    claim: Text
    record: JsonText
    history: JsonText | None = None


class FileImported(Input):
    """The rest of a cogni-claims folder, kept to be exported. `claims.json` is here without its claims."""

    TYPE = "file.imported"

    path: Text
    content: JsonText


class AdviceRecorded(Input):
    """A model's opinion on whether a checked claim's sentence fits its formula. No verdict reads it."""

    TYPE = "advice.recorded"

    # The index of the `claims.submitted`, and the claim's place in it, from 0.
    submission: int
    claim: int
    exchange: Exchange


class Excerpt(Model):
    """The source's own words, and the block in which they begin."""

    block: int
    text: Text
    # From lifecycle/2, `text` is whole sentences, and these are the sentences on either side.
    before: Text = ""
    after: Text = ""


class PassageScore(Model):
    """How likely a model takes each relation of a passage to the claim to be, in millionths."""

    passage: Excerpt
    entailment: int
    neutral: int
    contradiction: int


class StatementScored(Input):
    """A local model's scores, to order a person's reading. No rule reads them, so they set no status."""

    TYPE = "statement.scored"
    ADDED: ClassVar = {TYPE: None}

    claim: Text
    # The index of the `statement.assessed` whose capture the passages are from.
    assessment: int
    model: Text
    # The model's commit on its hub, or a digest of its folder.
    revision: Text
    scores: tuple[PassageScore, ...]


class Check(StrEnum):
    QUOTATION = "quotation"
    FIGURE = "figure"
    DATE = "date"
    NEGATION = "negation"
    # The kinds of a plain reservation. `found` is then the sentence that holds it.
    QUALIFIER = "qualifier"
    ATTRIBUTION = "attribution"
    CONTRAST = "contrast"
    DENIAL = "denial"
    CORRECTION = "correction"


class Accepted(Model):
    """A finding whose excerpt is in the capture."""

    assessor: Assessor
    type: DeviationType
    severity: Severity
    excerpt: Excerpt
    # From a model or a person: their own words.
    explanation: Text = ""
    # From the built-in assessor: its check, and what the claim and the source have at the place that differs.
    check: Check | None = None
    claimed: Text = ""
    found: Text = ""
    # From lifecycle/2, the person's name, since a finding can outlast the assessment that made it.
    by: Text = ""


class Fault(StrEnum):
    """Why an assessment, or a part of one, was set aside."""

    NO_EXCERPT = "no-excerpt"
    EXCERPT_TOO_SHORT = "excerpt-too-short"
    EXCERPT_NOT_FOUND = "excerpt-not-found"
    NOT_HEDGED = "not-hedged"
    UNREACHABLE = "unreachable"
    MALFORMED_REPLY = "malformed-reply"
    REFUSED = "refused"
    CUT_OFF = "cut-off"
    # A model's support, where the source has a reservation.
    RESERVED = "reserved"
    # A person's earlier finding, whose excerpt may lie in the part that was not captured.
    NOT_CAPTURED = "not-captured"


class Rejected(Model):
    assessor: Assessor
    fault: Fault
    # The finding that was set aside, or the words that were offered as support.
    finding: Offered | None = None
    support: Text | None = None


class StatusGiven(Verdict):
    """A claim's status after an assessment, a resolution or an import."""

    kind: Literal["status"]

    claim: Text
    status: ClaimStatus
    # The index of the capture, or of the failed fetch, that was assessed.
    source: int | None = None
    deviations: tuple[Accepted, ...] = ()
    support: Excerpt | None = None
    supported_by: Assessor | None = None
    rejected: tuple[Rejected, ...] = ()
    action: ResolutionAction | None = None
    imported: bool = False
    # The name of the person whose support verified it.
    supporter: Text = ""
    # Of an unverified claim: what a person should read, the best first, and why its words were not enough.
    passages: tuple[Excerpt, ...] = ()
    reservation: Reservation | None = None

    @property
    def outcome(self) -> str:
        return self.status.value

    @property
    def adverse(self) -> bool:
        return self.status not in (ClaimStatus.VERIFIED, ClaimStatus.RESOLVED)

    @property
    def detail(self) -> str:
        parts = [f"{each.type} ({each.severity})" for each in self.deviations]
        parts += [f"{each.assessor}: {each.fault}" for each in self.rejected]
        parts += [self.action] if self.action else ["imported"] if self.imported else []
        return f"{self.claim}: {', '.join(parts)}" if parts else self.claim
