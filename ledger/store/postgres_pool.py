"""A bounded pool of connections to PostgreSQL, which says why when it has none to give."""

import logging
import threading
import time
import weakref

from psycopg_pool import ConnectionPool, PoolTimeout

from ledger.errors import StorageError
from ledger.store.postgres_session import Connection, configure, connect, options_of

_IDLE_SECONDS = 30
_BUSY_SECONDS = 600
_LOOK_SECONDS = 0.5

# Its failures reach the caller as errors.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


class Pool:
    """It opens when first used, and again after `close`."""

    def __init__(self, address: str, most: int) -> None:
        self._address, self._most = address, most
        self._pool: ConnectionPool[Connection] | None = None
        self._opening = threading.Lock()

    def take(self) -> Connection:
        pool, deadline = self._opened(), time.monotonic() + _BUSY_SECONDS
        while time.monotonic() < deadline:
            try:
                return pool.getconn(_LOOK_SECONDS)
            except PoolTimeout:
                # The pool connects on a thread of its own, and keeps the cause of a failure to itself.
                if pool.get_stats()["pool_size"] < self._most:
                    connect(self._address).close()
        raise StorageError(f"All {self._most} connections to PostgreSQL have stayed in use. Try again.")

    def put(self, connection: Connection) -> None:
        if self._pool:
            self._pool.putconn(connection)
        else:
            connection.close()

    def close(self) -> None:
        if self._pool:
            self._closing()
            self._pool = None

    def _opened(self) -> ConnectionPool[Connection]:
        with self._opening:
            if self._pool is None:
                self._pool = ConnectionPool(
                    kwargs=options_of(self._address),
                    configure=configure,
                    min_size=0,
                    max_size=self._most,
                    max_idle=_IDLE_SECONDS,
                    reconnect_timeout=0,
                    num_workers=1,
                    open=True,
                )
                self._closing = weakref.finalize(self, self._pool.close)
            return self._pool
