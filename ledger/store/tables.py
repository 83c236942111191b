"""The stored log, within one transaction. The SQL is the same on every database.

Entries are one `eventsourcing` sequence whose version is the entry's index, so the primary key forbids a
fork. Row i of `tree` holds the leaf hash of entry i and the hash of each subtree that it completes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from ledger.errors import DamageError, InputError
from projections.merkle import HASH_SIZE

SEQUENCE = "log"
LOG_TABLES = ("stored_events", "bodies", "tree", "checkpoint", "witnessed")


def log_schema(integer: str, blob: str) -> list[str]:
    return [
        f"CREATE TABLE IF NOT EXISTS bodies (idx {integer} PRIMARY KEY, body {blob} NOT NULL)",
        f"CREATE TABLE IF NOT EXISTS tree (idx {integer} PRIMARY KEY, hashes {blob} NOT NULL)",
        f"CREATE TABLE IF NOT EXISTS checkpoint (id {integer} PRIMARY KEY, note {blob} NOT NULL)",
        f"CREATE TABLE IF NOT EXISTS witnessed (size {integer} PRIMARY KEY, note {blob} NOT NULL)",
    ]


class NewRow(NamedTuple):
    position: int
    type: str
    entry: bytes
    body: bytes | None
    hashes: bytes


class Row(NamedTuple):
    """As stored, and so not to be trusted. `body` is None where there is none."""

    position: int
    entry: bytes
    body: bytes | None
    hashes: bytes | None


class Session(Protocol):
    """One open transaction. Statements take `?` for their parameters."""

    @property
    def blob(self) -> str:
        """The database's name for a column of bytes."""

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]: ...

    def stream(self, statement: str, parameters: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        """Like `query`, holding few rows at a time."""

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None: ...

    def insert(self, rows: Sequence[NewRow]) -> None:
        """Append entries, with their bodies and hashes."""

    def clock(self) -> datetime | None:
        """The database's own time, in UTC. None if it runs on the caller's clock."""

    def triggers(self) -> list[str]:
        """The names of the triggers on the table `checkpoint`."""

    def forbid(self, trigger: str, event: str, message: str) -> None:
        """Make a trigger that fails with this message. `event` is its SQL from BEFORE up to the action."""


class Store(Protocol):
    """The seam between a ledger and its database. Failures are StorageError or DamageError."""

    def reading(self) -> AbstractContextManager[Session]:
        """A consistent view that blocks no writer."""

    def writing(self) -> AbstractContextManager[Session]:
        """Holds the write lock throughout. Leaving it without an error commits, durably.

        It refuses a database whose writer level is above this release's.
        """

    def create(self) -> None:
        """Make whichever tables are missing."""

    def check_room_to_scrub(self) -> None: ...

    def scrub(self, patience: float) -> None:
        """Do the scrub that is owed (`owed_scrub`), if any, waiting this many seconds for readers."""

    def wait(self, size: int) -> None:
        """Return when the log may have grown beyond this size, and within a moment in any case."""

    def await_standby(self, acknowledged: Callable[[], int]) -> None:
        """Return when a failover would keep all that can be read. So many events are known to be kept."""

    def close(self) -> None: ...


def read_only() -> InputError:
    return InputError("This ledger is open for reading only.")


def _select_rows(blob: str, condition: str, ending: str = "") -> str:
    # The casts give bytes whatever a tampered database has put in a column.
    return (
        f"SELECT e.originator_version, CAST(COALESCE(e.state, '') AS {blob}), CAST(b.body AS {blob}),"
        f" CAST(t.hashes AS {blob}) FROM stored_events e"
        " LEFT JOIN bodies b ON b.idx = e.originator_version"
        " LEFT JOIN tree t ON t.idx = e.originator_version"
        f" WHERE e.originator_id = ? AND {condition} ORDER BY e.originator_version {ending}"
    )


class Tables:
    def __init__(self, session: Session) -> None:
        self.session = session

    def checkpoint(self) -> bytes | None:
        rows = self.session.query(f"SELECT CAST(note AS {self.session.blob}) FROM checkpoint WHERE id = 0")
        return rows[0][0] if rows else None

    def store_checkpoint(self, note: bytes) -> None:
        # Never an upsert: that is how `writer_level` tells release 1.0.
        if not self.session.query("UPDATE checkpoint SET note = ? WHERE id = 0 RETURNING id", (note,)):
            self.session.query("INSERT INTO checkpoint VALUES (0, ?)", (note,))

    def size(self) -> int:
        """One more than the highest index of an entry."""
        statement = "SELECT MAX(originator_version) FROM stored_events WHERE originator_id = ?"
        last = self.session.query(statement, (SEQUENCE,))[0][0]
        if last is not None and not isinstance(last, int):
            raise DamageError("The database holds an entry whose index is not a number.")
        return 0 if last is None else last + 1

    def counts(self) -> tuple[int, int, int]:
        """How many rows of entries, of bodies and of hashes there are, strays included."""
        entries, bodies, hashes = (
            self.session.query(f"SELECT COUNT(*) FROM {table}")[0][0] for table in LOG_TABLES[:3]
        )
        return entries, bodies, hashes

    def rows(self, start: int, stop: int) -> Iterator[Row]:
        """The entries from `start` up to `stop` that exist, in order."""
        statement = _select_rows(self.session.blob, "e.originator_version >= ? AND e.originator_version < ?")
        return map(Row._make, self.session.stream(statement, (SEQUENCE, start, stop)))

    def page(self, start: int, stop: int, limit: int, types: Sequence[str] = ()) -> list[Row]:
        """The first few of `rows`, or of those among them that have one of these types."""
        among = f" AND e.topic IN ({', '.join('?' * len(types))})" if types else ""
        condition = f"e.originator_version >= ? AND e.originator_version < ?{among}"
        statement = _select_rows(self.session.blob, condition, "LIMIT ?")
        return [Row(*row) for row in self.session.query(statement, (SEQUENCE, start, stop, *types, limit))]

    def rows_at(self, indexes: Sequence[int]) -> Iterator[Row]:
        """The entries at these indexes that exist, in order. Give a few hundred at most."""
        if not indexes:
            return iter(())
        statement = _select_rows(
            self.session.blob, f"e.originator_version IN ({', '.join('?' * len(indexes))})"
        )
        return map(Row._make, self.session.stream(statement, (SEQUENCE, *indexes)))

    def row(self, index: int) -> Row | None:
        statement = _select_rows(self.session.blob, "e.originator_version = ?")
        rows = self.session.query(statement, (SEQUENCE, index)) if 0 <= index < 2**62 else []
        return Row(*rows[0]) if rows else None

    def node(self, level: int, n: int) -> bytes:
        """The stored tree, as a `merkle.Nodes` function."""
        statement = f"SELECT CAST(hashes AS {self.session.blob}) FROM tree WHERE idx = ?"
        rows = self.session.query(statement, (((n + 1) << level) - 1,))
        found: bytes = (rows[0][0] or b"")[level * HASH_SIZE : (level + 1) * HASH_SIZE] if rows else b""
        if len(found) != HASH_SIZE:
            raise DamageError(
                f"The stored tree lacks hash {n} of level {level}. Run verify to see the damage."
            )
        return found

    def witnessed(self) -> list[tuple[int, bytes]]:
        """Earlier checkpoints with their cosignatures, by size."""
        statement = (
            f"SELECT size, CAST(COALESCE(note, '') AS {self.session.blob}) FROM witnessed ORDER BY size"
        )
        return [(size, note) for size, note in self.session.query(statement)]

    def witnessed_at(self, size: int) -> bytes | None:
        rows = self.session.query(
            f"SELECT CAST(note AS {self.session.blob}) FROM witnessed WHERE size = ?", (size,)
        )
        return rows[0][0] if rows else None

    def store_witnessed(self, size: int, note: bytes) -> None:
        self.session.query(
            "INSERT INTO witnessed VALUES (?, ?) ON CONFLICT (size) DO UPDATE SET note = excluded.note",
            (size, note),
        )
