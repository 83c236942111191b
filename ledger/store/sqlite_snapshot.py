"""Reads an SQLite ledger that is not ours to change or to trust.

No single way of opening a WAL database will do. `mode=ro` makes files beside it, and so fails in a read-only
folder. `immutable=1` misses commits that are still in the WAL, which looks like a valid shorter log. So the
way is chosen by which files are there.
"""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from ledger.errors import DamageError, StorageError
from ledger.store import forks
from ledger.store.sqlite_session import FAILURES, POLL_SECONDS, SQLiteSession, address, failure
from ledger.store.tables import LOG_TABLES, Session, read_only

_ATTEMPTS = 5


class ChangedWhileReading(StorageError):
    """A writer opened a database that was at rest, so what was read may be torn. Reading again is safe."""


class SQLiteSnapshot:
    """A Store that only reads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._wal = path.with_name(path.name + "-wal")
        self._shm = path.with_name(path.name + "-shm")

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with forks.gate, ExitStack() as stack:
            before, locked = self._stamp(), True
            try:
                connection, locked = self._begin(stack)
                self._refuse_views(connection)
                yield SQLiteSession(connection)
            except (*FAILURES, DamageError) as error:
                if not locked and self._stamp() != before:
                    raise ChangedWhileReading(f"{self._path} changed while it was read. Try again.") from None
                if isinstance(error, DamageError):
                    raise
                raise failure(self._path, error) from None

    def _begin(self, stack: ExitStack) -> tuple[sqlite3.Connection, bool]:
        """A connection in a read transaction, and whether writers know to leave its pages alone."""
        for _ in range(_ATTEMPTS - 1):
            # The last writer may close, and remove the WAL, between our looking and our opening.
            try:
                with ExitStack() as attempt:
                    opened = self._connect(attempt)
                    stack.push(attempt.pop_all())
                    return opened
            except (sqlite3.OperationalError, FileNotFoundError):
                continue
        return self._connect(stack)

    def _connect(self, stack: ExitStack) -> tuple[sqlite3.Connection, bool]:
        locked = True
        if self._shm.exists() and self._wal.exists():
            uri = address(self._path, "mode=ro&readonly_shm=1")
        elif self._wal.exists() and self._wal.stat().st_size:
            # A copy taken without the index file. SQLite must make that again, so it is given a copy of ours.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="claimledger-")))
            for file in (self._path, self._wal):
                shutil.copyfile(file, folder / file.name)
            uri = address(folder / self._path.name, "mode=ro")
        else:
            uri, locked = address(self._path, "immutable=1"), False
        connection = stack.enter_context(
            closing(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=60))
        )
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA cell_size_check = ON")
        connection.execute("BEGIN")
        connection.execute("SELECT COUNT(*) FROM sqlite_master").fetchall()
        return connection, locked

    def _refuse_views(self, connection: sqlite3.Connection) -> None:
        # A view or a virtual table under one of our names could answer each query differently, or never.
        stored = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        present = {name for (name,) in connection.execute(stored)}
        for table in LOG_TABLES:
            if table not in present:
                raise DamageError(f"{self._path} is damaged: it has no table {table}.")

    def _stamp(self) -> tuple[int, int]:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            raise DamageError(f"{self._path} is missing. Restore it from your backup.") from None
        except OSError as error:
            raise failure(self._path, error) from None
        return status.st_mtime_ns, status.st_size

    def writing(self) -> AbstractContextManager[Session]:
        raise read_only()

    def create(self) -> None:
        raise read_only()

    def check_room_to_scrub(self) -> None:
        raise read_only()

    def scrub(self, patience: float) -> None:
        raise read_only()

    def await_standby(self, acknowledged: Callable[[], int]) -> None:
        """It has none."""

    def wait(self, size: int) -> None:
        time.sleep(POLL_SECONDS)

    def close(self) -> None:
        """Each read has a connection of its own, so there is nothing to close."""
