"""Settling one run's spans. They are read, told and judged before the write lock is taken."""

from collections.abc import Callable
from functools import cache, partial

from ledger.api.connection import Connection
from ledger.importers.item_events import Appender, Written
from ledger.importers.traces.settlement import Settlement, is_unsettled
from ledger.store import arrivals
from ledger.store.history import StoredHistory
from ledger.store.rehearsal import Draft, Rehearsal
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views
from projections.events.standing import RulesDeclared
from projections.events.traces import SpanReceived

# Whether to go ahead, given the settlement and a function that tells what it would record.
Ripe = Callable[[Settlement, Callable[[], Written]], bool]

# After so many times that the run has moved meanwhile, it is done under the lock, unless it can wait.
_TRIES = 3


def settle(
    connection: Connection, run: str, ripe: Ripe | None = None, latest: int | None = None
) -> Written | None:
    """Gives None if it is not ripe, another has settled it, or a span has come since `latest`."""
    for _ in range(_TRIES):
        planned = connection.rehearse(partial(_planned, run, ripe, latest))
        if planned is None:
            return None
        if written := connection.commit(partial(_record, *planned)):
            return written
    return None if ripe else connection.commit(partial(_settle_now, run, latest))


def _planned(
    run: str, ripe: Ripe | None, latest: int | None, rehearsal: Rehearsal
) -> tuple[RunRow, Settlement, list[Draft]] | None:
    if not (row := _unsettled(rehearsal.session(), run, latest)):
        return None
    appender = Appender(rehearsal, _rules_of(rehearsal.session(), row))
    settlement = Settlement(appender, row)
    rehearsed = cache(partial(settlement.record, appender))
    if ripe and not ripe(settlement, rehearsed):
        return None
    rehearsed()
    return row, settlement, list(rehearsal.drafts.values())


def _record(
    row: RunRow, settlement: Settlement, drafts: list[Draft], transaction: Transaction
) -> Written | None:
    session = transaction.session()
    if Views(session).run(row.id) != row:
        return None
    transaction.follow(drafts)
    arrivals.forget(session, row.id)
    return settlement.record(Appender(transaction, _rules_of(session, row)))


def _settle_now(run: str, latest: int | None, transaction: Transaction) -> Written | None:
    if not (row := _unsettled(transaction.session(), run, latest)):
        return None
    appender = Appender(transaction, _rules_of(transaction.session(), row))
    return _record(row, Settlement(appender, row), [], transaction)


def _unsettled(session: Session, run: str, latest: int | None) -> RunRow | None:
    row = Views(session).run(run)
    if row and is_unsettled(session, row) and latest in (None, Views(session).latest(row, SpanReceived.TYPE)):
        return row
    return None


def _rules_of(session: Session, run: RunRow) -> str | None:
    """A run is settled under the rules that it was opened with, whoever settles it."""
    events = StoredHistory(run, lambda: session).events([RulesDeclared.TYPE])
    return next((event.body.rules for event in events if isinstance(event.body, RulesDeclared)), None)
