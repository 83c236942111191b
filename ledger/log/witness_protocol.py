"""What a log and a witness say to each other (c2sp.org/tlog-witness).

A request is `old N`, a consistency proof with one base64 hash a line, an empty line, then the checkpoint.
"""

from base64 import b64encode
from dataclasses import dataclass

from ledger.log.note import FormatError, parse_base64, parse_count
from projections.merkle import HASH_SIZE

ADD_CHECKPOINT = "/add-checkpoint"
SIZE_TYPE = "text/x.tlog.size"
MAX_PROOF = 63
# Of a request or a reply. Ours are under 4 KiB, and other logs add post-quantum signatures of 3 KiB each.
MAX_MESSAGE = 128 * 1024


@dataclass(frozen=True)
class Submission:
    old_size: int
    proof: tuple[bytes, ...]
    checkpoint: bytes

    @classmethod
    def parse(cls, data: bytes) -> "Submission":
        head, blank, checkpoint = data.partition(b"\n\n")
        first, *proof = head.split(b"\n", MAX_PROOF + 1)
        if not blank or not first.startswith(b"old "):
            raise FormatError('a request is "old N", a proof, an empty line and a checkpoint')
        if len(proof) > MAX_PROOF:
            raise FormatError(f"a proof has at most {MAX_PROOF} hashes")
        return cls(parse_count(first[4:]), tuple(parse_base64(line, HASH_SIZE) for line in proof), checkpoint)

    def __bytes__(self) -> bytes:
        proof = b"".join(b64encode(each) + b"\n" for each in self.proof)
        return b"old %d\n%b\n%b" % (self.old_size, proof, self.checkpoint)


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    content_type: str = "text/plain; charset=utf-8"

    @classmethod
    def refusal(cls, status: int, reason: str) -> "Reply":
        return cls(status, f"{reason}\n".encode())
