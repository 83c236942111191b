"""Finds the signer for whichever key the log says is in force."""

import os
from collections.abc import Callable
from pathlib import Path

from ledger.errors import InputError, StorageError
from ledger.files import sync_directory
from ledger.log.keyfile import PASSPHRASE_VARIABLE, LocalKey
from ledger.log.note import NoteSigner, Signer, VerifierKey
from ledger.store.directory import Directory

PRIVATE_KEY = "log.key"
# A rotation saves the new key here before it commits, so that a crash at any point leaves the key in force.
NEXT_KEY = "log.key.next"

Passphrase = str | Callable[[], str] | None


class Keyring:
    def __init__(
        self, directory: Directory, signer: Signer | None = None, passphrase: Passphrase = None
    ) -> None:
        self._directory = directory
        self._signers = [_Checked(signer)] if signer else []
        self._passphrase = passphrase
        self._current = directory.path / PRIVATE_KEY
        self._next = directory.path / NEXT_KEY

    def first(self, origin: str) -> NoteSigner:
        """The key of a new log. One that is already in the folder is used, and never overwritten."""
        if self._signers:
            return NoteSigner.named(origin, self._signers[0])
        key = self._load(self._current)
        if key is None:
            key = LocalKey()
            key.save(self._current, self._known_passphrase())
        return NoteSigner.named(origin, key)

    def signer_for(self, key: VerifierKey) -> NoteSigner:
        for signer in self._signers:
            if signer.public_key() == key.public:
                return NoteSigner(key, signer)
        # The current file is tried last as well, in case a rotation moved the key while we looked.
        for file in (self._current, self._next, self._current):
            local = self._load(file)
            if local and local.public_key() == key.public:
                return NoteSigner(key, local)
        raise InputError(
            f"{self._directory.name} has no private key for {key}, which is the key in force."
            f" Put it in {PRIVATE_KEY}, or pass its Signer."
        )

    def signer_at_hand(self, key: VerifierKey) -> NoteSigner | None:
        """None if the private key is missing or locked."""
        try:
            return self.signer_for(key)
        except (InputError, StorageError):
            return None

    def stage(self, origin: str, signer: Signer | None) -> NoteSigner:
        """Make the next key ready to sign. It is a new key file, unless a signer is given."""
        if signer:
            self._signers.append(_Checked(signer))
            return NoteSigner.named(origin, self._signers[-1])
        key = LocalKey()
        key.save(self._next, self._known_passphrase() if self._locked(self._current) else None)
        return NoteSigner.named(origin, key)

    def settle(self, key: VerifierKey) -> None:
        """Finish a rotation that has committed: leave only the key in force, under its usual name."""
        staged = self._load(self._next)
        if staged and staged.public_key() == key.public:
            os.replace(self._next, self._current)
        elif (current := self._load(self._current)) and current.public_key() != key.public:
            self.signer_for(key)
            self._current.unlink()
        sync_directory(self._directory.path)
        self._directory.write_vkey(key)

    def set_passphrase(self, passphrase: str | None) -> None:
        key = self._load(self._current)
        if key is None:
            raise InputError(f"{self._directory.name} has no {PRIVATE_KEY} to protect.")
        key.save(self._current, passphrase)
        self._passphrase = passphrase

    def _load(self, file: Path) -> LocalKey | None:
        try:
            if self._locked(file) and callable(self._passphrase) and not os.environ.get(PASSPHRASE_VARIABLE):
                self._passphrase = self._passphrase()
            return LocalKey.load(file, self._known_passphrase())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StorageError(f"{file}: {error.strerror}.") from None

    def _known_passphrase(self) -> str | None:
        return self._passphrase if isinstance(self._passphrase, str) else os.environ.get(PASSPHRASE_VARIABLE)

    @staticmethod
    def _locked(file: Path) -> bool:
        return file.exists() and file.read_bytes().startswith(b"-----BEGIN ENCRYPTED")


class _Checked:
    """A signer from outside. One wrong signature would spoil the log for good, so each is checked."""

    def __init__(self, signer: Signer) -> None:
        self._signer = signer
        self._key = VerifierKey("signer", signer.public_key())
        if not isinstance(self._key.public, bytes) or len(self._key.public) != 32:
            raise InputError("A Signer's public_key() must give the 32 raw bytes of an Ed25519 key.")

    def public_key(self) -> bytes:
        return self._key.public

    def sign(self, message: bytes) -> bytes:
        try:
            signature = bytes(self._signer.sign(message))
        except Exception as error:
            raise StorageError(f"The signer failed, and nothing was written: {error!r}") from error
        if not self._key.verifies(message, signature):
            raise StorageError(
                "The signer gave a signature that its own key does not verify. Nothing was written."
            )
        return signature
