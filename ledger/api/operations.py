"""What an operator does: keys, holds, erasure and the read models."""

import getpass
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ledger.api.content import as_name, as_text
from ledger.api.ledger_base import LedgerBase
from ledger.api.run import Run
from ledger.errors import ConflictError, InputError
from ledger.log.note import Signer, VerifierKey
from ledger.progress import Progress
from ledger.store.head import key_entries
from ledger.store.tables import Tables
from ledger.store.views import RunRow, Views, project
from projections.events.log import HoldPlaced, HoldReleased

if TYPE_CHECKING:
    from ledger.store.transaction import Transaction


@dataclass(frozen=True)
class KeyRecord:
    vkey: str
    fingerprint: str
    # The event that named it.
    index: int
    time: str


@dataclass(frozen=True)
class Erasure:
    run: str
    # The `run.erased` event.
    index: int
    # False on PostgreSQL, where the rows are deleted and their bytes are the server's to clear.
    physical: bool


class Operating(LedgerBase):
    def keys(self) -> list[KeyRecord]:
        """Every key that the log has had. The last is in force."""
        return [
            KeyRecord(entry.key, VerifierKey.parse(entry.key).fingerprint, entry.position, entry.time)
            for entry in self._connection.read(key_entries)
            if entry.key
        ]

    def rotate_key(self, signer: Signer | None = None) -> KeyRecord:
        """Hand signing over to a new key file, or to `signer`. The old key file is removed.

        All that the old key signed still verifies, under either key. Rotation is not revocation.
        """
        connection, keyring = self._connection, self._connection.keyring
        connection.store()
        with connection.directory.locked():
            # An earlier rotation may have committed and then crashed, leaving the key in force staged.
            current = connection.commit(lambda transaction: transaction.head.signer.key)
            keyring.settle(current)
            successor = keyring.stage(current.name, signer)
            if any(key.vkey == str(successor.key) for key in self.keys()):
                raise ConflictError("This log has already used that key. Rotate to a new one.")
            index = connection.commit(lambda transaction: transaction.rotate(successor), alone=True)
            keyring.settle(successor.key)
        return next(key for key in self.keys() if key.index == index)

    def set_passphrase(self, passphrase: str | None) -> None:
        """Encrypt the key file under a new passphrase or, with None, store it plain."""
        connection = self._connection
        with connection.directory.locked():
            connection.keyring.settle(connection.commit(lambda transaction: transaction.head.signer.key))
            connection.keyring.set_passphrase(passphrase)

    def hold(self, run: Run | str, reason: str, *, by: str | None = None) -> int:
        """Keep a run from being erased until `release`. Gives the event's index. The reason is permanent."""
        target = self._run_row(run).id
        order = HoldPlaced(target=target, by=_person(by), reason=_reason(reason))

        def place(transaction: "Transaction") -> int:
            row = _current(transaction, target)
            if row.erased is not None:
                raise ConflictError(f"Run {target} was erased, so there is nothing to hold.")
            if row.held is not None:
                raise ConflictError(f"The run is already under the hold of event {row.held}.")
            return transaction.append_own(order)

        return self._connection.commit(place)

    def release(self, run: Run | str, reason: str = "", *, by: str | None = None) -> int:
        """Lift a run's hold. Gives the event's index."""
        target = self._run_row(run).id
        order = HoldReleased(target=target, by=_person(by), reason=as_text(reason, "reason"))

        def lift(transaction: "Transaction") -> int:
            if _current(transaction, target).held is None:
                raise ConflictError("The run is not under a hold.")
            return transaction.append_own(order)

        return self._connection.commit(lift)

    def erase(self, run: Run | str, reason: str, *, by: str | None = None, wait: float = 30.0) -> Erasure:
        """Remove a run's bodies for good, and record who and why. The reason itself is permanent.

        It returns only when the bytes are gone from the directory. If a reader keeps them there for over
        `wait` seconds it raises StorageError, and erasing the run again finishes the job.
        """
        target, person, why = self._run_row(run).id, _person(by), _reason(reason)

        def end(transaction: "Transaction") -> int:
            row = _current(transaction, target)
            if row.held is not None:
                raise ConflictError(f"The run is under the hold of event {row.held}. Release it first.")
            return transaction.erase(row, person, why) if row.erased is None else row.erased

        index = self._connection.commit(end)
        self._connection.store().scrub(wait)
        return Erasure(target, index, physical=self._connection.directory.settings().database is None)

    def rebuild(self, *, progress: Progress | None = None) -> int:
        """Make the read models again from the log, which is left as it is. Gives the number of events."""
        store = self._connection.store()
        store.create()
        with store.writing() as session:
            Views(session).clear()
            project(session, progress)
            return Tables(session).size()


def _current(transaction: "Transaction", run: str) -> RunRow:
    row = Views(transaction.session()).run(run)
    assert row is not None, "a run that has been found is never removed"
    return row


def _reason(reason: str) -> str:
    text = as_text(reason, "reason")
    if not text.strip():
        raise InputError("The reason is empty. Say why, without personal data: it is kept for good.")
    return text


def _person(by: str | None) -> str:
    if by is not None:
        return as_name(by, "person's name")
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
