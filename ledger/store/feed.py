"""The log as an `eventsourcing` application sequence: notifications in entry order, with their bodies.

A notification's id is its entry's index plus one, since the library counts from 1. So ids have no gaps, and a
tracked position is the number of entries covered. The databases' own row ids are not used.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import (
    ApplicationRecorder,
    JSONTranscoder,
    Mapper,
    Notification,
    StoredEvent,
    Subscription,
)

from ledger.errors import InputError, NotFoundError
from ledger.store.history import EventRecord, damaged, entry_of, record_of, was_erased
from ledger.store.tables import SEQUENCE, Row, Session, Store, Tables
from ledger.store.views import read_current

# Bodies can be large, and a page is held in memory.
PAGE = 64


@dataclass(frozen=True)
class LogNotification(Notification):
    """`topic` is the event's type and `state` its entry. A body that is missing and not erased is damage."""

    body: bytes | None
    erased: bool


def notifications(
    session: Session, start: int, stop: int, limit: int, topics: Sequence[str] = ()
) -> list[LogNotification]:
    """The first few from index `start` up to `stop`."""
    found: list[LogNotification] = []
    for row in Tables(session).page(start, stop, limit, topics):
        entry, index = entry_of(row), row.position
        if not topics and index != start + len(found):
            raise damaged(start + len(found), "it is missing")
        erased = was_erased(session, row, entry)
        found.append(LogNotification(SEQUENCE, index, entry.type, row.entry, index + 1, row.body, erased))
    return found


def next_page(session: Session, position: int, topics: Sequence[str]) -> tuple[list[LogNotification], int]:
    """What follows a position, and the position after that, which is past any entries of other topics."""
    size = Tables(session).size()
    if position > size:
        raise NotFoundError(
            f"There is no event {position - 1} to go on from. The log has {size}, counted from 0:"
            " the position is another log's, or this one was restored from a backup."
        )
    page = notifications(session, position, size, PAGE, topics)
    return page, page[-1].id if len(page) == PAGE else size


class LogMapper(Mapper[str]):
    """The stock mapper imports whatever a topic names. Here a stored type only selects from a fixed table."""

    def __init__(self) -> None:
        super().__init__(JSONTranscoder())

    def to_domain_event(self, stored_event: StoredEvent) -> EventRecord:
        assert isinstance(stored_event, LogNotification)
        row = Row(stored_event.originator_version, stored_event.state, stored_event.body, None)
        return record_of(row, entry_of(row), stored_event.erased)


class LogRecorder(ApplicationRecorder):
    """Each call is one short read, so a slow follower holds up no writer and no erasure."""

    def __init__(self, store: Callable[[], Store]) -> None:
        self.store = store

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> NoReturn:
        raise InputError("An event must be judged and signed to enter the log. Record it through a Ledger.")

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[LogNotification]:
        def select(session: Session) -> list[LogNotification]:
            size = Tables(session).size()
            indexes = range(0 if gt is None else max(gt + 1, 0), size if lte is None else min(lte + 1, size))
            wanted = (indexes[::-1] if desc else indexes)[:limit]
            if originator_id != SEQUENCE or not wanted:
                return []
            start = min(wanted[0], wanted[-1])
            return notifications(session, start, start + len(wanted), len(wanted))[:: wanted.step]

        return read_current(self.store(), select)

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[LogNotification]:
        first, end = max((start or 0) - inclusive_of_start, 0), 2**62 if stop is None else stop
        return read_current(self.store(), lambda session: notifications(session, first, end, limit, topics))

    def max_notification_id(self) -> int | None:
        return read_current(self.store(), lambda session: Tables(session).size()) or None

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> "LogSubscription":
        return LogSubscription(self, gt, topics)


class LogSubscription(Subscription[LogRecorder]):
    """It ends when it is stopped, from any thread, or when nothing has come for `timeout` seconds."""

    def __init__(
        self, recorder: LogRecorder, gt: int | None, topics: Sequence[str], timeout: float = math.inf
    ) -> None:
        super().__init__(recorder, gt, topics)
        self._store = recorder.store
        self._position = gt or 0
        self._types = topics
        self._timeout = timeout
        self._page: deque[LogNotification] = deque()
        self._stopped = threading.Event()

    def stop(self) -> None:
        super().stop()
        self._stopped.set()

    def __next__(self) -> LogNotification:
        deadline = time.monotonic() + self._timeout
        while not self._stopped.is_set():
            if not self._page:
                page, self._position = read_current(
                    self._store(), lambda session: next_page(session, self._position, self._types)
                )
                self._page.extend(page)
            if self._page:
                return self._page.popleft()
            if time.monotonic() >= deadline:
                self.stop()
            else:
                self._store().wait(self._position)
        raise StopIteration
