"""When each unsettled run's latest span arrived, by the database's clock.

An entry's own time will not do, since it stands still while the log is ahead of the clock. These times are
not signed. They are kept in the table `tracking`, in milliseconds.
"""

from datetime import datetime

from ledger.log.entry import now
from ledger.store.history import entry_of, listed_row
from ledger.store.tables import Session
from ledger.store.views import Views


def note(session: Session, run: str) -> None:
    Views(session).track(int(_now(session) * 1000), _name(run))


def forget(session: Session, run: str) -> None:
    session.query("DELETE FROM tracking WHERE application_name = ?", (_name(run),))


def idle(session: Session, run: str, latest: int) -> float:
    """The seconds since then. A time to come is from a clock that was wrong, and holds nothing up."""
    came = Views(session).position(_name(run)) / 1000
    # Release 1.0 noted none, and an export has none.
    came = came or datetime.fromisoformat(entry_of(listed_row(session, latest)).time).timestamp()
    return abs(_now(session) - came)


def _now(session: Session) -> float:
    return (session.clock() or datetime.fromisoformat(now())).timestamp()


def _name(run: str) -> str:
    return f"arrived.{run}"
