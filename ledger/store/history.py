"""Reading recorded events back as typed bodies."""

from collections.abc import Callable, Collection, Iterator
from hashlib import sha256

from ledger.errors import DamageError, LedgerError
from ledger.log.entry import Entry, parse_entry
from ledger.log.note import FormatError
from ledger.store.bodies import body_from
from ledger.store.tables import Row, Session, Tables
from ledger.store.views import RunRow, Views
from projections.events.base import Body, Event
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody


def entry_of(row: Row) -> Entry:
    try:
        return parse_entry(row.entry)
    except FormatError as error:
        raise _damaged(row.position, str(error)) from None


def event_of(row: Row, entry: Entry) -> Event[Body]:
    if row.body is None:
        raise _damaged(row.position, "its body is missing")
    if sha256(row.body).digest() != entry.body_hash:
        raise _damaged(row.position, "its body does not match its hash")
    try:
        return Event(row.position, entry.time, body_from(entry.type, row.body))
    except BadBody as error:
        raise _damaged(row.position, f"its body is malformed: {error}") from None
    except NewerRelease as error:
        raise LedgerError(f"Entry {row.position}: {error}.") from None


def listed_row(session: Session, index: int) -> Row:
    """A row that the read models say is there."""
    row = Tables(session).row(index)
    if row is None:
        raise _damaged(index, "it is missing")
    return row


def _damaged(index: int, problem: str) -> DamageError:
    return DamageError(f"Entry {index} is damaged: {problem}. Run verify.")


class StoredHistory:
    """A `fold.History` over whichever transaction is open when it is asked."""

    def __init__(self, run: RunRow, session: Callable[[], Session]) -> None:
        self._run = run
        self._session = session

    def event(self, index: int) -> Event[Body] | None:
        row = Tables(self._session()).row(index)
        if row is None:
            return None
        entry = entry_of(row)
        return event_of(row, entry) if entry.run == self._run.id else None

    def events(
        self, types: Collection[str] | None, after: int = -1, before: int = 2**62
    ) -> Iterator[Event[Body]]:
        for index in Views(self._session()).indexes(self._run, types, after, before):
            event = self.event(index)
            if event is None:
                raise _damaged(index, "it is missing from its run")
            yield event
