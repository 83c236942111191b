"""The moves of version 1, with two more, and what people have said of each claim.

source_unavailable -> resolved, by discarding the claim or giving it another source
a person's view    -> stands until it is withdrawn, or the claim's words or source change
"""

from dataclasses import dataclass, replace

from projections.events.base import Body, Event
from projections.events.lifecycle import (
    ClaimStatus,
    Offered,
    ResolutionAction,
    StatementAssessed,
    StatementResolved,
)
from projections.lifecycle.v1 import moves
from projections.ruleset import Refused
from projections.unicode14 import fold

_WITHOUT_A_SOURCE = (ResolutionAction.DISCARDED, ResolutionAction.ALTERNATIVE_SOURCE)
# After these the findings were about other words or another source, or a person has called them wrong.
_ENDS_VIEWS = (ResolutionAction.CORRECTED, ResolutionAction.ALTERNATIVE_SOURCE, ResolutionAction.DISPUTED)


@dataclass(frozen=True, slots=True)
class View:
    by: str
    findings: tuple[Offered, ...]
    support: str | None
    # The indexes of its assessment, and of the capture that the person read.
    index: int
    source: int


class Claims:
    reads = moves.Claims.reads

    def __init__(self) -> None:
        self._claims = moves.Claims()
        self._views: dict[str, list[View]] = {}

    def __getitem__(self, claim: str) -> moves.Claim:
        return self._claims[claim]

    def current(self, body: StatementAssessed | StatementResolved) -> moves.Claim:
        return self._claims.current(body)

    def views(self, claim: str) -> list[View]:
        """Those that stand, the oldest first."""
        return self._views.get(claim, [])

    def absorb(self, event: Event[Body]) -> None:
        body = event.body
        if isinstance(body, StatementAssessed) and body.withdraws and body.person is None:
            raise Refused("Only a person can withdraw a finding.")
        self._claims.absorb(event)
        if isinstance(body, StatementResolved) and body.action in _ENDS_VIEWS:
            self._views.pop(body.claim, None)
        elif isinstance(body, StatementAssessed) and (person := body.person):
            view = View(person.by, person.findings, person.support, event.index, self[body.claim].source or 0)
            earlier = [] if body.withdraws else [_after(each, view) for each in self.views(body.claim)]
            self._views[body.claim] = [*(each for each in earlier if each.findings or each.support), view]

    def check_resolvable(self, body: StatementResolved, status: ClaimStatus) -> None:
        if status is not ClaimStatus.SOURCE_UNAVAILABLE:
            self._claims.check_resolvable(body, status)
        elif body.action not in _WITHOUT_A_SOURCE:
            raise Refused(
                f"{body.claim} is {status}, and only a deviated claim can be resolved as {body.action}."
                " Discard it, give it another source, or verify it against a copy."
            )


def _after(earlier: View, later: View) -> View:
    """A person who now supports the claim withdraws their own findings, and the reverse."""
    if fold(earlier.by).strip() != fold(later.by).strip():
        return earlier
    if later.support is not None:
        return replace(earlier, findings=(), support=None)
    return replace(earlier, support=None) if later.findings else earlier
