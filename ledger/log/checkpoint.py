"""A checkpoint: a signed note of origin, size and root (c2sp.org/tlog-checkpoint)."""

from base64 import b64encode
from dataclasses import dataclass

from ledger.log.note import FormatError, Note, parse_base64, parse_count


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    def text(self) -> bytes:
        return b"%b\n%d\n%b\n" % (self.origin.encode(), self.size, b64encode(self.root))


def parse_checkpoint(data: bytes) -> tuple[Checkpoint, Note]:
    """Checks the form, but no signature. Extension lines, which other logs may write, stay in the note."""
    note = Note.parse(data)
    lines = note.text[:-1].split(b"\n")
    if len(lines) < 3 or not all(lines) or lines[0].startswith(b"claimledger/"):
        raise FormatError("a checkpoint has three lines: origin, size and root")
    return Checkpoint(lines[0].decode(), parse_count(lines[1]), parse_base64(lines[2], 32)), note
