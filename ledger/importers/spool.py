"""Holds what has been read until all of it is known to be sound, and brings together what belongs together.

The spans of a trace, and the exchanges of a conversation, can lie anywhere in the files. SQLite keeps them in
a temporary file that has no name, so memory stays small and a crash leaves nothing behind.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ledger.errors import StorageError
from ledger.importers.records import Place
from projections.events.encoding import bytes_of


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a conversation or a trace begins."""

    place: Place
    format: str
    # Its position among the file's conversations, from 1.
    number: int
    # The id that the source gives the whole of it.
    id: str | None = None


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.groups = 0
        self._database = database
        database.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE groups (id INTEGER PRIMARY KEY, origin BLOB);"
            "CREATE TABLE parts (owner INTEGER, part BLOB); CREATE INDEX by_owner ON parts (owner);"
            "CREATE TABLE marks (owner INTEGER, mark TEXT, PRIMARY KEY (owner, mark)) WITHOUT ROWID;"
            "CREATE INDEX by_mark ON marks (mark);"
            "CREATE TABLE keys (key BLOB, owner INTEGER, PRIMARY KEY (key, owner)) WITHOUT ROWID;"
            "CREATE INDEX keys_by_owner ON keys (owner);"
        )

    def open(self, origin: Origin) -> int:
        self.groups += 1
        self._database.execute("INSERT INTO groups VALUES (?, ?)", (self.groups, pickle.dumps(origin)))
        return self.groups

    def add(self, group: int, part: object, *marks: str | None) -> None:
        """`marks` say where in the files the part was read."""
        self._database.execute("INSERT INTO parts VALUES (?, ?)", (group, pickle.dumps(part)))
        if rows := [(group, mark) for mark in marks if mark]:
            self._database.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", rows)

    def replace(self, group: int, parts: Iterable[object]) -> None:
        self._database.execute("DELETE FROM parts WHERE owner = ?", (group,))
        for part in parts:
            self.add(group, part)

    def move(self, group: int, to: int) -> None:
        for table in ("parts", "marks", "keys"):
            self._database.execute(f"UPDATE OR IGNORE {table} SET owner = ? WHERE owner = ?", (to, group))

    def marks(self, group: int) -> list[str]:
        return [
            mark for (mark,) in self._database.execute("SELECT mark FROM marks WHERE owner = ?", (group,))
        ]

    def marked(self, marks: Iterable[str]) -> list[int]:
        """The groups that have any of these marks."""
        statement = "SELECT owner FROM marks WHERE mark = ?"
        return sorted({group for mark in marks for (group,) in self._database.execute(statement, (mark,))})

    def file(self, group: int, keys: Iterable[str], *, only: bool = True) -> None:
        """From now on the group is found under these keys and, if `only`, under no others."""
        if only:
            self._database.execute("DELETE FROM keys WHERE owner = ?", (group,))
        rows = [(bytes_of(key), group) for key in keys]
        self._database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", rows)

    def find(self, keys: Iterable[str]) -> int | None:
        """The oldest group under the first key that has any."""
        for key in keys:
            statement = "SELECT MIN(owner) FROM keys WHERE key = ?"
            if group := self._database.execute(statement, (bytes_of(key),)).fetchone()[0]:
                return int(group)
        return None

    # Only this process ever wrote to the file, so it is safe to unpickle.

    def origin(self, group: int) -> Origin:
        (stored,) = self._database.execute("SELECT origin FROM groups WHERE id = ?", (group,)).fetchone()
        origin: Origin = pickle.loads(stored)
        return origin

    def parts(self, group: int) -> Iterator[Any]:
        rows = self._database.execute("SELECT part FROM parts WHERE owner = ? ORDER BY rowid", (group,))
        return (pickle.loads(part) for (part,) in rows)

    def __iter__(self) -> Iterator[tuple[Origin, Iterator[Any]]]:
        return ((self.origin(group), self.parts(group)) for group in range(1, self.groups + 1))


@contextmanager
def spooling() -> Iterator[Spool]:
    database = sqlite3.connect("")
    try:
        yield Spool(database)
    except sqlite3.OperationalError as error:
        raise StorageError(f"The import's temporary file: {error}. Make room, or set TMPDIR.") from None
    finally:
        database.close()
