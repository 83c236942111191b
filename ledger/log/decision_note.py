"""The note in which a reviewer signs a decision with a key of their own.

    claimledger/decision/v1
    key VKEY
    on INDEX LEAF       the event that it is about, and its leaf hash in base64
    type TYPE           that of the event which carries the note
    words HASH          SHA-256 over the SHA-256 of each of the decision's fields, in UTF-8

The leaf hash names the log, the run and the event, so the note holds nowhere else.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from ledger.log.note import ED25519, FormatError, Note, NoteSigner, VerifierKey

_KEY = re.compile(rb"claimledger/decision/v1\nkey (\S+)\non ([0-9]+) (\S+)\n")


@dataclass(frozen=True)
class Decided:
    type: str
    on: int
    fields: Sequence[bytes]

    def sign(self, leaf: bytes, signer: NoteSigner) -> str:
        return signer.sign(self._text(signer.key, b64encode(leaf))).decode()

    def signer_of(self, signed: str, leaf: bytes | None) -> VerifierKey:
        """Raises FormatError. Without `leaf`, the one that the note gives is taken on its word."""
        note = Note.parse(signed.encode(errors="replace"))
        if not (found := _KEY.match(note.text)):
            raise FormatError("it is not a signed decision")
        key = VerifierKey.parse(found[1].decode())
        if note.text != self._text(key, found[3] if leaf is None else b64encode(leaf)):
            raise FormatError("it is about another event, or has other words")
        if key.type != ED25519 or not note.signed_by(key):
            raise FormatError("it is not signed by the key that it names")
        return key

    def _text(self, key: VerifierKey, leaf: bytes) -> bytes:
        words = sha256(b"".join(sha256(field).digest() for field in self.fields)).digest()
        parts = (str(key).encode(), self.on, leaf, self.type.encode(), b64encode(words))
        return b"claimledger/decision/v1\nkey %b\non %d %b\ntype %b\nwords %b\n" % parts


def named_key(signed: str) -> str | None:
    """The vkey that a note names, unchecked."""
    return (
        found[1].decode(errors="replace") if (found := _KEY.match(signed.encode(errors="replace"))) else None
    )
