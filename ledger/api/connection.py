"""An open ledger's store, keys and writer, as the rest of the API uses them."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.files import StrPath
from ledger.log.note import Signer, VerifierKey
from ledger.store import owed_scrub, redaction_key
from ledger.store.creation import create_ledger
from ledger.store.directory import DATABASE, SETTINGS, Directory
from ledger.store.keys import Keyring, Passphrase
from ledger.store.rehearsal import Draft, Rehearsal
from ledger.store.seen import Seen
from ledger.store.sqlite import SQLiteStore
from ledger.store.tables import Session, Store, read_only
from ledger.store.transaction import Transaction
from ledger.store.views import read_current
from ledger.store.warm_runs import WarmRuns
from ledger.store.writer import Writer
from projections.events.catalogue import NewerRelease
from projections.ruleset import Refused

if TYPE_CHECKING:
    from ledger.redaction.choices import Choice
    from ledger.redaction.finders import Finder
    from ledger.redaction.redactor import Redactor

T = TypeVar("T")


@dataclass(frozen=True)
class Creation:
    """How to make the ledger if it is missing. `announce` is called if this process is the one that does."""

    origin: str | None = None
    database: str | None = None
    announce: Callable[[], None] | None = None


class Connection:
    """Connects when first used, so that input which is refused does not even create the ledger."""

    def __init__(
        self,
        directory: Directory,
        creation: Creation | None = None,
        *,
        read_only: bool = False,
        signer: Signer | None = None,
        passphrase: Passphrase = None,
        redact: Sequence["Choice"] = (),
    ) -> None:
        self._finders = _finders(redact, "redact")
        # Set when it connects for writing, if anything is to be redacted.
        self.redactor: Redactor | None = None
        # It is told how many seconds each commit took.
        self.timed: Callable[[float], None] | None = None
        self.directory = directory
        self.keyring = Keyring(directory, signer, passphrase)
        self.read_only = read_only
        self.warm = WarmRuns()
        self._creation = creation
        self._store: Store | None = None
        self._writer: Writer | None = None
        self._scratch: tuple[Store, TemporaryDirectory[str]] | None = None
        # What is to go when it is closed.
        self.leftovers = ExitStack()
        self._closed = False
        self._connecting = threading.RLock()

    def store(self) -> Store:
        if self._closed:
            raise InputError("This ledger has been closed.")
        return self._store or self._connect()

    def commit(self, work: Callable[[Transaction], T], *, alone: bool = False) -> T:
        """See `Writer.commit`."""
        self.store()
        if self._writer is None:
            raise read_only()
        start = time.perf_counter()
        try:
            return self._writer.commit(work, alone=alone)
        finally:
            if self.timed:
                self.timed(time.perf_counter() - start)

    def rehearse(self, work: Callable[[Rehearsal], T]) -> T:
        """Try out appends, with no lock. A commit can then `follow` the rehearsal's drafts."""
        return self.read(lambda session: work(Rehearsal(session, self.redactor)))

    def commit_rehearsed(
        self, rehearsed: Callable[[Rehearsal], object], work: Callable[[Transaction], T]
    ) -> T:
        """`rehearsed` appends what `work` is expected to. The error of any refusal is left to `work`."""

        def drafted(rehearsal: Rehearsal) -> list[Draft]:
            with suppress(InputError, Refused, NewerRelease):
                rehearsed(rehearsal)
            return list(rehearsal.drafts.values())

        def following(transaction: Transaction) -> T:
            transaction.follow(drafts)
            return work(transaction)

        drafts = self.rehearse(drafted)
        return self.commit(following)

    def read(self, work: Callable[[Session], T]) -> T:
        """See `read_current`."""
        return read_current(self.store(), work)

    def read_kept(self, work: Callable[[Session], T]) -> T:
        """For what is to be handed out: a checkpoint that a failover then lost would be a fork."""
        found = self.read(work)
        self.await_standby()
        return found

    def await_standby(self) -> None:
        """Also for a retry that finds nothing left to write."""
        self.store().await_standby(Seen(self.directory.path).size)

    def unlock(self) -> VerifierKey:
        """Load the private key now and not at the first write, and give its public half."""
        return self.commit(lambda transaction: transaction.head.signer.key)

    def close(self) -> None:
        self._closed = True
        if self._store:
            self._store.close()
        self.drop_scratch()
        self.leftovers.close()

    def scratch(self) -> Store:
        """A private database in the temporary folder, for an index that the ledger's own cannot take."""
        with self._connecting:
            if self._scratch is None:
                folder = TemporaryDirectory(prefix="claimledger-")
                self._scratch = SQLiteStore(Path(folder.name, DATABASE)), folder
                self._scratch[0].create()
            return self._scratch[0]

    def drop_scratch(self) -> None:
        with self._connecting:
            if self._scratch:
                self._scratch[0].close()
                self._scratch[1].cleanup()
            self._scratch = None

    def _connect(self) -> Store:
        with self._connecting:
            if self._store:
                return self._store
            if self._creation and not self.directory.exists():
                self.directory.refuse_export()
                creation = self._creation
                created = create_ledger(self.directory, self.keyring, creation.origin, creation.database)
                if created and creation.announce:
                    creation.announce()
            settings = self.directory.settings()
            # A folder that we cannot write to can still be read.
            self.read_only = self.read_only or (
                settings.database is None and not os.access(self.directory.path, os.W_OK)
            )
            where = f'{self.directory.path / SETTINGS}: "redact"'
            finders = [] if self.read_only else _finders(settings.redact, where) + self._finders
            store = self.directory.store(read_only=self.read_only)
            if finders:
                from ledger.redaction.redactor import Redactor

                folder = self.directory.path
                lost = not redaction_key.exists(folder) and read_current(store, redaction_key.is_relied_on)
                self.redactor = Redactor(finders, partial(redaction_key.read_or_make, folder, lost))
            if not self.read_only:
                self._writer = Writer(
                    store, self.keyring, Seen(self.directory.path), self.warm, self.redactor
                )
                if settings.database is None:
                    owed_scrub.finish(store)
            self._store = store
            return store


