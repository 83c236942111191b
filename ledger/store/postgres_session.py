"""Connections, statements and failures on PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import Diagnostic

from ledger.errors import DamageError, InputError, LedgerError, StorageError
from ledger.store.tables import SEQUENCE, NewRow

Connection = psycopg.Connection[tuple[Any, ...]]

_CONNECT_SECONDS = 10
_FETCH_BYTES = 4 << 20
# Every query is a look-up by key, but a plan made while the tables were small would scan them for ever after.
_SETTINGS = """
SET enable_seqscan = off; SET enable_mergejoin = off; SET enable_hashjoin = off; SET jit = off;
SET client_min_messages = warning; SET client_encoding = 'UTF8';
SELECT set_config('synchronous_commit', CASE setting WHEN 'remote_apply' THEN setting ELSE 'on' END, false)
FROM current_setting('synchronous_commit') AS setting
"""
# A commit waits for the standby only if it wrote something.
_WRITE_NOTHING = (
    "SELECT pg_logical_emit_message(true, 'claimledger', '')"
    " WHERE current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery()"
)
_INSERT = f"""
WITH new (idx, type, entry, body, hashes) AS (
    SELECT * FROM unnest(%b::bigint[], %b::text[], %b::bytea[], %b::bytea[], %b::bytea[])
), entries AS (
    INSERT INTO stored_events (originator_id, originator_version, topic, state)
    SELECT '{SEQUENCE}', idx, type, entry FROM new
), kept AS (
    INSERT INTO bodies SELECT idx, body FROM new WHERE body IS NOT NULL
)
INSERT INTO tree SELECT idx, hashes FROM new
"""


def check_address(address: str) -> None:
    """No message repeats the address, in case it does hold a password."""
    try:
        parts = conninfo_to_dict(address) if address.startswith(("postgresql://", "postgres://")) else None
    except (psycopg.Error, UnicodeError):
        parts = None
    # An unescaped "/" or "@" in a password makes it read as a port, a host or a database name.
    if parts is not None and any("password" in name or "@" in str(parts.get("host")) for name in parts):
        raise InputError("The database's address holds a password. Leave it out, and set PGPASSWORD.")
    if parts is None or not str(parts.get("port", 0)).replace(",", "").isdigit():
        raise InputError("The database's address must look like postgresql://user@host:5432/name.")


def options_of(address: str) -> dict[str, Any]:
    defaults = {"connect_timeout": _CONNECT_SECONDS, "application_name": "claimledger", "keepalives_idle": 30}
    return defaults | conninfo_to_dict(address) | {"autocommit": True, "prepare_threshold": 1}


def configure(connection: Connection) -> None:
    connection.execute(_SETTINGS, prepare=False)
    if connection.execute("SELECT current_schema()").fetchone() == (None,):
        connection.close()
        raise InputError("The database has no schema on this user's search path. Create one.")


def connect(address: str) -> Connection:
    connection = psycopg.connect(**options_of(address))
    configure(connection)
    return connection


def failure(error: psycopg.Error) -> LedgerError:
    cause = str(error).partition("\n")[0].rstrip(".")
    if isinstance(error, psycopg.errors.UndefinedTable | psycopg.errors.UndefinedColumn):
        return DamageError(f"The database is damaged: {cause}. If that is a read model, run rebuild.")
    if isinstance(error, psycopg.IntegrityError | psycopg.DataError):
        return DamageError(f"The database is damaged: {cause}. Run verify.")
    return StorageError(f"PostgreSQL: {cause}.")


class PostgresSession:
    blob = "bytea"

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.cursor = connection.cursor(binary=True)
        self._streams = count()
        # The last row that `insert` was given.
        self.last: NewRow | None = None

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        self.cursor.execute(_placed(statement), parameters)
        return self.cursor.fetchall() if self.cursor.rownumber is not None else []

    def stream(self, statement: str, parameters: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        with self.connection.cursor(f"rows_{next(self._streams)}", binary=True) as cursor:
            cursor.execute(_placed(statement), parameters)
            wanted = 4
            while rows := cursor.fetchmany(wanted):
                yield from rows
                size = sum(len(cell) for row in rows for cell in row if isinstance(cell, bytes))
                wanted = max(1, min(wanted * 4, 1024, wanted * _FETCH_BYTES // (size + 1)))

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        listed = list(rows)
        if len(listed) == 1:
            self.query(statement, listed[0])
        elif listed:
            self.cursor.executemany(_placed(statement), listed)

    def insert(self, rows: Sequence[NewRow]) -> None:
        self.query(_INSERT, [list(column) for column in zip(*rows, strict=True)])
        self.last = rows[-1]

    def commit(self) -> bool:
        """False if the wait for a synchronous standby was cancelled: the server gives only a warning.

        It waits even if nothing was appended, since a retry may have found an event that the standby lacks.
        """
        if self.last is None:
            self.query(_WRITE_NOTHING)
        warnings: list[Diagnostic] = []
        self.connection.add_notice_handler(warnings.append)
        try:
            self.connection.commit()
        finally:
            self.connection.remove_notice_handler(warnings.append)
        return not warnings

    def clock(self) -> datetime:
        moment: datetime = self.query("SELECT clock_timestamp()")[0][0]
        return moment.astimezone(UTC)

    def triggers(self) -> list[str]:
        statement = "SELECT tgname::text FROM pg_trigger WHERE tgrelid = to_regclass('checkpoint')"
        return [name for (name,) in self.query(statement)]

    def forbid(self, trigger: str, event: str, message: str) -> None:
        statements = (
            f"CREATE OR REPLACE FUNCTION {trigger}() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$BEGIN RAISE '{message}'; END$$;"
            f" CREATE TRIGGER {trigger} {event} EXECUTE FUNCTION {trigger}()"
        )
        self.connection.execute(statements.encode(), prepare=False)


def _placed(statement: str) -> bytes:
    return statement.replace("?", "%s").encode()
