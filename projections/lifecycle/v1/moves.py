"""The moves that a sourced claim may make.

(submitted)  -> unverified
any status   -> verified, deviated, source_unavailable or unverified, from a capture newer than that status
deviated     -> resolved, by one resolution
(imported)   -> any status, until the claim has made a move here
"""

from dataclasses import dataclass, replace

from projections.events.base import Body, Event
from projections.events.evidence import MAX_CLAIM, SourceCaptured
from projections.events.lifecycle import (
    ClaimStatus,
    ResolutionAction,
    StatementAssessed,
    StatementImported,
    StatementResolved,
    StatementSubmitted,
)
from projections.lifecycle.v1.imported import imported_claim
from projections.lifecycle.v1.replies import MAX_FINDINGS
from projections.ruleset import Refused
from projections.unicode14 import fold


@dataclass(frozen=True, slots=True)
class Claim:
    statement: str
    url: str
    # The index of its latest event.
    index: int
    # None after an assessment, which is done again from `source` only if a later move depends on it.
    status: ClaimStatus | None
    source: int | None = None
    imported: bool = False
    # Its status rests on a model or an import.
    asserted: bool = False
    # The folded names of the agent that submitted it and of the models that assessed it.
    agents: frozenset[str] = frozenset()


def address(url: str) -> str:
    """What is fetched for a URL: neither its fragment nor its credentials tell two sources apart."""
    scheme, mark, rest = url.partition("#")[0].partition("://")
    host = rest.partition("/")[0].partition("?")[0]
    return scheme + mark + rest[host.rfind("@") + 1 :]


class Claims:
    """Each claim of one run, as its moves have left it."""

    reads = frozenset(
        model.TYPE
        for model in (
            SourceCaptured,
            StatementSubmitted,
            StatementAssessed,
            StatementResolved,
            StatementImported,
        )
    )

    def __init__(self) -> None:
        self._claims: dict[str, Claim] = {}
        # The index of the latest capture of each address.
        self._captures: dict[str, int] = {}
        self._captured: set[int] = set()

    def __getitem__(self, claim: str) -> Claim:
        return self._claims[claim]

    def absorb(self, event: Event[Body]) -> None:
        body, index = event.body, event.index
        if isinstance(body, SourceCaptured):
            self._captured.add(index)
            if body.url is not None:
                self._captures[address(body.url)] = index
        elif isinstance(body, StatementSubmitted):
            self._claims[body.claim] = self._submitted(index, body)
        elif isinstance(body, StatementAssessed):
            self._claims[body.claim] = self._assessed(index, body)
        elif isinstance(body, StatementResolved):
            self._claims[body.claim] = self._resolved(index, body)
        elif isinstance(body, StatementImported):
            self._claims[body.claim] = self._imported(index, body)

    def _submitted(self, index: int, body: StatementSubmitted) -> Claim:
        if body.claim in self._claims:
            raise Refused(f"This run already has the claim {body.claim}.")
        _require("A claim", id=body.claim, source_url=body.source_url, submitted_by=body.submitted_by)
        _require("A claim", statement=body.statement)
        agents = frozenset([_name(body.submitted_by)] if body.agent else [])
        return Claim(body.statement, body.source_url, index, ClaimStatus.UNVERIFIED, agents=agents)

    def _imported(self, index: int, body: StatementImported) -> Claim:
        if body.claim in self._claims and not self._claims[body.claim].imported:
            raise Refused(f"{body.claim} has a life of its own in this run, which an import cannot replace.")
        record = imported_claim(body.record)
        _require("A claim", id=body.claim, statement=record.statement)
        return Claim(record.statement, record.source_url, index, record.status, imported=True, asserted=True)

    def _assessed(self, index: int, body: StatementAssessed) -> Claim:
        claim = self.current(body)
        source = self._captures.get(address(claim.url)) if body.copy_at is None else body.copy_at
        if source is None or source < claim.index or source not in self._captured:
            raise Refused(f"{body.claim} can be verified only from a new capture of its source.")
        if body.person:
            _require("A person's finding", by=body.person.by)
            if len(body.person.findings) > MAX_FINDINGS:
                raise Refused(f"An assessment is over the limit of {MAX_FINDINGS} findings.")
        agents = claim.agents | {_name(body.exchange.model)} if body.exchange else claim.agents
        return Claim(
            claim.statement, claim.url, index, None, source, asserted=bool(body.exchange), agents=agents
        )

    def _resolved(self, index: int, body: StatementResolved) -> Claim:
        claim = self.current(body)
        _require("A resolution", rationale=body.rationale, resolved_by=body.resolved_by)
        if _name(body.resolved_by) in claim.agents:
            raise Refused(f"{body.resolved_by} is an agent, and only a person can resolve a claim.")
        for action, fields in _NEEDS.items():
            values = {name: getattr(body, name) for name in fields}
            if body.action is action:
                _require(f"The action {action}", **values)
            elif extra := [name for name, value in values.items() if value is not None]:
                raise Refused(f'"{extra[0]}" belongs to the action {action}, and not to {body.action}.')
        if body.corrected_statement == claim.statement:
            raise Refused(
                "The corrected statement is the same as the claim. Change it, or choose another action."
            )
        statement, url = body.corrected_statement or claim.statement, body.alternative_source_url or claim.url
        return replace(
            claim, statement=statement, url=url, index=index, status=ClaimStatus.RESOLVED, imported=False
        )

    def current(self, body: StatementAssessed | StatementResolved) -> Claim:
        claim = self._claims.get(body.claim)
        if claim is None:
            raise Refused(f"This run has no claim {body.claim}.")
        if body.seen not in (None, claim.index):
            raise Refused(f"{body.claim} has changed since it was read. Look at it again.")
        return claim

    def check_resolvable(self, body: StatementResolved, status: ClaimStatus) -> None:
        if status is not ClaimStatus.DEVIATED:
            raise Refused(f"{body.claim} is {status}, and only a deviated claim can be resolved.")


_NEEDS = {
    ResolutionAction.CORRECTED: ("corrected_statement",),
    ResolutionAction.ALTERNATIVE_SOURCE: ("alternative_source_url", "alternative_source_title"),
}


def _name(text: str) -> str:
    return fold(text).strip(" \t\r\n")


def _require(what: str, **fields: str | None) -> None:
    for name, value in fields.items():
        if len(value or "") > MAX_CLAIM:
            raise Refused(f'"{name}" is over the limit of {MAX_CLAIM:,} characters.')
        if not _name(value or ""):
            raise Refused(f'{what} needs "{name}".')
