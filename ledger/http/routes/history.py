"""The record as it is stored. These trust the database: proofs and bundles are what an auditor checks."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from ledger.api import pages
from ledger.api.outcomes import verdict_filter
from ledger.api.pages import Page
from ledger.api.receipts import index_or_receipt
from ledger.api.records import EventRecord, RunSummary, VerdictRecord
from ledger.explain.accounts import Account
from ledger.explain.periods import Dates, parse_where
from ledger.http.access import READERS
from ledger.http.endpoints import (
    After,
    Dated,
    FromDay,
    Labelled,
    LedgerRoute,
    Limit,
    RunName,
    ToDay,
    Unescaped,
    Visit,
)

router = APIRouter(tags=["Reading"], route_class=LedgerRoute)

EventName = Annotated[str, Path(description="The event's index, or a receipt."), Unescaped]


@router.get("/v1/runs", dependencies=READERS)
def runs(
    visit: Visit,
    after: After = 0,
    limit: Limit = 100,
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
) -> Page[RunSummary]:
    """List the runs, in the order opened."""
    return pages.runs(visit.log, after, limit, parse_where(where, from_date, to_date, dates))


@router.get("/v1/runs/{run}", dependencies=READERS)
def summary(visit: Visit, run: RunName) -> RunSummary:
    """Give one run's counts."""
    return visit.log.summary(run)


@router.get("/v1/runs/{run}/events", dependencies=READERS)
def events(visit: Visit, run: RunName, after: After = 0, limit: Limit = 100) -> Page[EventRecord]:
    """List a run's events, with their bodies."""
    return pages.events(visit.log, run, after, limit)


@router.get("/v1/runs/{run}/accounts", dependencies=READERS)
def explain(visit: Visit, run: RunName) -> list[Account]:
    """Give the account of each answer: what was asked, checked, not checked and found."""
    return visit.existing_run(run).explain()


@router.get("/v1/events/{event}", dependencies=READERS)
def event(visit: Visit, event: EventName) -> EventRecord:
    """Give one event."""
    return visit.log.event(index_or_receipt(event))


@router.get("/v1/verdicts", dependencies=READERS)
def verdicts(
    visit: Visit,
    run: Annotated[str, Query(description="Only this run's.")] = "",
    outcome: Annotated[tuple[str, ...], Query(description="Only these, as in not-sure.")] = (),
    adverse: Annotated[bool, Query(description="Only those that a person should look at.")] = False,
    after: After = 0,
    limit: Limit = 100,
    unreviewed: Annotated[bool, Query(description="Only those that no one has reviewed.")] = False,
    where: Labelled = (),
    from_date: FromDay = "",
    to_date: ToDay = "",
    dates: Dated = Dates.EITHER,
) -> Page[VerdictRecord]:
    """List the verdicts as they were recorded, in log order. To follow the log, give the last as `after`."""
    return pages.verdicts(
        visit.log,
        run or None,
        verdict_filter(outcome, adverse),
        after,
        limit,
        parse_where(where, from_date, to_date, dates),
        unreviewed,
    )
