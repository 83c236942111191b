"""Where the search index and the queue are kept: in the ledger's database if that may be written to."""

import logging
from collections.abc import Callable
from typing import TypeVar

from ledger.api.connection import Connection
from ledger.errors import StorageError
from ledger.store import writer_level
from ledger.store.following import Follower, bring_up_to_date
from ledger.store.tables import Session, Tables
from ledger.store.views import Views, read_current

T = TypeVar("T")


def ask(connection: Connection, view: Follower, work: Callable[[Session], T]) -> T:
    """Run `work` on the view, once it covers all that the log now holds."""
    log = connection.store()
    level, position, size = connection.read(
        lambda session: (
            writer_level.level_of(session),
            Views(session).position(view.NAME),
            Tables(session).size(),
        )
    )
    # Release 1.0 may still write to a ledger of the first level, and its erasure would leave the index whole.
    in_place = position == size or (level > writer_level.FIRST and not connection.read_only)
    try:
        if in_place:
            if position < size:
                bring_up_to_date(view, log, log)
            return read_current(log, work)
    except StorageError as error:
        logging.getLogger("claimledger").warning("%s A temporary index is used instead.", error)
    bring_up_to_date(view, log, connection.scratch())
    with connection.scratch().reading() as session:
        return work(session)
