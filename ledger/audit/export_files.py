"""The files of an export, to be read: in a folder here, or at an address."""

import errno
import fcntl
import os
import stat
import time
from typing import BinaryIO, Protocol

from ledger.errors import DamageError
from ledger.files import StrPath

_PATIENCE = 60
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO)


class Files(Protocol):
    """It can be pickled, and then reads the same files in another process."""

    def exists(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str] | None:
        """None where folders cannot be listed."""

    def open(self, path: str, buffering: int, limit: int | None = None) -> BinaryIO:
        """A file on this machine. Raises DamageError if it is missing, or is longer than the limit."""

    def await_writer(self) -> None:
        """Waits a while for an export that is being written, where that can be known."""


def is_remote(path: StrPath) -> bool:
    return isinstance(path, str) and path.lower().startswith(("http://", "https://", "s3://"))


def files_at(path: StrPath, cache: str | None = None) -> Files:
    """`cache` is a folder in which to keep the tiles that are fetched, for an audit that reads them again."""
    if not is_remote(path):
        return LocalFiles(path)
    from ledger.audit.remote import RemoteFiles

    return RemoteFiles(str(path), cache)


def too_long(path: str) -> DamageError:
    return DamageError(f"{path} is longer than it can be.")


class LocalFiles:
    def __init__(self, path: StrPath) -> None:
        self._path = os.path.abspath(path)

    def exists(self, path: str) -> bool:
        return os.path.lexists(f"{self._path}/{path}")

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(f"{self._path}/{folder}") if not name.startswith("."))
        except OSError as error:
            if error.errno in _ABSENT:
                return []
            raise

    def open(self, path: str, buffering: int, limit: int | None = None) -> BinaryIO:
        try:
            # Without O_NONBLOCK, a pipe in a file's place would be waited on for ever.
            descriptor = os.open(f"{self._path}/{path}", os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno in _ABSENT:
                raise DamageError(f"{path} is missing.") from None
            raise
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode):
            os.close(descriptor)
            raise DamageError(f"{path} is not a regular file.")
        if limit is not None and found.st_size > limit:
            os.close(descriptor)
            raise too_long(path)
        return open(descriptor, "rb", buffering)

    def await_writer(self) -> None:
        deadline, folder = time.monotonic() + _PATIENCE, os.open(self._path, os.O_RDONLY)
        try:
            while _is_locked(folder) and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            os.close(folder)


def _is_locked(folder: int) -> bool:
    try:
        fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
        fcntl.flock(folder, fcntl.LOCK_UN)
    except OSError as error:
        # Some file systems have no locks.
        return isinstance(error, BlockingIOError)
    return False
