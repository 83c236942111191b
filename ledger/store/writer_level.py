"""Keeps a release from writing to a database that holds something it would mishandle.

A database has a writer level, which only rises. The mark of level N is a trigger named `writer_level_N` on
the table `checkpoint`, so it commits with the write that calls for it, and is in every dump.

Release 1.0 looks for no mark, so the triggers stop it by two statements that only it uses. Each of its
commits stores the checkpoint with an INSERT, and its rebuild starts with a DELETE from `tracking`.

That refuses it recording, holds, erasure, rotation and rebuilding. It can still verify, export, read the
events that it knows, and have a checkpoint cosigned.
"""

import re

from ledger.errors import LedgerError
from ledger.store.bodies import body_from
from ledger.store.tables import Session
from ledger.store.views import VIEWS
from projections.events import catalogue
from projections.events.base import VERDICT, Body
from projections.events.encoding import BadBody
from projections.versions import known_to_first_release

# The level of release 1.0, and of a database with no mark.
FIRST = 1
# The highest level that this release may write to.
LEVEL = 2

_MARK = re.compile(r"writer_level_([0-9]+)")
_UPGRADE = "A newer release has written to this ledger. Upgrade claimledger to write to it"


def level_of(session: Session) -> int:
    return max(
        (int(mark[1]) for name in session.triggers() if (mark := _MARK.fullmatch(name))), default=FIRST
    )


def admit(session: Session) -> None:
    """Call it under the write lock, before any write."""
    if (level := level_of(session)) > LEVEL:
        raise LedgerError(f"{_UPGRADE}: it needs writer level {level}, and this release has {LEVEL}.")


def require(session: Session, level: int) -> None:
    """Raise the database to this level, within the session's write transaction."""
    if level > FIRST and level > (before := level_of(session)):
        session.forbid(f"writer_level_{level}", "BEFORE INSERT ON checkpoint FOR EACH ROW", _UPGRADE)
        if before == FIRST:
            guard_views(session)


def guard_views(session: Session) -> None:
    """If the database is marked, keep release 1.0 from rebuilding. The guard goes when `tracking` does."""
    if level_of(session) > FIRST:
        event = f"BEFORE DELETE ON tracking FOR EACH ROW WHEN (OLD.application_name = '{VIEWS}')"
        session.forbid("writer_level_views", event, _UPGRADE)


def needed_by(body: Body) -> int:
    return FIRST if known_to_first_release(body) else 2


def with_stored(level: int, event_type: str, body: bytes | None) -> int:
    """The level that a log needs, given that of its events so far and one more, which may be erased."""
    if event_type == VERDICT:
        return level
    if event_type not in catalogue.inputs():
        return LEVEL + 1
    if level >= LEVEL or body is None:
        return level
    try:
        return max(level, needed_by(body_from(event_type, body)))
    except BadBody:
        # A field that this release lacks, or damage. Either way no older one can do better with it.
        return LEVEL
