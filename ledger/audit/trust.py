"""What the auditor brings: a key, an earlier checkpoint, witnesses and roots. Bad ones are InputErrors."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ledger.audit.checkpoints import Signed
from ledger.errors import InputError
from ledger.files import StrPath, name_of, read_text
from ledger.log.note import COSIGNATURE, ED25519, FormatError, OtherAlgorithm, VerifierKey
from ledger.log.witness_keys import read_vkeys

if TYPE_CHECKING:
    from cryptography.x509 import Certificate


@dataclass(frozen=True)
class Trust:
    key: VerifierKey | None = None
    since: Signed | None = None
    witnesses: tuple[VerifierKey, ...] = ()
    quorum: int = 0
    reviewers: tuple[VerifierKey, ...] = ()
    tsa_roots: tuple["Certificate", ...] = ()


def trust_from(
    key: StrPath | None = None,
    since: StrPath | bytes | None = None,
    witnesses: Iterable[StrPath] = (),
    quorum: int | None = None,
    reviewers: Iterable[StrPath] = (),
    tsa_roots: Iterable[StrPath] = (),
) -> Trust:
    """Each key or checkpoint is the text itself, or a file that holds it."""
    # One key under two names is still one witness.
    named = {key.public: key for each in listed(witnesses) for key in _keys(each, "--witness", COSIGNATURE)}
    if quorum is not None and not 1 <= quorum <= len(named):
        raise InputError(
            f"--quorum is {quorum}, and {len(named)} different witnesses are named."
            " Give each one's vkey with --witness, and a quorum from 1 to their number."
        )
    return Trust(
        None if key is None else _log_key(key),
        None if since is None else _checkpoint(since),
        tuple(named.values()),
        quorum or len(named),
        tuple(key for each in listed(reviewers) for key in _keys(each, "--reviewer", ED25519)),
        tuple(root for each in listed(tsa_roots) for root in _roots(each)),
    )


def _roots(path: StrPath) -> list["Certificate"]:
    from ledger.log.timestamp import read_roots

    return read_roots(path)


def listed(given: Iterable[StrPath] | StrPath) -> Iterable[StrPath]:
    return [given] if isinstance(given, str | os.PathLike) else given


def _log_key(given: StrPath) -> VerifierKey:
    key, *others = _keys(given, "--key", ED25519)
    if others:
        raise InputError(f"--key: {name_of(given)} holds several vkeys. Give one: any of the log's will do.")
    return key


def _keys(given: StrPath, option: str, key_type: int) -> list[VerifierKey]:
    text = os.fspath(given)
    try:
        # A vkey comes first, so that no file in the current folder can stand in for it.
        keys = [VerifierKey.parse(text.strip())]
    except FormatError as error:
        if not isinstance(error, OtherAlgorithm) and text != "-" and not os.path.exists(text):
            problem = error if "+" in text else "there is no such file, and it is not a vkey"
            raise InputError(f"{option}: {problem}. Give a vkey, or a file that holds one.") from None
        try:
            keys = read_vkeys(given)
        except InputError as unreadable:
            raise InputError(f"{option}: {unreadable}") from None
    if any(key.type != key_type for key in keys):
        whose = "a witness's" if key_type == ED25519 else "a log's"
        raise InputError(
            f"{option}: that is {whose} key. The log's goes with --key, a witness's with --witness."
        )
    return keys


def _checkpoint(given: StrPath | bytes) -> Signed:
    if isinstance(given, bytes):
        text, name = given.decode(errors="replace"), "--since"
    elif isinstance(given, str) and "\n" in given:
        text, name = given, "--since"
    else:
        text, name = read_text(given, limit=1 << 20), f"--since {name_of(given)}"
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        # What `checkpoint --json` printed.
        text = str(json.loads(text)["checkpoint"])
    # The auditor's own copy may have been through a mail program or a shell. Its signature is checked later.
    text = "".join(line.strip() + "\n" for line in text.strip().splitlines())
    try:
        if not text:
            raise FormatError("it is empty")
        return Signed.parse(text.encode(errors="replace"))
    except FormatError as error:
        raise InputError(
            f"{name} is not a checkpoint: {error}. Give a file that `claimledger checkpoint` wrote."
        ) from None
