"""The sourced claims of one run, as recorded: reading them, and committing their moves."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TypeVar

from ledger.api.journal import Journal
from ledger.errors import InputError, NotFoundError
from ledger.explain.claim_history import RECORD_TYPES, apply_events
from ledger.explain.claim_records import SourcedClaim
from projections.events.base import Body, Event, Input
from projections.events.lifecycle import ClaimStatus

WordT = TypeVar("WordT", bound=StrEnum)
Statuses = ClaimStatus | str | Iterable[ClaimStatus | str] | None


def word_of(words: type[WordT], given: object, what: str) -> WordT:
    try:
        return words(str(given).strip().lower().replace("-", "_"))
    except ValueError:
        raise InputError(f"{str(given)[:80]!r} is not {what}. Use one of: {', '.join(words)}.") from None


class ClaimSet:
    def __init__(self, run: Journal) -> None:
        self.run = run
        self.claims: dict[str, SourcedClaim] = {}
        self._last_read = -1

    def read(self, *more_types: str) -> list[Event[Body]]:
        """Take in what is recorded, and give the events. A run that has not begun has no claims."""
        try:
            events = self.run.read(lambda history: list(history.events((*RECORD_TYPES, *more_types))))
        except NotFoundError:
            return []
        apply_events(self.claims, events, self.run.id)
        self._last_read = events[-1].index if events else -1
        return events

    def commit(
        self, bodies: Iterable[Input], before: Iterable[Event[Body]] = (), *, slow: bool = False
    ) -> list[Event[Body]]:
        """Record inputs, all or none. `before` holds captures that they rest on, from earlier commits.

        A set of claims lives long, so one begun under older rules moves to the latest first.
        """
        recorded = self.run.commit(*bodies, raising=("evidence", "lifecycle"), slow=slow)
        events = [event for each in recorded for event in (each.event, each.verdict) if event]
        # A retry is given the first attempt's events, which have been read already.
        news = [event for event in events if event.index > self._last_read]
        if news:
            apply_events(self.claims, [*before, *news], self.run.id)
        return events

    def selected(
        self,
        claims: Sequence[SourcedClaim | str],
        status: Statuses = None,
        submitted_by: str | None = None,
        *,
        removed: bool = False,
    ) -> list[SourcedClaim]:
        given = ClaimStatus if status is None else [status] if isinstance(status, str) else status
        statuses = {word_of(ClaimStatus, each, "a status") for each in given}
        named = {each.id: each for each in map(self.find, claims)}
        submitter = submitted_by and submitted_by.strip().casefold()
        return [
            each
            for each in named.values() or (each for each in self.claims.values() if each.removed == removed)
            if each.status in statuses and submitter in (None, each.submitted_by.casefold())
        ]

    def find(self, claim: SourcedClaim | str) -> SourcedClaim:
        """By its id, or by as much of the id's start as tells it apart, with or without `claim-`."""
        given = claim.id if isinstance(claim, SourcedClaim) else str(claim).strip()
        if given in self.claims:
            return self.claims[given]
        found = [each for key, each in self.claims.items() if key.startswith((given, f"claim-{given}"))]
        if len(found) == 1 and len(given.removeprefix("claim-")) >= 4:
            return found[0]
        if found:
            raise InputError(f"{given[:80]!r} is too little of a claim's id. Give more of it.")
        raise NotFoundError(
            f"The run {self.run.name!r} has no claim {given[:80]!r}. `claimledger claims list` lists them."
        )
