"""The tiles of a ledger (c2sp.org/tlog-tiles), read from its database. They hold no content."""

import re

from ledger.api.ledger import Ledger, connection_of
from ledger.errors import DamageError, NotFoundError
from ledger.log.tiles import ENTRIES, HEIGHT, WIDTH, Tile, pack_entries
from ledger.store.tables import SEQUENCE, Session, Tables

_PATH = re.compile(r"(tile/(?:entries|(0|[1-9][0-9]?)))/((?:x[0-9]{3}/){0,5}[0-9]{3})(?:\.p/([0-9]{1,3}))?")


def read_tile(log: Ledger, path: str) -> bytes:
    """The bytes that an export has, or once had, at this path. Every narrower form of a tile stays."""
    match = _PATH.fullmatch(path)
    tile = match and Tile(match[1], int(re.sub("[x/]", "", match[3])), int(match[4] or WIDTH))
    if not (match and tile and tile.path == path and 0 < tile.width <= WIDTH):
        raise NotFoundError("That is not the path of a tile. They look like tile/0/x001/234.p/56.")
    level, start = HEIGHT * int(match[2] or 0), tile.n * WIDTH
    stop = start + tile.width

    def read(session: Session) -> bytes:
        tables = Tables(session)
        if stop > tables.size() >> level:
            raise NotFoundError(f"The log has not grown to {path} yet.")
        if tile.folder == ENTRIES:
            return pack_entries(_entries(session, start, stop))
        return b"".join([tables.node(level, n) for n in range(start, stop)])

    return connection_of(log).read(read)


def _entries(session: Session, start: int, stop: int) -> list[bytes]:
    """Not `Tables.rows`, which would read every body too."""
    statement = (
        f"SELECT CAST(state AS {session.blob}) FROM stored_events WHERE originator_id = ?"
        " AND originator_version >= ? AND originator_version < ? ORDER BY originator_version"
    )
    entries = [entry for (entry,) in session.query(statement, (SEQUENCE, start, stop)) if entry]
    if len(entries) != stop - start:
        raise DamageError(f"An entry from {start} to {stop - 1} is missing. Run verify.")
    return entries
