"""The key of a ledger's tokens. It is in the ledger's folder, and in no export."""

import os
from contextlib import suppress
from pathlib import Path

from ledger.errors import ConflictError, InputError, StorageError
from ledger.files import read_text, write_atomically
from ledger.store.tables import Session, Tables
from ledger.store.views import Tagger, Views, label_tag

FILE = "redaction.key"


def exists(folder: Path) -> bool:
    return (folder / FILE).is_file()


def read(folder: Path) -> bytes:
    key = read_text(folder / FILE, limit=4096).strip()
    if len(key) < 64:
        raise InputError(f"{folder / FILE} is too short for a key. Restore it from your backup.")
    return key.encode()


def is_relied_on(session: Session) -> bool:
    """Whether some person's runs can be found only with the key that the ledger has had."""
    return bool(Views(session).find(label_tag(Tagger(Tables(session)), "subject", None), 1))


def read_or_make(folder: Path, relied_on: bool) -> bytes:
    """It is called within commits, so it must not take the folder's lock, which a rotation holds."""
    if not exists(folder):
        if relied_on:
            raise ConflictError(
                f"This ledger has redacted subjects, and {folder / FILE} is missing. Copy it from your backup"
                " or another writer. If it is lost, write 64 random characters there: those runs can then be"
                " erased only by name or age."
            )
        try:
            with suppress(FileExistsError):
                write_atomically(
                    folder / FILE, f"{os.urandom(32).hex()}\n".encode(), mode=0o600, replace=False
                )
        except OSError as error:
            raise StorageError(f"{folder / FILE}: {error.strerror}.") from None
    return read(folder)
