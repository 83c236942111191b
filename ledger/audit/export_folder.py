"""A folder on this machine as the place of an export."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ledger.audit.export_files import LocalFiles
from ledger.errors import InputError
from ledger.files import flocked, sync_directory

_BLOCK = 1 << 20
# Only one export writes to a folder at a time, so one name will do, and a crash leaves no more than one copy.
_SCRATCH = ".export.tmp"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.files = path, str(path), LocalFiles(path)
        # Where content may wait before it is put.
        self.scratch = str(path)
        self.written = self.removed = 0
        self._unsynced: set[Path] = set()

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator["Folder"]:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{path} is a file. An export is a folder: name another.") from None
        with flocked(path):
            try:
                yield cls(path)
            finally:
                (path / _SCRATCH).unlink(missing_ok=True)

    def names(self) -> set[str]:
        return set(os.listdir(self.path))

    def put(self, name: str, content: IO[bytes]) -> None:
        """A file that is already right is left alone, so that caches and copies see no change."""
        file, scratch = self.path / name, self.path / _SCRATCH
        if file.is_file() and _holds(file, content):
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as out:
            content.seek(0)
            shutil.copyfileobj(content, out, _BLOCK)
            out.flush()
            os.fsync(out.fileno())
        scratch.replace(file)
        self._unsynced.update(self.path / parent for parent in Path(name).parents)
        self.written += 1

    def keep_only(self, folder: str, names: set[str]) -> None:
        for parent, _, files in os.walk(self.path / folder, topdown=False):
            for file in (Path(parent, name) for name in files):
                if file.relative_to(self.path).as_posix() not in names:
                    file.unlink()
                    self._unsynced.update((file.parent, file.parent.parent))
                    self.removed += 1
            with suppress(OSError):
                os.rmdir(parent)

    def sync(self) -> None:
        while self._unsynced:
            with suppress(FileNotFoundError):
                sync_directory(self._unsynced.pop())


def _holds(file: Path, content: IO[bytes]) -> bool:
    content.seek(0)
    with file.open("rb") as existing:
        while block := content.read(_BLOCK):
            if existing.read(len(block)) != block:
                return False
        return not existing.read(1)
