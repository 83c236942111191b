"""A ledger in SQLite, on the recorders of `eventsourcing`."""

import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from eventsourcing.persistence import StoredEvent, Tracking
from eventsourcing.sqlite import SQLiteAggregateRecorder, SQLiteCursor, SQLiteDatastore, SQLiteProcessRecorder

from ledger.errors import DamageError, StorageError
from ledger.store import forks
from ledger.store.sqlite_session import SQLiteSession, address, failure
from ledger.store.tables import SEQUENCE, NewRow, Session, log_schema
from ledger.store.views import VIEW_TABLES, VIEWS, Views, view_schema

_BUSY_SECONDS = 600


class LogRecorder(SQLiteProcessRecorder):
    """Puts bodies, tree hashes and the read models' position in the same transaction as the entries.

    The caller owns that transaction. The stock one begins deferred, and fails at once when a reader turns
    writer.
    """

    def construct_create_table_statements(self) -> list[str]:
        return [
            *super().construct_create_table_statements(),
            *log_schema("INTEGER", "BLOB"),
            *view_schema("INTEGER", "BLOB", " WITHOUT ROWID"),
        ]

    def create_within(self, cursor: SQLiteCursor) -> None:
        for statement in self.create_table_statements:
            cursor.execute(statement)

    def insert_within(self, cursor: SQLiteCursor, rows: Sequence[NewRow]) -> None:
        entries = [StoredEvent(SEQUENCE, row.position, row.type, row.entry) for row in rows]
        # The application recorder inserts row by row to learn notification ids, which we never use.
        SQLiteAggregateRecorder._insert_events(self, cursor, entries)
        bodies = [(row.position, row.body) for row in rows if row.body is not None]
        cursor.executemany("INSERT INTO bodies VALUES (?, ?)", bodies)
        cursor.executemany("INSERT INTO tree VALUES (?, ?)", [(row.position, row.hashes) for row in rows])

    def track_within(self, cursor: SQLiteCursor, size: int) -> None:
        self._insert_tracking(cursor, Tracking(VIEWS, size))


class _RecorderSession(SQLiteSession):
    def __init__(self, connection: sqlite3.Connection, recorder: LogRecorder) -> None:
        self.connect(connection)
        self._recorder = recorder

    def connect(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.cursor = SQLiteCursor(connection.cursor())

    def insert(self, rows: Sequence[NewRow]) -> None:
        self._recorder.insert_within(self.cursor, rows)

    def track(self, size: int) -> None:
        self._recorder.track_within(self.cursor, size)


class SQLiteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Connections are our own: the datastore's keep one prepared statement, and we run a dozen a commit.
        self._recorder = LogRecorder(SQLiteDatastore(address(path, "mode=rw"), originator_id_type="text"))
        self._idle: list[_RecorderSession] = []
        self._threads = threading.Lock()
        self._processes: int | None = None
        forks.register(self)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session() as session:
            session.connection.execute("BEGIN")
            yield session

    @contextmanager
    def writing(self) -> Iterator[_RecorderSession]:
        with self._session() as session, self._write_lock():
            self._begin_writing(session)
            try:
                yield session
                session.connection.commit()
            finally:
                session.connection.rollback()

    def _begin_writing(self, session: _RecorderSession) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                session.connection.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                # SQLite maps the WAL's index once in each process. If a snapshot was first, it is mapped
                # read-only until every connection has let go of it.
                if error.sqlite_errorname != "SQLITE_READONLY" or time.monotonic() > deadline:
                    raise
                if not all(os.access(f"{self._path}{ending}", os.W_OK) for ending in ("", "-wal", "-shm")):
                    raise
            session.connection.close()
            self._close_idle()
            time.sleep(0.02)
            session.connect(self._connect())

    def create(self) -> None:
        try:
            if not self._path.exists():
                self._path.touch()
        except OSError as error:
            raise failure(self._path, error) from None
        with self._session() as session, self._write_lock():
            session.query("PRAGMA journal_mode = WAL")
        with self.writing() as session:
            present = {name for (name,) in session.query("SELECT name FROM sqlite_master")}
            self._recorder.create_within(session.cursor)
            if not present.issuperset((*VIEW_TABLES, "tracking")):
                Views(session).clear()

    def scrub(self, patience: float) -> None:
        # `secure_delete` zeroes freed space, but not the copies of a row that rebalancing leaves behind.
        with self._session() as session, self._write_lock():
            session.query("VACUUM")
        deadline = time.monotonic() + patience
        while not self._empty_wal():
            if time.monotonic() > deadline:
                raise StorageError(
                    f"A reader still has {self._path} open, so the erased bytes are not gone yet."
                    " Close it and erase the run again."
                )
            time.sleep(0.05)

    def _empty_wal(self) -> bool:
        with self._session() as session, self._write_lock():
            session.query("PRAGMA busy_timeout = 50")
            try:
                # This reports a reader that is in the way without raising.
                busy, _, _ = session.query("PRAGMA wal_checkpoint(TRUNCATE)")[0]
            finally:
                session.query(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return not busy

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().connection.close()

    def disconnect(self) -> None:
        self._close_idle()
        if self._processes is not None:
            os.close(self._processes)
            self._processes = None

    def close(self) -> None:
        with forks.gate, self._threads:
            self.disconnect()

    @contextmanager
    def _session(self) -> Iterator[_RecorderSession]:
        with forks.gate:
            session = None
            try:
                with suppress(IndexError):
                    session = self._idle.pop()
                session = session or _RecorderSession(self._connect(), self._recorder)
                yield session
            except sqlite3.Error as error:
                raise failure(self._path, error) from None
            finally:
                # One that cannot be rolled back is not used again.
                with suppress(sqlite3.Error):
                    if session:
                        session.connection.rollback()
                        self._idle.append(session)

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            raise DamageError(f"{self._path} is missing. Restore it from your backup.")
        connection = sqlite3.connect(
            address(self._path, "mode=rw"),
            uri=True,
            isolation_level=None,
            check_same_thread=False,
            timeout=_BUSY_SECONDS,
        )
        # Each of these holds for one connection only. `fullfsync` is what makes a sync real on macOS.
        for setting in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "trusted_schema = OFF"):
            connection.execute(f"PRAGMA {setting}")
        return connection

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """Writers queue in the kernel. SQLite's own waiting polls, which starves some of them under load."""
        with self._threads:
            if self._processes is None:
                try:
                    self._processes = os.open(self._path.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o666)
                except OSError as error:
                    raise failure(self._path, error) from None
            try:
                fcntl.flock(self._processes, fcntl.LOCK_EX)
                yield
            finally:
                fcntl.flock(self._processes, fcntl.LOCK_UN)
