"""The parts of the lifecycle rules that a version chooses. `projections.versions` puts them together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from projections.events.base import Body, Event
from projections.events.lifecycle import ClaimStatus, StatementAssessed, StatementResolved, StatusGiven
from projections.evidence.v1.captures import RecordedCapture
from projections.lifecycle.v1.moves import Claim
from projections.lifecycle.v1.sources import Source


class Moves(Protocol):
    """The claims of one run, and the moves that they may make. A move that they may not raises Refused."""

    @property
    def reads(self) -> frozenset[str]: ...

    def __getitem__(self, claim: str) -> Claim: ...

    def absorb(self, event: Event[Body]) -> None: ...

    def current(self, body: StatementAssessed | StatementResolved) -> Claim:
        """The claim that this move is made on, as it stands before the move."""

    def check_resolvable(self, body: StatementResolved, status: ClaimStatus) -> None: ...


# Given the verdict that an assessment would have if nothing were found, it fills in what is.
Judge = Callable[[StatusGiven, Claim, Source, StatementAssessed], StatusGiven]


@dataclass(frozen=True, slots=True)
class Parts:
    # What its verdicts are signed as, such as "lifecycle/1".
    version: str
    # Empty, and for this run alone.
    claims: Moves
    read_source: Callable[[RecordedCapture], Source]
    judge: Judge
