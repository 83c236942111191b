"""Which erased runs may still have bytes in the database's files.

An erasure commits first and is scrubbed afterwards, so it can be cut off in between. The erasing commit
therefore records that a scrub is owed, as a range of the indexes of `run.erased` events. Its ends are kept in
the table `tracking`, under names that no rebuild of the read models touches.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ledger.errors import LedgerError
from ledger.store.tables import Session, Store
from ledger.store.views import RunRow, Views

_LOGGER = logging.getLogger("claimledger")
_START, _REWRITTEN, _STOP = "scrub.done", "scrub.rewritten", "scrub.owed"


@dataclass(frozen=True, slots=True)
class OwedScrub:
    """It is owed for the erasures from `start` up to `stop`. Those before `rewritten` are half way."""

    start: int
    rewritten: int
    stop: int

    @classmethod
    def read(cls, session: Session) -> Self:
        return cls(*map(Views(session).position, (_START, _REWRITTEN, _STOP)))

    def __bool__(self) -> bool:
        return self.start < self.stop

    def covers(self, run: RunRow) -> bool:
        return run.erased is not None and self.start <= run.erased < self.stop


def owe(session: Session, erasures: list[int]) -> None:
    """Record, in the erasing commit, that a scrub is owed for the `run.erased` events at these indexes."""
    views, before, first = Views(session), OwedScrub.read(session), min(erasures)
    views.track(min(first, before.start) if before else first, _START)
    views.track(min(first, before.rewritten), _REWRITTEN)
    views.track(max(max(erasures) + 1, before.stop), _STOP)


def note_rewritten(session: Session, owed: OwedScrub) -> None:
    Views(session).track(owed.stop, _REWRITTEN)


def note_done(session: Session, owed: OwedScrub) -> None:
    Views(session).track(owed.stop, _START)


def finish(store: Store) -> None:
    """Take up a scrub that was cut off. A writer can do without it, so a failure is only a warning."""
    owed = False
    # A ledger whose read models are lost must still open, to be rebuilt.
    with suppress(LedgerError), store.reading() as session:
        owed = bool(OwedScrub.read(session))
    try:
        if owed:
            store.scrub(0)
    except LedgerError as error:
        _LOGGER.warning("An erasure is unfinished, and its bytes may still be on disk. %s", error)


def is_recorded(session: Session) -> bool:
    """Whether one is owed, asked of an SQLite database that is under audit and need have no read models."""
    if not session.query("SELECT 1 FROM sqlite_master WHERE name = 'tracking' AND rootpage > 0"):
        return False
    end = "(SELECT MAX(notification_id) FROM tracking WHERE application_name = ?)"
    return bool(session.query(f"SELECT {end} < {end}", (_START, _STOP))[0][0])
