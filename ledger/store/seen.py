"""The latest checkpoint that a directory has seen, kept apart from the database.

A database restored from a backup is a valid shorter log. Signing on top of it would fork the log, and this
file is how a writer knows not to. It is written after each commit and is not synced, so it can lag but
never lead.
"""

import os
from contextlib import suppress
from pathlib import Path

from ledger.files import flocked
from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.note import FormatError

SEEN = "checkpoint.seen"
_LONGEST = 4096


class Seen:
    def __init__(self, directory: Path) -> None:
        self.path = directory / SEEN
        self._written = b""

    def checkpoint(self) -> Checkpoint | None:
        with suppress(FileNotFoundError), flocked(self.path) as file:
            return _parsed(os.pread(file, _LONGEST, 0))
        return None

    def size(self) -> int:
        checkpoint = self.checkpoint() if self.path.is_file() else None
        return checkpoint.size if checkpoint else 0

    def advance(self, size: int, note: bytes) -> None:
        # The commit is already durable, so a failure here must not make the caller think otherwise.
        with suppress(OSError), flocked(self.path, os.O_RDWR | os.O_CREAT) as file:
            held = os.pread(file, _LONGEST, 0)
            if held != self._written and (other := _parsed(held)) and other.size >= size:
                return
            os.pwrite(file, note, 0)
            if len(held) > len(note):
                os.ftruncate(file, len(note))
            self._written = note


def _parsed(note: bytes) -> Checkpoint | None:
    try:
        return parse_checkpoint(note)[0]
    except FormatError:
        return None
