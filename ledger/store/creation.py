"""Making a ledger. Any number of processes may try at once, and a crash half way is finished by the next."""

import os

from ledger.errors import ConflictError, InputError
from ledger.log.entry import MAX_ORIGIN, valid_origin
from ledger.log.note import VerifierKey
from ledger.store.clock import Clock
from ledger.store.directory import FORMAT, Directory, Settings
from ledger.store.head import Head, key_in_force
from ledger.store.keys import Keyring
from ledger.store.tables import Session, Tables
from ledger.store.transaction import Transaction
from ledger.store.views import project
from projections.events.log import LogOpened
from projections.merkle import Frontier


def create_ledger(directory: Directory, keyring: Keyring, origin: str | None, database: str | None) -> bool:
    """False if the directory already was a ledger. A database that holds a log is joined, given its key."""
    if origin is not None and not valid_origin(origin):
        raise InputError(
            f"{origin!r} cannot be a log's origin. Use a name like example.com/support: at most {MAX_ORIGIN}"
            ' bytes, with no space or "+", and not starting with "claimledger/".'
        )
    settings = Settings(origin or f"local/{os.urandom(6).hex()}", database)
    with directory.creating(settings) as store:
        if directory.exists():
            return False
        store.create()
        with store.writing() as session:
            empty = Tables(session).size() == 0
            key = _open_log(session, keyring, settings.origin) if empty else _join(session, keyring, origin)
        directory.complete(key, database)
        return True


def _open_log(session: Session, keyring: Keyring, origin: str) -> VerifierKey:
    head = Head(keyring.first(origin), Frontier())
    transaction = Transaction(session, head)
    head.time = Clock().time_after("", session)
    transaction.append_own(
        LogOpened(format=FORMAT, key=str(head.signer.key), lookup_key=os.urandom(32).hex())
    )
    transaction.finish()
    return head.signer.key


def _join(session: Session, keyring: Keyring, origin: str | None) -> VerifierKey:
    project(session)
    key = key_in_force(session)
    if origin not in (None, key.name):
        raise ConflictError(
            f"The database already holds the log {key.name}. Use that origin, or another database."
        )
    return keyring.signer_for(key).key
