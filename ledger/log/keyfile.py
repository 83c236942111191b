"""A private key in a PKCS#8 PEM file."""

from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl.bindings import crypto_sign, crypto_sign_seed_keypair

from ledger.errors import InputError
from ledger.files import write_atomically

PASSPHRASE_VARIABLE = "CLAIMLEDGER_PASSPHRASE"


class PassphraseError(InputError):
    """The key file's passphrase is missing or wrong."""


class LocalKey:
    """A Signer whose key is in this process."""

    def __init__(self, private: Ed25519PrivateKey | None = None) -> None:
        self._private = private or Ed25519PrivateKey.generate()
        self._public, self._secret = crypto_sign_seed_keypair(self._private.private_bytes_raw())

    @classmethod
    def load(cls, path: Path, passphrase: str | None = None) -> "LocalKey":
        pem = path.read_bytes()
        locked = b"ENCRYPTED" in pem.partition(b"\n")[0]
        if locked and not passphrase:
            raise PassphraseError(f"{path} has a passphrase. Put it in {PASSPHRASE_VARIABLE}.")
        try:
            private = serialization.load_pem_private_key(pem, _secret(passphrase) if locked else None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            if locked:
                raise PassphraseError(f"{path}: wrong passphrase. Check {PASSPHRASE_VARIABLE}.") from None
            raise InputError(f"{path} is not a PEM private key. Restore it from your backup.") from None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(f"{path} is not an Ed25519 key. Restore it from your backup.")
        return cls(private)

    def save(self, path: Path, passphrase: str | None = None) -> None:
        secret = _secret(passphrase)
        encryption = serialization.BestAvailableEncryption(secret) if secret else serialization.NoEncryption()
        pem = self._private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption
        )
        write_atomically(path, pem, mode=0o600)

    def public_key(self) -> bytes:
        return self._public

    def sign(self, message: bytes) -> bytes:
        # Ed25519 is deterministic, so libsodium gives the bytes that OpenSSL would, and sooner.
        return crypto_sign(message, self._secret)[:64]


def _secret(passphrase: str | None) -> bytes | None:
    return passphrase.encode("utf-8", "surrogateescape") if passphrase else None
