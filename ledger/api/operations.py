"""What an operator does: keys, holds and the read models."""

import getpass
import os
from dataclasses import dataclass

from ledger.api.connection import Connection
from ledger.api.content import as_name, as_text
from ledger.api.oversight.twins import twins_of
from ledger.audit.export_files import files_at
from ledger.errors import ConflictError, InputError
from ledger.log.note import Signer, VerifierKey
from ledger.progress import Progress
from ledger.store import following, queue_view, search_view
from ledger.store.head import key_entries
from ledger.store.tables import Tables
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views, obey_later, project
from projections.events.log import HoldPlaced, HoldReleased


@dataclass(frozen=True)
class KeyRecord:
    vkey: str
    fingerprint: str
    # The event that named it.
    index: int
    time: str


def keys(connection: Connection) -> list[KeyRecord]:
    return [
        KeyRecord(entry.key, VerifierKey.parse(entry.key).fingerprint, entry.position, entry.time)
        for entry in connection.read(key_entries)
        if entry.key
    ]


def rotate_key(connection: Connection, signer: Signer | None) -> KeyRecord:
    keyring = connection.keyring
    connection.store()
    with connection.directory.locked():
        # An earlier rotation may have committed and then crashed, leaving the key in force staged.
        current = connection.unlock()
        keyring.settle(current)
        successor = keyring.stage(current.name, signer)
        if any(key.vkey == str(successor.key) for key in keys(connection)):
            raise ConflictError("This log has already used that key. Rotate to a new one.")
        index = connection.commit(lambda transaction: transaction.rotate(successor), alone=True)
        keyring.settle(successor.key)
    return next(key for key in keys(connection) if key.index == index)


def set_passphrase(connection: Connection, passphrase: str | None) -> None:
    with connection.directory.locked():
        connection.keyring.settle(connection.unlock())
        connection.keyring.set_passphrase(passphrase)


def hold(connection: Connection, target: str, reason: str, by: str | None) -> int:
    order = HoldPlaced(target=target, by=person(by), reason=stated(reason))

    def place(transaction: Transaction) -> int:
        row = current_row(transaction, target)
        if row.erased is not None:
            raise ConflictError(f"Run {target} was erased, so there is nothing to hold.")
        if row.held is not None:
            raise ConflictError(f"The run is already under the hold of event {row.held}.")
        return _with_twins(transaction, row, order, held=False)

    return connection.commit(place)


def release(connection: Connection, target: str, reason: str, by: str | None) -> int:
    order = HoldReleased(target=target, by=person(by), reason=as_text(reason, "reason"))

    def lift(transaction: Transaction) -> int:
        if (row := current_row(transaction, target)).held is None:
            raise ConflictError("The run is not under a hold.")
        return _with_twins(transaction, row, order, held=True)

    return connection.commit(lift)


def _with_twins(
    transaction: Transaction, run: RunRow, order: HoldPlaced | HoldReleased, *, held: bool
) -> int:
    """Give the order for the run, and for each twin that is `held` as the run is. Gives the first's index."""
    twins = [current_row(transaction, twin) for twin in twins_of(transaction.session(), run).same]
    alike = [run, *(twin for twin in twins if (twin.held is not None) == held)]
    return min(transaction.append_own(order.model_copy(update={"target": each.id})) for each in alike)


def rebuild(connection: Connection, progress: Progress | None) -> int:
    from ledger.audit.certificates import erased_since

    store = connection.store()
    store.create()
    with store.writing() as session:
        Views(session).clear()
        project(session, progress)
        obey_later(
            session, [(each.index, each.order) for each in erased_since(files_at(connection.directory.path))]
        )
        for view in (search_view, queue_view):
            following.drop(view, session)
        return Tables(session).size()


def current_row(transaction: Transaction, run: str) -> RunRow:
    row = Views(transaction.session()).run(run)
    assert row is not None, "a run that has been found is never removed"
    return row


def stated(reason: str) -> str:
    text = as_text(reason, "reason")
    if not text.strip():
        raise InputError("The reason is empty. Say why, without personal data: it is kept for good.")
    return text


def person(by: str | None) -> str:
    if by is not None:
        return as_name(by, "person's name")
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"
