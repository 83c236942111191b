"""A ledger in PostgreSQL: writers on many hosts share one log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg

from ledger.errors import InputError, StorageError
from ledger.store import forks, writer_level
from ledger.store.postgres_pool import Pool
from ledger.store.postgres_session import Connection, PostgresSession, check_address, failure
from ledger.store.tables import NewRow, Session, Tables, log_schema, read_only
from ledger.store.views import VIEW_TABLES, Views, view_schema

# How long a commit of unknown outcome waits for the server to come back.
SETTLE_SECONDS = 30.0
# How long one who writes nothing waits for a synchronous standby.
STANDBY_SECONDS = 10.0
# Release 1.0 and replicas send no notice of a commit, so a follower also looks this often.
POLL_SECONDS = 0.25
# The most connections that one open ledger holds.
READERS, WRITERS = 6, 3
# A writer whose host has died must not hold the lock for ever. The notice is sent only on commit.
_BEGIN_WRITING = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10min';"
    " LOCK TABLE stored_events IN EXCLUSIVE MODE; NOTIFY stored_events"
)
_BEGIN_AWAITING = "BEGIN"
_LISTEN = "DO 'BEGIN IF NOT pg_is_in_recovery() THEN LISTEN stored_events; END IF; END'"
_CREATION_LOCK = 0x636C61696D6C6564
_VACUUM = (
    "WITH (autovacuum_enabled = true, autovacuum_vacuum_threshold = 100000000,"
    " autovacuum_vacuum_scale_factor = 0.5, autovacuum_analyze_threshold = 1000,"
    " autovacuum_analyze_scale_factor = 0.01)"
)
# The first three are laid out as the recorders of `eventsourcing` expect, so that those can read the log.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS stored_events (originator_id text NOT NULL,"
    " originator_version bigint NOT NULL, topic text, state bytea, notification_id bigserial,"
    f" PRIMARY KEY (originator_id, originator_version)) {_VACUUM}",
    "CREATE UNIQUE INDEX IF NOT EXISTS stored_events_notification_id_idx ON stored_events (notification_id)",
    "CREATE TABLE IF NOT EXISTS tracking (application_name text, notification_id bigint,"
    f" PRIMARY KEY (application_name)) {_VACUUM}",
    *log_schema("bigint", "bytea"),
    *view_schema("bigint", "bytea"),
)


class PostgresStore:
    def __init__(self, address: str, *, read_only: bool = False) -> None:
        check_address(address)
        self._address = address
        self._read_only = read_only
        # Apart, so that readers and followers cannot keep a commit waiting.
        self._readers, self._writers = Pool(address, READERS), Pool(address, WRITERS)
        forks.register(self)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        if self._read_only:
            raise read_only()
        with self._transaction(_BEGIN_WRITING) as session:
            session.last = None
            writer_level.admit(session)
            yield session
            try:
                replicated = session.commit()
            except psycopg.OperationalError as error:
                if session.last is None:
                    raise failure(error) from None
                # If the server still has the session, its lock would keep out the question.
                session.connection.close()
                stored, replicated = self._settled(session.last)
                if not stored:
                    raise failure(error) from None
            if not replicated:
                ends = f" It ends at event {session.last.position}." if session.last else ""
                raise StorageError(
                    "The wait for the synchronous standby was cancelled, so the outcome is unknown: the"
                    f" primary has the commit, and a failover may lose it.{ends}"
                )

    def create(self) -> None:
        if self._read_only:
            raise read_only()
        with self._transaction(f"BEGIN; SELECT pg_advisory_xact_lock({_CREATION_LOCK})") as session:
            listed = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
            present = {name for (name,) in session.query(listed)}
            if not present.issuperset((*VIEW_TABLES, "tracking")):
                if "checkpoint" not in present and present & {"stored_events", "tracking", *VIEW_TABLES}:
                    raise InputError("The database holds another program's tables. Give the ledger its own.")
                session.connection.execute(";".join(_SCHEMA).encode(), prepare=False)
                writer_level.admit(session)
                if "tracking" not in present:
                    writer_level.guard_views(session)
                Views(session).clear()
            session.connection.commit()

    def check_room_to_scrub(self) -> None:
        """It takes none."""

    def scrub(self, patience: float) -> None:
        """Erasure here is logical. Dead rows, the WAL and replicas are the server's to clear."""

    def await_standby(self, acknowledged: Callable[[], int]) -> None:
        # A commit whose wait was cancelled can be read, though no standby has it.
        with self._transaction(_BEGIN_AWAITING) as session:
            if Tables(session).size() <= acknowledged():
                return
            (limit := threading.Timer(STANDBY_SECONDS, session.connection.cancel_safe)).start()
            try:
                replicated = session.commit()
            finally:
                limit.cancel()
                limit.join()
        if not replicated:
            raise StorageError(
                "No synchronous standby has confirmed the latest commits, so their outcome is unknown: a"
                " failover may lose them."
            )

    def wait(self, size: int) -> None:
        # It listens only while it waits: a listener that stalls would fill the server's queue of notices.
        with self._transaction(_LISTEN) as session:
            try:
                if Tables(session).size() <= size:
                    list(session.connection.notifies(timeout=POLL_SECONDS, stop_after=1))
            finally:
                session.query("UNLISTEN stored_events")

    def disconnect(self) -> None:
        self._readers.close()
        self._writers.close()

    def close(self) -> None:
        with forks.gate:
            self.disconnect()

    def _settled(self, last: NewRow) -> tuple[bool, bool]:
        """Whether a commit whose answer was lost is stored, and whether any standby has it too.

        Under the lock, it has either happened or never will.
        """
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            try:
                with self._transaction(_BEGIN_WRITING) as session:
                    stored = session.query("SELECT hashes FROM tree WHERE idx = ?", (last.position,))
                    session.last = None
                    return (True, session.commit()) if stored == [(last.hashes,)] else (False, False)
            except StorageError as error:
                if time.monotonic() > deadline:
                    raise StorageError(
                        f"{error} The connection was lost during a commit, which may have happened."
                        f" If it did, it ends at event {last.position}."
                    ) from None
                time.sleep(0.1)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[PostgresSession]:
        """`begin` is its first statement."""
        pool = self._writers if begin in (_BEGIN_WRITING, _BEGIN_AWAITING) else self._readers
        with forks.gate:
            connection = None
            try:
                connection = _begun(pool, begin)
                yield PostgresSession(connection)
            except psycopg.Error as error:
                raise failure(error) from None
            finally:
                if connection:
                    with suppress(psycopg.Error):
                        connection.rollback()
                    pool.put(connection)


def _begun(pool: Pool, begin: str) -> Connection:
    # Each connection that has been idle may have outlived its server.
    for left in reversed(range(READERS + 1)):
        connection = pool.take()
        try:
            connection.execute(begin.encode(), prepare=False)
            break
        except BaseException as error:
            lost = connection.broken
            connection.close()
            pool.put(connection)
            if not (left and lost and isinstance(error, psycopg.OperationalError)):
                raise
    return connection
