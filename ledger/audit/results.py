"""What `verify` and `replay` return."""

from dataclasses import dataclass, field
from enum import StrEnum

from ledger.audit.source import Kind


class AuditOutcome(StrEnum):
    YES = "yes"
    NO = "no"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class AuditAnswer:
    answer: AuditOutcome
    detail: str


@dataclass(frozen=True)
class AuditFailure:
    # The first bad entry, where one is to blame.
    index: int | None
    message: str


@dataclass(frozen=True)
class Cosigning:
    witness: str
    # None if it cosigned no checkpoint here.
    size: int | None
    time: str | None


@dataclass(frozen=True)
class Witnessed(AuditAnswer):
    quorum: int
    witnesses: tuple[Cosigning, ...]
    # A quorum had seen this many entries by this time.
    size: int | None = None
    time: str | None = None
    # How many of the audited entries lie past that size.
    unwitnessed: int | None = None


@dataclass(frozen=True)
class Existed:
    """The audited entries from `first` to `last` existed by `time`, on this authority's word."""

    first: int
    last: int
    time: str
    authority: str


@dataclass(frozen=True)
class Timestamped(AuditAnswer):
    # In log order, each with the earliest token that covers it.
    existed: tuple[Existed, ...] = ()
    # How many of the audited entries no token covers.
    unstamped: int | None = None
    # Tokens that lead to none of the roots: those of other authorities, or altered ones.
    passed_over: int = 0


@dataclass(frozen=True)
class ProvedEvent:
    index: int
    time: str
    type: str
    # As stored. None for entry 0 and for an erased run.
    body: str | None


@dataclass(frozen=True)
class Decisions:
    """People's approvals, resolutions and reviews, by what shows who made them."""

    # Signed with one of the reviewers' keys that the auditor named, and with any other.
    established: int = 0
    signed: int = 0
    token: int = 0
    named: int = 0


NOT_REACHED = AuditAnswer(AuditOutcome.UNCHECKED, "The audit stopped before this.")


@dataclass(frozen=True)
class ExtractedAnswer:
    index: int
    text: str
    # As signed. It was not recomputed.
    standing: str
    # The indexes of the results that are here, and of whatever else the verdict rests on.
    results: tuple[int, ...]
    left_out: tuple[int, ...]


@dataclass(frozen=True)
class Verification:
    ok: bool
    kind: Kind | None
    # As the checkpoint gives them. They are None if it cannot be read, and only its word unless `ok`.
    size: int | None
    origin: str | None
    root: str | None
    # The four questions.
    intact: AuditAnswer
    signer: AuditAnswer = NOT_REACHED
    extends: AuditAnswer = NOT_REACHED
    reproduces: AuditAnswer = NOT_REACHED
    # Only when witnesses were named.
    witnessed: Witnessed | None = None
    failure: AuditFailure | None = None
    not_established: tuple[str, ...] = ()
    quick: bool = False
    # Every key of the chain. The last is in force.
    keys: tuple[str, ...] = ()
    events: int = 0
    runs: int = 0
    erased: int = 0
    # Of a bundle or a proof: the run's id.
    run: str | None = None
    # Of a bundle: whether a manifest vouches for its end.
    manifest: bool | None = None
    event: ProvedEvent | None = None
    citation: object | None = None
    # None if there are none.
    decisions: Decisions | None = None
    # Only when the roots of timestamp authorities were given.
    timestamped: Timestamped | None = None
    # Of an extract.
    answer: ExtractedAnswer | None = None

    def __bool__(self) -> bool:
        return self.ok


class Mismatch(StrEnum):
    CHANGED = "changed"
    OMITTED = "omitted"
    ADDED = "added"
    # An input that the rules forbid, or whose body cannot be read.
    REFUSED = "refused"
    # It needs a newer release.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Difference:
    index: int
    run: str
    kind: Mismatch
    message: str
    # Encodings. Long ones are cut to the part where they first differ.
    recorded: str | None = None
    recomputed: str | None = None


@dataclass(frozen=True)
class Replay:
    ok: bool
    # Whether every verdict was recomputed, with nothing asserted, erased or left unvouched for.
    complete: bool
    verification: Verification
    # Those recorded in runs that are not erased. When `ok`, each is either identical or asserted.
    verdicts: int = 0
    identical: int = 0
    asserted: int = 0
    digest: str | None = None
    runs: int = 0
    erased: int = 0
    # By the version of the rules that they were recomputed under. `superseded` repeats the outdated ones.
    rules: dict[str, int] = field(default_factory=dict)
    superseded: dict[str, int] = field(default_factory=dict)
    different: int = 0
    # The first hundred, in log order.
    differences: tuple[Difference, ...] = ()
    failure: AuditFailure | None = None

    def __bool__(self) -> bool:
        return self.ok
