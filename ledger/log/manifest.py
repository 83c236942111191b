"""A manifest: the operator's signed word on where a run ends, as of one checkpoint."""

import re
from base64 import b64encode
from dataclasses import dataclass

from ledger.log.checkpoint import Checkpoint
from ledger.log.note import FormatError, Note, parse_base64, parse_count
from projections.merkle import HASH_SIZE

_TEXT = b"claimledger/manifest/v1\norigin %b\nsize %d\nroot %b\nrun %b\ncount %d\nlast %b\n"
_LINES = re.compile(
    rb"claimledger/manifest/v1\norigin (.+)\nsize (.+)\nroot (.+)\n"
    rb"run ([0-9a-f]{32})\ncount (.+)\nlast (.+)\n"
)


@dataclass(frozen=True)
class Manifest:
    checkpoint: Checkpoint
    run: str
    count: int
    # The leaf hash of the run's last entry: what `run-prev` would say in the next.
    last: bytes

    def text(self) -> bytes:
        tree = self.checkpoint
        origin, run = tree.origin.encode(), self.run.encode()
        return _TEXT % (origin, tree.size, b64encode(tree.root), run, self.count, b64encode(self.last))


def parse_manifest(data: bytes) -> tuple[Manifest, Note]:
    """Checks the form, but not the signature."""
    note = Note.parse(data)
    match = _LINES.fullmatch(note.text)
    if not match or len(note.signatures) != 1:
        raise FormatError("a manifest has seven lines and one signature")
    origin, size, root, run, count, last = match.groups()
    checkpoint = Checkpoint(origin.decode(), parse_count(size), parse_base64(root, HASH_SIZE))
    return Manifest(checkpoint, run.decode(), parse_count(count), parse_base64(last, HASH_SIZE)), note