def _finders(choices: object, where: str) -> list["Finder"]:
    """Most ledgers redact nothing, and are spared loading its patterns at every start."""
    if choices == ():
        return []
    from ledger.redaction.choices import finders_of

    return finders_of(choices, where)


def connect(
    path: StrPath,
    create: bool,
    origin: str | None,
    database: str | None,
    signer: Signer | None,
    passphrase: str | None,
    read_only: bool,
    redact: Sequence["Choice"] = (),
) -> Connection:
    directory = Directory(os.path.expanduser(path))
    if read_only and directory.is_export():
        return to_export(directory)
    if not create and not directory.exists():
        directory.refuse_export()
        raise NotFoundError(
            f"There is no ledger at {directory.name}. Give its folder, or pass create=True to make one."
        )
    creation = Creation(origin, database) if create else None
    connection = Connection(
        directory, creation, read_only=read_only, signer=signer, passphrase=passphrase, redact=redact
    )
    connection.store()
    settings = directory.settings()
    if origin not in (None, settings.origin) or database not in (None, settings.database):
        connection.close()
        raise ConflictError(f"{directory.name} is already the ledger {settings.origin}, with other settings.")
    return connection


def to_export(export: Directory) -> Connection:
    """Reads an export as a ledger, by loading it into a temporary one under the key that it names itself."""
    from ledger.api import exports

    with ExitStack() as leftovers:
        copy = Path(leftovers.enter_context(TemporaryDirectory(prefix="claimledger-")), "ledger")
        exports.load(export.path, copy, exports.named_key(export.path), None, None)
        connection = Connection(Directory(copy), read_only=True)
        connection.leftovers = leftovers.pop_all()
    return connection
