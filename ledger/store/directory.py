"""A ledger's directory, and the settings in its `ledger.toml`."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ledger.errors import InputError, MissingExtraError, NotFoundError, StorageError
from ledger.files import StrPath, flocked, read_text, sync_directory, write_atomically
from ledger.log.note import FormatError, VerifierKey
from ledger.log.tiles import CHECKPOINT, ENTRIES
from ledger.store.sqlite import SQLiteStore
from ledger.store.sqlite_snapshot import SQLiteSnapshot
from ledger.store.tables import Store

FORMAT = 1
SETTINGS = "ledger.toml"
PUBLIC_KEY = "log.vkey"
DATABASE = "ledger.db"


@dataclass(frozen=True)
class Settings:
    origin: str
    # The address of a PostgreSQL database, without its password. None means `ledger.db`.
    database: str | None = None
    # What every writer redacts, as the file gives it.
    redact: object = ()
    # No run may be erased until this many days after it ended.
    retain_days: int = 0


class Directory:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self.name = os.fspath(path)

    def exists(self) -> bool:
        """The settings are written last, so a ledger that has them is whole."""
        return os.path.isfile(self.path / SETTINGS)

    def is_export(self) -> bool:
        return not self.exists() and all(os.path.exists(self.path / name) for name in (CHECKPOINT, ENTRIES))

    def refuse_export(self) -> None:
        if self.is_export():
            raise InputError(
                f"{self.name} is an export, which can only be read. Record in its ledger, or `load` it."
            )

    def settings(self) -> Settings:
        file = self.path / SETTINGS
        if not self.exists():
            self.refuse_export()
            raise NotFoundError(
                f"There is no ledger at {self.name}. Name one with --ledger, or run `claimledger init`."
            )
        try:
            fields = tomllib.loads(read_text(file, limit=1 << 20))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{file}: {error}. Restore it from your backup.") from None
        version, origin, database = fields.get("format"), fields.get("origin"), fields.get("database")
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"{file}: format {version} needs a newer release of claimledger.")
        if version != FORMAT or not isinstance(origin, str) or not isinstance(database, str | None):
            raise InputError(
                f'{file}: it must give format = {FORMAT} and an "origin". Restore it from your backup.'
            )
        if type(days := fields.get("retain_days", 0)) is not int or days < 0:
            raise InputError(
                f'{file}: "retain_days" must be a whole number of days, as in retain_days = 1825.'
            )
        return Settings(origin, database, fields.get("redact", ()), days)

    @contextmanager
    def creating(self, settings: Settings) -> Iterator[Store]:
        """The store of a ledger in the making. A server that cannot be reached leaves no folder behind."""
        with closing(self.store(settings)) as store:
            if settings.database:
                store.create()
            with self.locked():
                yield store

    def complete(self, key: VerifierKey, database: str | None) -> None:
        """Make it a ledger, once its store holds the log."""
        self.write_vkey(key)
        lines = [f"format = {FORMAT}", f"origin = {json.dumps(key.name, ensure_ascii=False)}"]
        if database:
            lines.append(f"database = {json.dumps(database, ensure_ascii=False)}")
        write_atomically(self.path / SETTINGS, "\n".join([*lines, ""]).encode())
        sync_directory(self.path.parent)

    def vkey(self) -> VerifierKey:
        """The key that the directory names. Only a copy from elsewhere says who the signer is."""
        file = self.path / PUBLIC_KEY
        try:
            return VerifierKey.parse(read_text(file, limit=4096).strip())
        except FormatError as error:
            raise FormatError(f"{file}: {error}.") from None

    def write_vkey(self, key: VerifierKey) -> None:
        write_atomically(self.path / PUBLIC_KEY, f"{key}\n".encode())

    def store(self, settings: Settings | None = None, *, read_only: bool = False) -> Store:
        """With `read_only`, nothing on disk is changed, and the folder need not be writable."""
        database = (settings or self.settings()).database
        if database:
            try:
                from ledger.store.postgres import PostgresStore
            except ImportError:
                raise MissingExtraError("postgres") from None
            return PostgresStore(database, read_only=read_only)
        return (SQLiteSnapshot if read_only else SQLiteStore)(self.path / DATABASE)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder if need be, and keeps other processes from creating or re-keying it meanwhile."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with flocked(self.path):
                yield
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{self.name} is a file. A ledger is a folder: name another.") from None
        except OSError as error:
            raise StorageError(f"{error.filename or self.name}: {error.strerror}.") from None
