"""The only local files that an agent can reach: those in the folders that the operator names."""

import errno
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from ledger.errors import InputError, LimitError
from ledger.files import MAX_CONTENT
from ledger.store.directory import Directory


class Folders:
    def __init__(self, readable: Iterable[str], output: str | None) -> None:
        self.output = None if output is None else _folder(output, "--output")
        self.readable = [_folder(each, "--allow-dir") for each in readable]
        if self.output:
            self.readable.append(self.output)

    def copy(self, path: str, scratch: Path) -> Path:
        """Copy a permitted file into `scratch` under its own name. What is then read is what was checked.

        A relative path is looked for in each folder in turn.
        """
        if not self.readable:
            raise InputError("No local file can be read. The operator can name a folder with --allow-dir.")
        real = self._located(path)
        try:
            with open(_opened(real), "rb") as file:
                data = file.read(MAX_CONTENT + 1)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Give the path of a file.") from None
        if len(data) > MAX_CONTENT:
            raise LimitError(f"{path} is over the limit of {MAX_CONTENT >> 20} MiB. Split it.")
        (scratch / real.name).write_bytes(data)
        return scratch / real.name

    def _located(self, path: str) -> Path:
        """The refusal is the same whether or not the file exists, so it tells nothing of what is outside."""
        try:
            places = [Path(os.path.realpath(folder / path)) for folder in self.readable]
        except ValueError:
            places = []
        inside = [place for place in places if any(map(place.is_relative_to, self.readable))]
        if not inside:
            named = ", ".join(map(str, self.readable))
            raise InputError(f"{path[:200]!r} is outside the folders that can be read: {named}.")
        real = next((place for place in inside if os.path.lexists(place)), inside[0])
        if Directory(real.parent).exists():
            raise InputError(f"{path} is in a ledger's own folder, whose files no tool reads.")
        return real


def _folder(path: str, option: str) -> Path:
    path = os.path.expanduser(path)
    if not os.path.isdir(path):
        raise InputError(f"{option}: {path} is not a folder. Give one that exists.")
    if Directory(path).exists():
        raise InputError(f"{option}: {path} is a ledger's own folder. Give another.")
    return Path(os.path.realpath(path))


def _opened(real: Path) -> int:
    """Follows no link, so one that is put in place after the path was resolved leads nowhere."""
    # O_PATH, where there is one, passes through a folder that may be entered but not listed.
    passing = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    folder = os.open(real.anchor, passing)
    try:
        for part in real.parts[1:-1]:
            outer, folder = folder, os.open(part, passing, dir_fd=folder)
            os.close(outer)
        file = os.open(real.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    finally:
        os.close(folder)
    if not stat.S_ISREG(os.fstat(file).st_mode):
        os.close(file)
        raise OSError(errno.EINVAL, "Not a regular file")
    return file
