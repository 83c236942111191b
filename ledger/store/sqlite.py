"""A ledger in SQLite."""

import fcntl
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ledger.errors import DamageError, StorageError
from ledger.store import forks, sqlite_scrub, writer_level
from ledger.store.sqlite_session import FAILURES, POLL_SECONDS, SQLiteSession, address, failure
from ledger.store.tables import Session, log_schema
from ledger.store.views import VIEW_TABLES, Views, view_schema

_BUSY_SECONDS = 600
# The first two are laid out as the recorders of `eventsourcing` expect, so that those can read the log.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS stored_events (originator_id TEXT, originator_version INTEGER, topic TEXT,"
    " state BLOB, PRIMARY KEY (originator_id, originator_version))",
    "CREATE TABLE IF NOT EXISTS tracking (application_name TEXT, notification_id INTEGER,"
    " PRIMARY KEY (application_name)) WITHOUT ROWID",
    *log_schema("INTEGER", "BLOB"),
    *view_schema("INTEGER", "BLOB", " WITHOUT ROWID"),
)


class SQLiteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[SQLiteSession] = []
        self._threads = threading.Lock()
        self._processes: int | None = None
        forks.register(self)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session() as session:
            session.connection.execute("BEGIN")
            yield session

    @contextmanager
    def writing(self) -> Iterator[SQLiteSession]:
        with self._session() as session, self._write_lock():
            self._begin_writing(session)
            try:
                writer_level.admit(session)
                yield session
                session.connection.commit()
            finally:
                session.connection.rollback()

    def _begin_writing(self, session: SQLiteSession) -> None:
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
            session.connection = self._connect()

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
            for statement in _SCHEMA:
                session.query(statement)
            if "tracking" not in present:
                writer_level.guard_views(session)
            if not present.issuperset((*VIEW_TABLES, "tracking")):
                Views(session).clear()

    def check_room_to_scrub(self) -> None:
        with self._session() as session:
            sqlite_scrub.check_room(session, self._path)

    def scrub(self, patience: float) -> None:
        deadline = None
        while True:
            with self._session() as session, self._write_lock():
                if sqlite_scrub.advance(session, self._path):
                    return
            deadline = deadline or time.monotonic() + patience
            if time.monotonic() >= deadline:
                raise StorageError(f"A reader still has {self._path} open. Close it.")
            time.sleep(0.05)

    def await_standby(self, acknowledged: Callable[[], int]) -> None:
        """It has none."""

    def wait(self, size: int) -> None:
        time.sleep(POLL_SECONDS)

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
    def _session(self) -> Iterator[SQLiteSession]:
        with forks.gate:
            session = None
            try:
                with suppress(IndexError):
                    session = self._idle.pop()
                session = session or SQLiteSession(self._connect())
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
        settings = ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "trusted_schema = OFF")
        try:
            for setting in settings:
                connection.execute(f"PRAGMA {setting}")
        except FAILURES as error:
            raise failure(self._path, error) from None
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
