"""Gives a sourced claim its status after each assessment, resolution and import."""

from functools import partial

from projections.events.base import Body, Event, Verdict
from projections.events.lifecycle import (
    ClaimStatus,
    StatementAssessed,
    StatementImported,
    StatementResolved,
    StatusGiven,
)
from projections.evidence.v1.captures import read_capture
from projections.lifecycle.v1.imported import imported_claim
from projections.lifecycle.v1.moves import Claim
from projections.lifecycle.v1.parts import Parts
from projections.lifecycle.v1.sources import Source
from projections.ruleset import RunContext


class Lifecycle:
    def __init__(self, context: RunContext, parts: Parts) -> None:
        self.reads = parts.claims.reads
        self._context = context
        self._parts = parts
        self._claims = parts.claims
        self._given = partial(StatusGiven, rules=parts.version, kind="status")
        self._reading: Source | None = None

    def step(self, event: Event[Body]) -> Verdict | None:
        body = event.body
        if isinstance(body, StatementResolved):
            # `absorb` leaves this out: it may take an assessment, and what is recorded has passed it.
            claim = self._claims.current(body)
            self._claims.check_resolvable(body, claim.status or self._status(claim))
        self.absorb(event)
        if isinstance(body, StatementAssessed):
            return self._assessment(self._claims[body.claim], body)
        if isinstance(body, StatementResolved):
            claim = self._claims[body.claim]
            return self._given(
                of=event.index,
                claim=body.claim,
                status=ClaimStatus.RESOLVED,
                action=body.action,
                asserted=claim.asserted,
            )
        if isinstance(body, StatementImported):
            status = imported_claim(body.record).status
            return self._given(of=event.index, claim=body.claim, status=status, imported=True, asserted=True)
        return None

    def absorb(self, event: Event[Body]) -> None:
        self._claims.absorb(event)

    def _status(self, claim: Claim) -> ClaimStatus:
        event = self._context.earlier(claim.index)
        assert event and isinstance(event.body, StatementAssessed)
        return self._assessment(claim, event.body).status

    def _assessment(self, claim: Claim, asked: StatementAssessed) -> StatusGiven:
        source = self._source(claim.source or 0)
        given = partial(self._given, of=claim.index, claim=asked.claim, source=claim.source)
        if source is None or source.capture.captured.failure is not None:
            return given(status=ClaimStatus.SOURCE_UNAVAILABLE)
        undecided = given(status=ClaimStatus.UNVERIFIED, asserted=claim.asserted)
        return self._parts.judge(undecided, claim, source, asked)

    def _source(self, index: int) -> Source | None:
        """Claims come in a row against one capture, so the latest is kept with its indexes."""
        if self._reading is None or self._reading.capture.index != index:
            capture = read_capture(self._context.earlier, index)
            self._reading = self._parts.read_source(capture) if capture else None
        return self._reading
