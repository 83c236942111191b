"""An open ledger."""

from contextlib import AbstractContextManager
from os.path import expanduser
from typing import Self

from ledger.api import idempotency
from ledger.api.connection import Connection, Creation
from ledger.api.content import as_name
from ledger.api.disclosing import Disclosing
from ledger.api.evidence.citations import Citing
from ledger.api.imports.importing import Importing
from ledger.api.lifecycle.sourced_claims import SourcedClaims
from ledger.api.operations import Operating
from ledger.api.witnessing import Witnessing
from ledger.errors import ConflictError, NotFoundError
from ledger.files import StrPath
from ledger.log.note import Signer
from ledger.progress import Progress
from ledger.store.directory import Directory


class Ledger(Citing, Disclosing, Importing, Operating, SourcedClaims, Witnessing):
    """A signed log in a directory. It is safe across threads and forks, and many processes can write."""

    @classmethod
    def open(
        cls,
        path: StrPath,
        *,
        create: bool = False,
        origin: str | None = None,
        database: str | None = None,
        signer: Signer | None = None,
        passphrase: str | None = None,
        read_only: bool = False,
    ) -> Self:
        """Open the ledger in a directory.

        With `create`, a missing one is made: named `origin`, and kept in the PostgreSQL `database` if one is
        given. The key is the directory's key file, unlocked by `passphrase` or CLAIMLEDGER_PASSPHRASE, unless
        a `signer` holds it. Reading needs no key, and with `read_only` changes nothing on disk.
        """
        directory = Directory(expanduser(path))
        if not create and not directory.exists():
            raise NotFoundError(
                f"There is no ledger at {directory.name}. Give its folder, or pass create=True to make one."
            )
        creation = Creation(origin, database) if create else None
        connection = Connection(
            directory, creation, read_only=read_only, signer=signer, passphrase=passphrase
        )
        connection.store()
        settings = directory.settings()
        if origin not in (None, settings.origin) or database not in (None, settings.database):
            connection.close()
            raise ConflictError(
                f"{directory.name} is already the ledger {settings.origin}, with other settings."
            )
        return cls(connection)

    @classmethod
    def load(
        cls,
        export: StrPath,
        path: StrPath,
        *,
        key: StrPath | None = None,
        database: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Verify an export against `key`, put it into an empty store with the same checkpoint, and open that.

        An export has no private key. To write to the ledger, put `log.key` in its directory.
        """
        from ledger.api.loading import load

        load(export, expanduser(path), key, database, progress)
        return cls.open(path)

    def idempotent(self, key: str, request: bytes = b"") -> AbstractContextManager[None]:
        """Within this block, writes that were already made under `key` return what they returned then.

        That holds across processes and restarts. The same key with another `request` is a ConflictError.
        Without a `request`, so is another message, call, result, check, quote or answer.
        """
        return idempotency.idempotent(as_name(key, "idempotency key"), request)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Ledger({self._connection.directory.name!r})"
