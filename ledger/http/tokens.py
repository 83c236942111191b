"""Bearer tokens, kept as hashes in the ledger's directory.

A token is `clt_`, its id, `_` and 256 random bits. That is too many to guess, so a plain hash protects it.
"""

import hmac
import secrets
from enum import StrEnum
from functools import lru_cache
from hashlib import sha256
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from ledger.errors import ConflictError, InputError, NotFoundError, StorageError
from ledger.files import StrPath, write_atomically
from ledger.log.entry import now
from ledger.store.directory import Directory

TOKENS = "tokens.json"
MAX_NAME = 200


class Role(StrEnum):
    WRITER = "writer"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    # It may erase, and gather what is held on a person.
    CUSTODIAN = "custodian"


class Token(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    # The agent or the person. Submissions and decisions are recorded under it.
    name: str
    role: Role
    made: str
    revoked: str | None = None
    sha256: str

    def __json__(self) -> dict[str, object]:
        return self.model_dump(exclude={"sha256"})


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    tokens: tuple[Token, ...]


class Tokens:
    """The file is read at each use, so a change takes effect on a running server with its next request."""

    def __init__(self, ledger: StrPath) -> None:
        self._directory = Directory(ledger)
        self._directory.settings()
        self._file = self._directory.path / TOKENS

    def all(self) -> tuple[Token, ...]:
        """In the order made, with those that were revoked."""
        try:
            return _parsed(self._file.read_bytes())
        except FileNotFoundError:
            return ()
        except OSError as error:
            raise StorageError(f"{self._file}: {error.strerror}.") from None
        except ValidationError:
            raise StorageError(
                f"{self._file} is damaged or too new. Restore it, or delete it and make new tokens."
            ) from None

    def holder(self, secret: str) -> Token | None:
        """None if the token is unknown or revoked."""
        digest = _digest(secret)
        for token in self.all():
            if token.revoked is None and hmac.compare_digest(token.sha256.encode(), digest.encode()):
                return token
        return None

    def make(self, name: str, role: Role) -> tuple[Token, str]:
        """The record, and the token itself, which is kept nowhere. A name may have several, of one role."""
        name = name.strip()
        if not (name and name.isprintable() and len(name) <= MAX_NAME):
            raise InputError(f"A token's name is one line of 1 to {MAX_NAME} characters. Give another.")
        with self._directory.locked():
            tokens = self.all()
            for other in tokens:
                if other.revoked is None and other.name.casefold() == name.casefold() and other.role != role:
                    raise ConflictError(
                        f"{other.name} already has a token as {other.role}, and one name has one role."
                        " Revoke that token, or use another name."
                    )
            token_id = secrets.token_hex(6)
            secret = f"clt_{token_id}_{secrets.token_hex(32)}"
            token = Token(id=token_id, name=name, role=role, made=now(), sha256=_digest(secret))
            self._write((*tokens, token))
        return token, secret

    def revoke(self, reference: str) -> list[Token]:
        """One token by its id, or all of a name. One that is already revoked stays as it is."""
        with self._directory.locked():
            tokens, wanted = self.all(), reference.strip().casefold()
            found = [t for t in tokens if t.id == wanted] or [
                t for t in tokens if t.name.casefold() == wanted
            ]
            if not found:
                raise NotFoundError("No token has that id or name. `claimledger token list` lists them.")
            revoked = {t.id: t.model_copy(update={"revoked": t.revoked or now()}) for t in found}
            self._write(tuple(revoked.get(token.id, token) for token in tokens))
        return list(revoked.values())

    def _write(self, tokens: tuple[Token, ...]) -> None:
        text = _Stored(format=1, tokens=tokens).model_dump_json(indent=1)
        write_atomically(self._file, text.encode() + b"\n", mode=0o600)


@lru_cache(maxsize=1)
def _parsed(data: bytes) -> tuple[Token, ...]:
    return _Stored.model_validate_json(data).tokens


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
