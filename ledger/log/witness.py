"""A witness: it remembers one checkpoint of each log, and cosigns only checkpoints that extend it.

Its folder holds its private key, its vkey and a database. The vkey is written last, so a folder that has one
is whole.

It sees no entries, so it does not learn of a rotation. It keeps one state for each origin, whichever key
signed, so a new key cannot begin another history. The old key can be dropped once a checkpoint after the
rotation is cosigned.
"""

import os
import sqlite3
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

from ledger.errors import ConflictError, DamageError, InputError, StorageError
from ledger.files import flocked, read_text, sync_directory, write_atomically
from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.cosignature import cosignature_line, cosigner_key
from ledger.log.keyfile import PASSPHRASE_VARIABLE, LocalKey
from ledger.log.note import ED25519, FormatError, Note, VerifierKey, valid_name
from ledger.log.witness_protocol import SIZE_TYPE, Reply, Submission
from projections.merkle import EMPTY_ROOT, check_consistency

PRIVATE_KEY = "witness.key"
PUBLIC_KEY = "witness.vkey"
DATABASE = "witness.db"


class Witness:
    """Safe across threads, and across processes that share its folder."""

    def __init__(self, folder: Path, logs: Iterable[VerifierKey], name: str | None = None) -> None:
        """A missing folder is made, with a new key. Each of `logs` is trusted for its own name."""
        self._logs: dict[str, list[VerifierKey]] = {}
        for key in dict.fromkeys(logs):
            if key.type != ED25519:
                raise InputError(f"{key} is a witness's key. Give a log's, which `key show` prints.")
            self._logs.setdefault(key.name, []).append(key)
        if name is not None and not valid_name(name):
            raise InputError(f'{name!r} cannot name a witness. Use no space or "+", as in example.org/w1.')
        self._folder = folder.absolute()
        self._create(name or f"local/witness-{os.urandom(4).hex()}")
        self._signer = LocalKey.load(folder / PRIVATE_KEY, os.environ.get(PASSPHRASE_VARIABLE))
        vkey = read_text(folder / PUBLIC_KEY, limit=4096).strip()
        self.key = cosigner_key(vkey.partition("+")[0], self._signer)
        if str(self.key) != vkey:
            raise DamageError(f"{folder}: {PUBLIC_KEY} does not match {PRIVATE_KEY}. Restore them.")
        if name not in (None, self.key.name):
            raise ConflictError(f"{folder} is already the witness {self.key.name}. Name another folder.")
        if not (folder / DATABASE).exists():
            raise DamageError(
                f"{folder / DATABASE} is missing. A witness that has forgotten what it saw could cosign a"
                " fork, so start again in a new folder, with a new key."
            )
        with self._database() as database:
            database.execute("SELECT COUNT(*) FROM logs")

    @property
    def origins(self) -> list[str]:
        return list(self._logs)

    def add_checkpoint(self, request: bytes) -> Reply:
        """A reply of 200 is given only once the checkpoint is on disk."""
        try:
            submission = Submission.parse(request)
            checkpoint, note = parse_checkpoint(submission.checkpoint)
        except FormatError as error:
            return Reply.refusal(400, f"Malformed: {error}.")
        if checkpoint.origin not in self._logs:
            return Reply.refusal(404, "This witness does not know the log.")
        signatures = _log_lines(note, self._logs[checkpoint.origin])
        if not signatures:
            return Reply.refusal(403, "No key that this witness trusts for the log signed the checkpoint.")
        if submission.old_size > checkpoint.size:
            return Reply.refusal(400, "The old size is above the checkpoint's.")
        with self._database() as database:
            # Comparing and storing are one step, or a slow request could take the state back.
            database.execute("BEGIN IMMEDIATE")
            stored = _stored(database, checkpoint.origin)
            seen = parse_checkpoint(stored)[0] if stored else Checkpoint(checkpoint.origin, 0, EMPTY_ROOT)
            if submission.old_size != seen.size:
                return Reply(409, b"%d\n" % seen.size, SIZE_TYPE)
            if not _extends(checkpoint, seen, submission.proof):
                return Reply.refusal(422, f"It is not shown to extend the checkpoint of size {seen.size}.")
            line = cosignature_line(note.text, int(time.time()), self.key.name, self._signer)
            # Anyone can send a checkpoint again with fewer signatures, so the first copy of a size stays.
            if not stored or checkpoint.size > seen.size:
                cosigned = note.text + b"\n" + signatures + line
                database.execute("REPLACE INTO logs VALUES (?, ?)", (checkpoint.origin, cosigned))
            database.execute("COMMIT")
        return Reply(200, line)

    def latest(self, origin_hash: str) -> Reply:
        """The last checkpoint cosigned for the origin with this hex SHA-256, for an auditor to compare."""
        for origin in self._logs:
            if sha256(origin.encode()).hexdigest() == origin_hash:
                with self._database() as database:
                    if stored := _stored(database, origin):
                        return Reply(200, stored)
        return Reply.refusal(404, "This witness has cosigned nothing for that log.")

    def _create(self, name: str) -> None:
        folder = self._folder
        folder.mkdir(parents=True, exist_ok=True)
        with flocked(folder):
            if (folder / PUBLIC_KEY).exists():
                return
            passphrase = os.environ.get(PASSPHRASE_VARIABLE)
            with self._database("rwc") as database:
                database.execute("CREATE TABLE IF NOT EXISTS logs (origin TEXT PRIMARY KEY, note BLOB)")
            if not (folder / PRIVATE_KEY).exists():
                LocalKey().save(folder / PRIVATE_KEY, passphrase)
            key = cosigner_key(name, LocalKey.load(folder / PRIVATE_KEY, passphrase))
            write_atomically(folder / PUBLIC_KEY, f"{key}\n".encode())
            sync_directory(folder.parent)

    @contextmanager
    def _database(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        path = self._folder / DATABASE
        try:
            with closing(
                sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=20)
            ) as database:
                # With a rollback journal, only EXTRA also syncs the folder, which is what makes the commit.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA fullfsync = ON")
                yield database
        except (sqlite3.Error, FormatError) as error:
            raise StorageError(f"{path}: {error}.") from None


def _stored(database: sqlite3.Connection, origin: str) -> bytes | None:
    row = database.execute("SELECT CAST(note AS BLOB) FROM logs WHERE origin = ?", (origin,)).fetchone()
    return row[0] if row else None


def _log_lines(note: Note, keys: list[VerifierKey]) -> bytes:
    """The signature lines to keep. There are none if no trusted key signed, or if one signed wrongly."""
    try:
        signers = [key for key in keys if note.signed_by(key)]
    except FormatError:
        return b""
    kept = [next(each for each in note.signatures if each.is_from(key)) for key in signers]
    # At a rotation an auditor needs the other key's line too, which this witness may not be able to check.
    kept += [each for each in note.signatures if kept and each.name == kept[0].name and each not in kept][:1]
    return "".join(f"\u2014 {s.name} {b64encode(s.key_id + s.value).decode()}\n" for s in kept).encode()


def _extends(new: Checkpoint, old: Checkpoint, proof: tuple[bytes, ...]) -> bool:
    if old.size == 0:
        return not proof and (new.size > 0 or new.root == EMPTY_ROOT)
    return check_consistency(proof, old.size, old.root, new.size, new.root)
