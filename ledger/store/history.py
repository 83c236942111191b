"""Reading recorded events back as typed bodies."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from hashlib import sha256

from ledger.errors import DamageError, LedgerError
from ledger.log.entry import Entry, parse_entry
from ledger.log.note import FormatError
from ledger.store.bodies import body_from
from ledger.store.tables import SEQUENCE, Row, Session, Tables
from ledger.store.views import RunRow, Views
from projections.events.base import Body, Event
from projections.events.catalogue import NewerRelease
from projections.events.conversation import ResultServed, receipt_id
from projections.events.encoding import BadBody
from projections.events.runs import RunLabelled, labels_among


@dataclass(frozen=True)
class EventRecord:
    index: int
    run: str
    time: str
    type: str
    # None where the run was erased.
    body: Body | None
    receipt: str | None
    entry: str

    @property
    def erased(self) -> bool:
        return self.body is None

    # These two make it a domain event of `eventsourcing`.

    @property
    def originator_id(self) -> str:
        return SEQUENCE

    @property
    def originator_version(self) -> int:
        return self.index


def entry_of(row: Row) -> Entry:
    try:
        return parse_entry(row.entry)
    except FormatError as error:
        raise damaged(row.position, str(error)) from None


def event_of(row: Row, entry: Entry) -> Event[Body]:
    if row.body is None:
        raise damaged(row.position, "its body is missing")
    if sha256(row.body).digest() != entry.body_hash:
        raise damaged(row.position, "its body does not match its hash")
    try:
        return Event(row.position, entry.time, body_from(entry.type, row.body))
    except BadBody as error:
        raise damaged(row.position, f"its body is malformed: {error}") from None
    except NewerRelease as error:
        raise LedgerError(f"Entry {row.position}: {error}.") from None


def was_erased(session: Session, row: Row, entry: Entry) -> bool:
    return row.body is None and (run := Views(session).run(entry.run)) is not None and run.erased is not None


def record_of(row: Row, entry: Entry, erased: bool) -> EventRecord:
    return EventRecord(
        index=row.position,
        run=entry.run,
        time=entry.time,
        type=entry.type,
        body=None if erased else event_of(row, entry).body,
        receipt=receipt_id(entry.run, row.position) if entry.type == ResultServed.TYPE else None,
        entry=row.entry.decode(),
    )


def listed_row(session: Session, index: int) -> Row:
    """A row that the read models say is there."""
    row = Tables(session).row(index)
    if row is None:
        raise damaged(index, "it is missing")
    return row


def damaged(index: int, problem: str) -> DamageError:
    return DamageError(f"Entry {index} is damaged: {problem}. Run verify.")


class StoredHistory:
    """A `fold.History` over whichever transaction is open when it is asked."""

    def __init__(self, run: RunRow, session: Callable[[], Session]) -> None:
        self._run = run
        self._session = session
        # The bytes of the bodies that `events` has given, and of the largest that `event` has.
        self.folded = self.largest = 0

    def event(self, index: int) -> Event[Body] | None:
        row = Tables(self._session()).row(index)
        if row is None:
            return None
        self.largest = max(self.largest, len(row.body or b""))
        entry = entry_of(row)
        return event_of(row, entry) if entry.run == self._run.id else None

    def events(
        self, types: Collection[str] | None, after: int = -1, before: int = 2**62
    ) -> Iterator[Event[Body]]:
        yield from map(self._listed, Views(self._session()).indexes(self._run, types, after, before))

    def latest(self, types: Collection[str]) -> Iterator[Event[Body]]:
        """The newest first."""
        yield from map(self._listed, reversed(Views(self._session()).indexes(self._run, types)))

    def _listed(self, index: int) -> Event[Body]:
        row = Tables(self._session()).row(index)
        if row is None or (entry := entry_of(row)).run != self._run.id:
            raise damaged(index, "it is missing from its run")
        self.folded += len(row.body or b"")
        return event_of(row, entry)


def labelling_of(session: Session, run: RunRow) -> list[Event[Body]]:
    """The events that label a run. An erased run has none."""
    history = StoredHistory(run, lambda: session)
    return list(history.events([RunLabelled.TYPE])) if run.erased is None else []


def labels_of(session: Session, run: RunRow) -> dict[str, list[str]]:
    return labels_among(labelling_of(session, run))
