"""A ledger in PostgreSQL, on the recorders of `eventsourcing`: writers on many hosts share one log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

import psycopg
from eventsourcing.persistence import Tracking
from eventsourcing.postgres import PostgresDatastore, PostgresProcessRecorder
from psycopg.rows import dict_row
from psycopg.sql import SQL, Composed, Identifier

from ledger.errors import InputError, StorageError
from ledger.store import forks
from ledger.store.postgres_session import Connection, PostgresSession, check_address, connect, failure
from ledger.store.tables import SEQUENCE, NewRow, Session, log_schema, read_only
from ledger.store.views import VIEW_TABLES, VIEWS, Views, view_schema

# How long a commit of unknown outcome waits for the server to come back.
SETTLE_SECONDS = 30.0
# A writer whose host has died must not hold the lock for ever.
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10min'"
_INSERT = """
WITH new (idx, type, entry, body, hashes) AS (
    SELECT * FROM unnest(%b::bigint[], %b::text[], %b::bytea[], %b::bytea[], %b::bytea[])
), entries AS (
    INSERT INTO {} (originator_id, originator_version, topic, state) SELECT {}, idx, type, entry FROM new
), kept AS (
    INSERT INTO bodies SELECT idx, body FROM new WHERE body IS NOT NULL
)
INSERT INTO tree SELECT idx, hashes FROM new
"""
_CREATION_LOCK = 0x636C61696D6C6564


class _Names(PostgresDatastore):
    """Tells the recorder its schema, and never connects.

    The stock pool takes no URL and its threads do not survive a fork, so the connections are our own.
    """

    def __init__(self, schema: str) -> None:
        super().__init__("", "", "", "", "", schema=schema, originator_id_type="text")

    def register_type_adapters(self) -> None:
        """Our inserts pass arrays, and need no composite type."""


class LogRecorder(PostgresProcessRecorder):
    """Puts bodies, tree hashes and the read models' position in the same transaction as the entries.

    The caller owns that transaction. The stock one takes the lock after its insert hook has run, too late to
    sign, and tries again after a lost connection, when the first try may have committed.
    """

    def __init__(self, schema: str) -> None:
        super().__init__(_Names(schema), tracking_table_name="tracking")
        self.begin = f"{_BEGIN}; {cast(Composed, self.lock_table_statements[-1]).as_string()}"
        self._insert = SQL(_INSERT).format(Identifier(schema, self.events_table_name), SEQUENCE).as_bytes()

    def create_within(self, session: PostgresSession) -> None:
        stock = [statement.as_string() for statement in self.sql_create_statements]
        tables = [statement for statement in stock if statement.startswith(("CREATE TABLE", "CREATE UNIQUE"))]
        for statement in (*tables, *log_schema("bigint", "bytea"), *view_schema("bigint", "bytea")):
            session.connection.execute(statement.encode(), prepare=False)

    def insert_within(self, session: PostgresSession, rows: Sequence[NewRow]) -> None:
        session.cursor.execute(self._insert, [list(column) for column in zip(*rows, strict=True)])

    def track_within(self, session: PostgresSession, size: int) -> None:
        self._insert_tracking(session.connection.cursor(row_factory=dict_row), Tracking(VIEWS, size))


class _RecorderSession(PostgresSession):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        schema = self.query("SELECT current_schema()")[0][0]
        if schema is None:
            raise InputError("The database has no schema on this user's search path. Create one.")
        self.recorder = LogRecorder(schema)
        self.last: NewRow | None = None

    def insert(self, rows: Sequence[NewRow]) -> None:
        self.recorder.insert_within(self, rows)
        self.last = rows[-1]

    def track(self, size: int) -> None:
        self.recorder.track_within(self, size)


class PostgresStore:
    def __init__(self, address: str, *, read_only: bool = False) -> None:
        check_address(address)
        self._address = address
        self._read_only = read_only
        self._idle: list[_RecorderSession] = []
        forks.register(self)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        if self._read_only:
            raise read_only()
        with self._transaction(None) as session:
            session.last = None
            yield session
            try:
                session.connection.commit()
            except psycopg.OperationalError as error:
                if session.last is None or not self._committed(session.last):
                    raise failure(error) from None

    def create(self) -> None:
        if self._read_only:
            raise read_only()
        with self._transaction(f"BEGIN; SELECT pg_advisory_xact_lock({_CREATION_LOCK})") as session:
            listed = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
            present = {name for (name,) in session.query(listed)}
            if not present.issuperset((*VIEW_TABLES, "tracking")):
                if "checkpoint" not in present and present & {"stored_events", "tracking", *VIEW_TABLES}:
                    raise InputError("The database holds another program's tables. Give the ledger its own.")
                session.recorder.create_within(session)
                Views(session).clear()
            session.connection.commit()

    def scrub(self, patience: float) -> None:
        """Erasure here is logical. Dead rows, the WAL and replicas are the server's to clear."""

    def disconnect(self) -> None:
        while self._idle:
            self._idle.pop().connection.close()

    def close(self) -> None:
        with forks.gate:
            self.disconnect()

    def _committed(self, last: NewRow) -> bool:
        """Settle a commit whose answer was lost. Under the lock, it has either happened or never will."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            try:
                with self._transaction(None) as session:
                    stored = session.query("SELECT hashes FROM tree WHERE idx = ?", (last.position,))
                    return stored == [(last.hashes,)]
            except StorageError as error:
                if time.monotonic() > deadline:
                    raise StorageError(
                        f"{error} The connection was lost during a commit, which may have happened."
                        f" If it did, it ends at event {last.position}."
                    ) from None
                time.sleep(0.1)

    @contextmanager
    def _transaction(self, begin: str | None) -> Iterator[_RecorderSession]:
        """`begin` is its first statement. None takes the write lock."""
        with forks.gate:
            session = None
            try:
                session = self._begun(begin)
                yield session
            except psycopg.Error as error:
                raise failure(error) from None
            finally:
                if session:
                    self._put_back(session)

    def _begun(self, begin: str | None) -> _RecorderSession:
        while True:
            session = None
            with suppress(IndexError):
                session = self._idle.pop()
            fresh = session is None
            session = session or _RecorderSession(connect(self._address))
            try:
                session.connection.execute((begin or session.recorder.begin).encode(), prepare=False)
            except BaseException as error:
                session.connection.close()
                # A connection that has been idle may have outlived its server.
                if fresh or not isinstance(error, psycopg.OperationalError):
                    raise
            else:
                return session

    def _put_back(self, session: _RecorderSession) -> None:
        try:
            session.connection.rollback()
            self._idle.append(session)
        except psycopg.Error:
            session.connection.close()
