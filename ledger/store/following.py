"""Brings the search index or the queue up to date when it is wanted, so that no commit pays for either.

Events are read and worked on without the write lock. Each batch then commits with its position.

For a reader who cannot write, and on a ledger that release 1.0 may still write to, the search index is made
in a temporary folder each time.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Protocol

from ledger.store.history import EventRecord, entry_of, record_of, was_erased
from ledger.store.tables import Session, Store, Tables
from ledger.store.views import RunRow, Views, read_current

_BATCH_EVENTS, _BATCH_BYTES, _PAGE = 1000, 1 << 20, 32

# It is given the first index of the event's run.
Change = Callable[[Session, int], None]


class Follower(Protocol):
    """A module such as `search_view`."""

    @property
    def NAME(self) -> str: ...

    @property
    def TABLES(self) -> Sequence[str]: ...

    def topics(self) -> list[str]: ...

    def schema(self, session: Session) -> list[str]: ...

    def change(self, event: EventRecord) -> Change | None: ...


def bring_up_to_date(view: Follower, log: Store, home: Store) -> None:
    """`home` keeps the view: the log's own database, or a private one if that must not be written to."""
    end = read_current(log, lambda session: Tables(session).size())
    while True:
        with home.reading() as session:
            position = Views(session).position(view.NAME)
        if position >= end:
            return
        changes, reached = read_current(log, partial(_batch, view, position))
        with home.writing() as session:
            views = Views(session)
            if views.position(view.NAME) != position:
                continue
            if not position:
                drop(view, session)
                for statement in view.schema(session):
                    session.query(statement)
            run_now = cache(views.run)
            for run, change in changes:
                # It may have been erased since it was read.
                if ((run_now(run.id) if home is log else None) or run).erased is None:
                    change(session, run.first)
            views.track(reached, view.NAME)


def drop(view: Follower, session: Session) -> None:
    for table in view.TABLES:
        session.query(f"DROP TABLE IF EXISTS {table}")
    Views(session).track(0, view.NAME)


def _batch(view: Follower, position: int, session: Session) -> tuple[list[tuple[RunRow, Change]], int]:
    tables, run_of, changes, room = Tables(session), cache(Views(session).run), [], _BATCH_BYTES
    size, topics = tables.size(), view.topics()
    for _ in range(_BATCH_EVENTS // _PAGE):
        page = tables.page(position, size, _PAGE, topics)
        for row in page:
            entry, position = entry_of(row), row.position + 1
            run = run_of(entry.run)
            # The log's own run is first seen at 0.
            if run and run.first and not was_erased(session, row, entry):
                changes += [(run, change)] if (change := view.change(record_of(row, entry, False))) else []
            if (room := room - len(row.body or b"")) < 0:
                return changes, position
        if len(page) < _PAGE:
            return changes, size
    return changes, position
