"""Removes what an SQLite database still holds of deleted rows: rewrite it, then empty its WAL."""

import os
import shutil
from collections import Counter
from pathlib import Path

from ledger.errors import StorageError
from ledger.store import owed_scrub
from ledger.store.owed_scrub import OwedScrub
from ledger.store.sqlite_session import SQLiteSession

# For the erasing commit's own entries, and for the header of each page in the WAL.
_SPARE_BYTES, _SPARE_SHARE = 1 << 20, 0.02


def check_room(session: SQLiteSession, path: Path) -> None:
    """A rewrite makes one copy of the database in a temporary file, and another in the WAL."""
    pages, free, page_size = (
        session.query(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size")
    )
    copy = int((pages - free) * page_size * (1 + _SPARE_SHARE)) + _SPARE_BYTES
    needed: Counter[int] = Counter()
    for folder in (path.parent, _temporary_folder()):
        device = folder.stat().st_dev
        needed[device] += copy
        if (room := shutil.disk_usage(folder).free) < needed[device]:
            raise StorageError(
                f"Erasing rewrites the database, which takes {needed[device] / 1e6:.1f} MB on the disk of"
                f" {folder}, and {room / 1e6:.1f} MB are free. Make room"
                + ("." if folder == path.parent else ", or set SQLITE_TMPDIR to a folder on another disk.")
            )


def _temporary_folder() -> Path:
    """The first of these that can be written to is the one that SQLite uses."""
    named = (os.environ.get("SQLITE_TMPDIR"), os.environ.get("TMPDIR"), "/var/tmp", "/usr/tmp", "/tmp")
    usable = (each for each in named if each and os.path.isdir(each) and os.access(each, os.W_OK | os.X_OK))
    return Path(next(usable, "."))


def advance(session: SQLiteSession, path: Path) -> bool:
    """Take the owed scrub as far as readers allow. True if none is owed any more.

    Call it under the write lock and outside a transaction. Each step is recorded only after it is durable.
    """
    owed = OwedScrub.read(session)
    if not owed:
        return True
    if owed.rewritten < owed.stop:
        check_room(session, path)
        # `secure_delete` zeroes freed space, but not the copies of a row that rebalancing leaves behind.
        session.query("VACUUM")
        owed_scrub.note_rewritten(session, owed)
    if emptied := _empty_wal(session):
        owed_scrub.note_done(session, owed)
    return emptied


def _empty_wal(session: SQLiteSession) -> bool:
    patience = session.query("PRAGMA busy_timeout")[0][0]
    session.query("PRAGMA busy_timeout = 50")
    try:
        # This reports a reader that is in the way without raising.
        busy, _, _ = session.query("PRAGMA wal_checkpoint(TRUNCATE)")[0]
    finally:
        session.query(f"PRAGMA busy_timeout = {patience}")
    return not busy
