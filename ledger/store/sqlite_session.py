"""Statements and failures on an SQLite connection."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ledger.errors import DamageError, LedgerError, StorageError
from ledger.store.tables import SEQUENCE, NewRow

# SQLite tells no other process of a commit, so a follower looks this often.
POLL_SECONDS = 0.05
# SQLite's message quotes a damaged schema, and Python then fails to decode the message.
FAILURES = (sqlite3.Error, UnicodeDecodeError)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


def failure(path: Path, error: Exception) -> LedgerError:
    """Tells a database that is damaged from a machine that failed."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    if isinstance(error, OSError):
        return StorageError(f"{path}: {error.strerror}.")
    if str(error).startswith("no such table"):
        return DamageError(f"{path} is damaged: {error}. If that is a read model, run rebuild.")
    if code in _DAMAGE:
        return DamageError(f"{path} is damaged: {error}.")
    return StorageError(f"{path}: {error}.")


def address(path: Path, options: str) -> str:
    return f"{path.absolute().as_uri()}?{options}"


class SQLiteSession:
    blob = "BLOB"

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self.connection.execute(statement, parameters).fetchall()

    def stream(self, statement: str, parameters: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        return self.connection.execute(statement, parameters)

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(statement, rows)

    def insert(self, rows: Sequence[NewRow]) -> None:
        entries = [(SEQUENCE, row.position, row.type, row.entry) for row in rows]
        bodies = [(row.position, row.body) for row in rows if row.body is not None]
        self.execute_many("INSERT INTO stored_events VALUES (?, ?, ?, ?)", entries)
        self.execute_many("INSERT INTO bodies VALUES (?, ?)", bodies)
        self.execute_many("INSERT INTO tree VALUES (?, ?)", [(row.position, row.hashes) for row in rows])

    def clock(self) -> None:
        return None

    def triggers(self) -> list[str]:
        statement = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'checkpoint'"
        return [name for (name,) in self.query(statement)]

    def forbid(self, trigger: str, event: str, message: str) -> None:
        # Release 1.0 puts "ledger.db is damaged:" before whatever a trigger says.
        self.query(
            f"CREATE TRIGGER {trigger} {event} BEGIN SELECT RAISE(ABORT, 'no, it is whole. {message}'); END"
        )
