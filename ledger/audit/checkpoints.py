"""The checkpoints that come with what is audited: its own, and the earlier ones that witnesses cosigned."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.keychain import KeyChain
from ledger.log.note import FormatError, Note


@dataclass(frozen=True)
class Signed:
    """A checkpoint with its signatures, which may not have been checked yet."""

    checkpoint: Checkpoint
    note: Note
    data: bytes

    @classmethod
    def parse(cls, data: bytes) -> "Signed":
        checkpoint, note = parse_checkpoint(data)
        if note.text != checkpoint.text():
            raise FormatError("it has more than three lines")
        if not checkpoint.size:
            raise FormatError("its size is 0, and every log has an entry")
        return cls(checkpoint, note, data)

    @property
    def size(self) -> int:
        return self.checkpoint.size

    def check(self, chain: KeyChain) -> None:
        if self.checkpoint.origin != chain.keys[0].name:
            raise FormatError("its origin is not the log's")
        chain.check_checkpoint(self.note, self.size)


@contextmanager
def blaming(part: str) -> Iterator[None]:
    """Says of which part a FormatError speaks."""
    try:
        yield
    except FormatError as error:
        raise DamageError(f"{part}: {error}.") from None
