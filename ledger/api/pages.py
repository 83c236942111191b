"""Runs, events and verdicts a page at a time, in log order, for callers that keep nothing between pages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Generic, TypeVar

from ledger.api import records
from ledger.api.ledger import Ledger, connection_of
from ledger.api.oversight import choice
from ledger.api.oversight import search as searching
from ledger.api.oversight.search import SearchHit
from ledger.api.records import EventRecord, RunSummary, VerdictRecord
from ledger.explain.periods import Where
from ledger.store.history import listed_row
from ledger.store.tables import SEQUENCE, Session
from ledger.store.views import Views
from projections.events.base import VERDICT, Verdict

T = TypeVar("T")

# A page of events ends with the one that takes its bodies past this.
PAGE_BYTES = 16 << 20
# How many verdicts one page looks through for those that a filter wants.
PAGE_SCAN = 5000

_VERDICTS = (
    "SELECT originator_version FROM stored_events WHERE originator_id = ? AND originator_version > ?"
    " AND topic = ? ORDER BY originator_version LIMIT ?"
)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    # The `after` of the next page, or None if this is the last. A page may be short and not be the last.
    next: int | None


def runs(log: Ledger, after: int, limit: int, where: Where) -> Page[RunSummary]:
    connection = connection_of(log)
    rows = list(islice(choice.chosen(connection, where, after=after), limit + 1))
    following = rows[limit - 1].first if len(rows) > limit else None
    return Page([records.summary_of(connection, row) for row in rows[:limit]], following)


def events(log: Ledger, run: str, after: int, limit: int) -> Page[EventRecord]:
    def read(session: Session) -> Page[EventRecord]:
        indexes = Views(session).indexes(records.find_run(session, run), None, after)
        found, size = list[EventRecord](), 0
        for index in indexes:
            if len(found) == limit or size > PAGE_BYTES:
                return Page(found, found[-1].index)
            found.append(records.read_event(session, index))
            size += len(listed_row(session, index).body or b"")
        return Page(found, None)

    return connection_of(log).read(read)


def verdicts(
    log: Ledger,
    run: str | None,
    wanted: Callable[[Verdict], bool],
    after: int,
    limit: int,
    where: Where,
    unreviewed: bool,
) -> Page[VerdictRecord]:
    def read(session: Session) -> Page[VerdictRecord]:
        if run is None:
            indexes = [i for (i,) in session.query(_VERDICTS, (SEQUENCE, after, VERDICT, PAGE_SCAN + 1))]
        else:
            indexes = Views(session).indexes(records.find_run(session, run), [VERDICT], after)

        @cache
        def about(run_id: str) -> tuple[str, dict[int, tuple[records.Review, ...]]] | None:
            row = Views(session).run(run_id)
            if (
                row
                and (opened := records.opening(session, row))
                and choice.fits(connection, where, row, session)
            ):
                return opened.name, records.reviews_in(session, row)
            return None

        found = list[VerdictRecord]()
        for number, index in enumerate(indexes):
            if len(found) == limit or number == PAGE_SCAN:
                return Page(found, indexes[number - 1])
            event = records.read_event(session, index)
            if isinstance(event.body, Verdict) and wanted(event.body) and (known := about(event.run)):
                reviews = known[1].get(index, ())
                if not (unreviewed and reviews):
                    record = records.verdict_record(session, event, known[0], event.body)
                    found.append(replace(record, reviews=reviews))
        return Page(found, None)

    connection = connection_of(log)
    return connection.read(read)


def search(log: Ledger, text: str, where: Where, after: int, limit: int) -> Page[SearchHit]:
    hits = list(islice(searching.search(connection_of(log), text, where, after), limit + 1))
    return Page(hits[:limit], hits[limit - 1].first_index if len(hits) > limit else None)
