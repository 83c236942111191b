"""Signed notes and their keys (c2sp.org/signed-note).

A note is text ending in LF, an empty line, then a line for each signature: `— NAME base64(keyID || sig)`.
"""

import re
from base64 import b64encode
from binascii import a2b_base64
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Protocol, runtime_checkable

from nacl.bindings import crypto_sign_open
from nacl.exceptions import CryptoError

from ledger.errors import DamageError

ED25519 = 0x01
COSIGNATURE = 0x04
MAX_SIGNATURES = 100
# The name on a signature line that holds a timestamp. See `timestamp.py`.
TIMESTAMP = "claimledger/rfc3161/v1"

_NAME = re.compile(r"[^\s+\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
_CONTROL = re.compile(rb"[\x00-\x09\x0b-\x1f]")
# By the length of a public key, as FIPS 204 gives it.
_ML_DSA = {1312: 44, 1952: 65, 2592: 87}
_DASH = "\u2014".encode()


class FormatError(DamageError):
    """The bytes are not in the format, or their signature is wrong."""


@runtime_checkable
class Signer(Protocol):
    """An Ed25519 key, wherever it lives."""

    def public_key(self) -> bytes:
        """The 32 raw bytes."""

    def sign(self, message: bytes) -> bytes:
        """The 64-byte signature of the message itself (pure Ed25519, not of its hash)."""


class OtherAlgorithm(FormatError):
    """A well-formed key of a kind that cannot be checked here."""


def parse_base64(text: bytes, size: int | None = None) -> bytes:
    """Accepts only the one spelling that the bytes have."""
    try:
        data = a2b_base64(text, strict_mode=True)
    except ValueError:
        raise FormatError("bad base64") from None
    if b64encode(data) != text:
        raise FormatError("bad base64")
    if size is not None and len(data) != size:
        raise FormatError(f"{len(data)} bytes of base64 where {size} belong")
    return data


def parse_count(text: bytes) -> int:
    """A decimal without sign or leading zeros that fits in 63 bits."""
    if not re.fullmatch(rb"0|[1-9][0-9]{0,18}", text) or int(text) >> 63:
        raise FormatError("bad number")
    return int(text)


def valid_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


@dataclass(frozen=True)
class VerifierKey:
    """A vkey: `NAME+hex(keyID)+base64(type || public key)`."""

    name: str
    public: bytes
    type: int = ED25519

    @classmethod
    def parse(cls, vkey: str) -> "VerifierKey":
        name, _, rest = vkey.partition("+")
        key_id, _, encoded = rest.partition("+")
        if not valid_name(name) or not encoded or not encoded.isascii():
            raise FormatError("a vkey has the form NAME+ID+KEY")
        if level := _ML_DSA.get(len(parse_base64(encoded.encode())) - 1):
            raise OtherAlgorithm(f"it is an ML-DSA-{level} key, and this release checks only Ed25519")
        material = parse_base64(encoded.encode(), 33)
        key = cls(name, material[1:], material[0])
        if key.type not in (ED25519, COSIGNATURE):
            raise FormatError("the vkey is not an Ed25519 key")
        if key.id.hex() != key_id:
            raise FormatError("the vkey's id does not match its name and key")
        return key

    @cached_property
    def id(self) -> bytes:
        return self._digest()[:4]

    @property
    def fingerprint(self) -> str:
        """The whole hash that the id is cut from, for a person to compare."""
        return self._digest().hex()

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(bytes([self.type]) + self.public).decode()}"

    def verifies(self, message: bytes, signature: bytes) -> bool:
        # Always libsodium: libraries disagree on malformed signatures.
        if len(signature) != 64:
            return False
        try:
            crypto_sign_open(signature + message, self.public)
        except CryptoError:
            return False
        return True

    def signature_line(self, signature: bytes) -> bytes:
        return _line(self.name, self.id + signature)

    def _digest(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + bytes([self.type]) + self.public).digest()


@dataclass(frozen=True)
class NoteSigner:
    """A signer under the name that its notes carry."""

    key: VerifierKey
    signer: Signer

    @classmethod
    def named(cls, name: str, signer: Signer) -> "NoteSigner":
        return cls(VerifierKey(name, signer.public_key()), signer)

    def line(self, text: bytes) -> bytes:
        return self.key.signature_line(self.signer.sign(text))

    def sign(self, text: bytes) -> bytes:
        return text + b"\n" + self.line(text)


@dataclass(frozen=True)
class Signature:
    name: str
    key_id: bytes
    value: bytes

    def line(self) -> bytes:
        return _line(self.name, self.key_id + self.value)

    def is_from(self, key: VerifierKey) -> bool:
        return self.name == key.name and self.key_id == key.id


@dataclass(frozen=True)
class Note:
    text: bytes
    signatures: tuple[Signature, ...]

    @classmethod
    def parse(cls, data: bytes) -> "Note":
        try:
            data.decode()
        except UnicodeDecodeError:
            raise FormatError("the note is not UTF-8") from None
        if _CONTROL.search(data):
            raise FormatError("the note holds a control character")
        text, blank, block = data.rpartition(b"\n\n")
        if not blank or not block.endswith(b"\n"):
            raise FormatError("the note does not end with an empty line and its signatures")
        if block.count(b"\n") > MAX_SIGNATURES:
            raise FormatError(f"the note has over {MAX_SIGNATURES} signatures")
        return cls(text + b"\n", tuple(_parse_signature(line) for line in block[:-1].split(b"\n")))

    def signed_by(self, key: VerifierKey) -> bool:
        """Signatures of other keys are skipped. A bad one from this key raises FormatError."""
        own = [signature for signature in self.signatures if signature.is_from(key)]
        if not all(key.verifies(self.text, signature.value) for signature in own):
            raise FormatError(f"the signature of {key.name}+{key.id.hex()} is wrong")
        return bool(own)


def _line(name: str, signed: bytes) -> bytes:
    return b"%b %b %b\n" % (_DASH, name.encode(), b64encode(signed))


def _parse_signature(line: bytes) -> Signature:
    parts = line.split(b" ")
    if len(parts) != 3 or parts[0] != _DASH or not valid_name(parts[1].decode()):
        raise FormatError("the note has a malformed signature line")
    signed = parse_base64(parts[2])
    if len(signed) < 5:
        raise FormatError("the note has a signature that is too short")
    return Signature(parts[1].decode(), signed[:4], signed[4:])
