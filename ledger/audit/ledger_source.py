"""A ledger's database, read without its read models and without changing it."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from ledger.audit.source import Kind, Top
from ledger.errors import DamageError, InputError
from ledger.files import StrPath
from ledger.log.checkpoint import Checkpoint
from ledger.log.note import VerifierKey
from ledger.log.tiles import WIDTH
from ledger.store import owed_scrub
from ledger.store.directory import DATABASE, PUBLIC_KEY, Directory
from ledger.store.seen import SEEN, Seen
from ledger.store.tables import Row, Tables


class LedgerSource:
    kind = Kind.LEDGER

    def __init__(self, path: StrPath) -> None:
        self._directory = Directory(path)
        self._store = self._directory.store(read_only=True)
        self._in_files = self._directory.settings().database is None

    def __reduce__(self) -> tuple[object, ...]:
        return LedgerSource, (self._directory.path,)

    def named_key(self) -> VerifierKey:
        """The key that the directory says is its own."""
        if not os.path.isfile(self._directory.path / PUBLIC_KEY):
            raise DamageError(f"The ledger has no {PUBLIC_KEY}. Give its key with --key.")
        try:
            return self._directory.vkey()
        except InputError as error:
            raise DamageError(f"The ledger's {PUBLIC_KEY} cannot be read: {error}") from None

    def seen(self) -> Checkpoint | None:
        """The latest checkpoint that the directory's writers made. Read it before the database."""
        seen = Seen(self._directory.path)
        return seen.checkpoint() if seen.path.is_file() else None

    @contextmanager
    def reading(self) -> Iterator["LedgerReader"]:
        for name in (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"):
            # Opening a pipe would wait for ever.
            with suppress(FileNotFoundError):
                if not stat.S_ISREG((self._directory.path / name).stat().st_mode):
                    raise DamageError(f"The ledger's {name} is not a regular file.")
        with self._store.reading() as session:
            yield LedgerReader(Tables(session), self._in_files)

    def close(self) -> None:
        self._store.close()


class LedgerReader:
    def __init__(self, tables: Tables, in_files: bool = False) -> None:
        self._tables, self._in_files = tables, in_files

    def top(self) -> Top:
        note = self.checkpoint()
        if note is None:
            raise DamageError("The ledger has no checkpoint.")
        owed = self._in_files and owed_scrub.is_recorded(self._tables.session)
        return Top(note, self._tables.witnessed(), counts=self._tables.counts(), scrub_owed=owed)

    def checkpoint(self) -> bytes | None:
        return self._tables.checkpoint()

    def rows(self, start: int, stop: int, size: int) -> Iterator[Row]:
        return self._tables.rows(start, stop)

    def rows_at(self, indexes: Sequence[int], size: int) -> Iterator[Row]:
        for at in range(0, len(indexes), WIDTH):
            yield from self._page(indexes[at : at + WIDTH])

    def _page(self, page: Sequence[int]) -> Iterator[Row]:
        if page[-1] - page[0] + 1 == len(page):
            return self._tables.rows(page[0], page[-1] + 1)
        return self._tables.rows_at(page)

    def node(self, level: int, n: int, size: int) -> bytes:
        return self._tables.node(level, n)

    def place(self, level: int, n: int, size: int) -> str:
        return "the database's tree"


def check_seen(seen: Checkpoint, held: Checkpoint, root_at: Callable[[int], bytes]) -> None:
    """A database that has lost its last commits agrees with itself. Only the directory's own note tells."""
    if seen.size > held.size:
        problem = (
            f"The database has {held.size:,} entries, and this folder has seen {seen.size:,} ({SEEN})."
            f" It is an older backup, or was copied without {DATABASE}-wal."
        )
    elif seen.root != root_at(seen.size):
        problem = (
            f"The database's first {seen.size:,} entries are not those that this folder has seen ({SEEN})."
        )
    else:
        return
    raise DamageError(f'{problem} See "Restoring" in docs/reference/operations.md.')
