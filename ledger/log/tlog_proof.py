"""An inclusion proof together with its checkpoint (c2sp.org/tlog-proof)."""

from base64 import b64encode
from dataclasses import dataclass

from ledger.log.note import FormatError, parse_base64, parse_count
from projections.merkle import HASH_SIZE

_FIRST = b"c2sp.org/tlog-proof@v1"
_LONGEST_PATH = 63


@dataclass(frozen=True)
class TlogProof:
    index: int
    # From the leaf upwards.
    path: tuple[bytes, ...]
    checkpoint: bytes

    def text(self) -> bytes:
        lines = [_FIRST, b"index %d" % self.index, *map(b64encode, self.path)]
        return b"\n".join(lines) + b"\n\n" + self.checkpoint

    @classmethod
    def parse(cls, data: bytes) -> "TlogProof":
        """Checks the form of all but the checkpoint. We write no `extra` line, and accept none."""
        head, blank, checkpoint = data.partition(b"\n\n")
        lines = head.split(b"\n", _LONGEST_PATH + 1)
        if not blank or len(lines) < 2 or lines[0] != _FIRST or not lines[1].startswith(b"index "):
            raise FormatError("it is not a tlog-proof")
        path = tuple(parse_base64(line, HASH_SIZE) for line in lines[2:])
        return cls(parse_count(lines[1].removeprefix(b"index ")), path, checkpoint)
