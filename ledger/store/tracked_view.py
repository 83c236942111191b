"""Read models in the ledger's own database that are `eventsourcing` projections of the feed.

A view commits its position with its state, so each event takes effect once, and it can be dropped and made
again. Its projection may be run by a runner of the library, or brought up to date by `catch_up`.

A view that keeps any of a run's content has three more duties: to delete it on `run.erased`, to be caught up
between an erasure's commit and `Store.scrub`, and to `writer_level.require` a level whose releases do both.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from eventsourcing.persistence import IntegrityError, Tracking, TrackingRecorder
from eventsourcing.projection import Projection

from ledger.store.feed import LogMapper, next_page
from ledger.store.tables import Session, Store, Tables
from ledger.store.views import Views

# The name under which followers track the log.
APPLICATION = "claimledger"


class TrackedView(TrackingRecorder):
    """A subclass names its tables, and adds the commands and queries on them."""

    # Its row in the table `tracking`.
    name: ClassVar[str]
    tables: ClassVar[tuple[str, ...]]
    # The statements that make the tables and their indexes, in SQL that both databases take.
    schema: ClassVar[tuple[str, ...]]

    def __init__(self, store: Store) -> None:
        self.store = store
        self._open = threading.local()

    @contextmanager
    def transaction(self, tracking: Tracking | None = None) -> Iterator[Session]:
        """What is written here commits with `tracking`, or not at all. One within another is part of it."""
        session: Session | None = getattr(self._open, "session", None)
        if session is None:
            with self.store.writing() as self._open.session:
                try:
                    if not Views(self._open.session).position(self.name):
                        self._reset(self._open.session, self.schema)
                    with self.transaction(tracking) as session:
                        yield session
                finally:
                    self._open.session = None
            return
        if tracking:
            if tracking.notification_id <= Views(session).position(self.name):
                raise IntegrityError(f"{self.name} has already seen notification {tracking.notification_id}")
            Views(session).track(tracking.notification_id, self.name)
        yield session

    def insert_tracking(self, tracking: Tracking) -> None:
        with self.transaction(tracking):
            pass

    def max_tracking_id(self, application_name: str) -> int | None:
        with self.store.reading() as session:
            return Views(session).position(self.name) or None

    def drop(self) -> None:
        """Stop any runner first. The next one, or the next `catch_up`, starts from the log's first event."""
        with self.store.writing() as session:
            self._reset(session, ())

    def _reset(self, session: Session, schema: tuple[str, ...]) -> None:
        for statement in (*(f"DROP TABLE IF EXISTS {table}" for table in self.tables), *schema):
            session.query(statement)
        Views(session).track(0, self.name)


def catch_up(projection: Projection[Any]) -> None:
    """Bring a projection's TrackedView to where the log now ends, a page to a commit.

    Any number of processes may do so at once. If there is nothing to do, it takes no lock.
    """
    view: TrackedView = projection.view
    mapper = LogMapper()
    with view.store.reading() as session:
        position, size = Views(session).position(view.name), Tables(session).size()
    while position != size:
        with view.transaction() as session:
            page, position = next_page(session, Views(session).position(view.name), projection.topics)
            for each in page:
                projection.process_event(mapper.to_domain_event(each), Tracking(APPLICATION, each.id))
            Views(session).track(position, view.name)
        size = max(size, position)
