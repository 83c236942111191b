"""The Merkle tree over a capture's blocks, and reading a capture back from its run.

A block's salt is HMAC-SHA-256(seed, its index as a big-endian uint64). Its leaf is the salt, its kind, LF,
its place, LF, and its text, in UTF-8. Without the salt, the hashes in a proof would let anyone test guesses
at the blocks next to the one disclosed.
"""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from projections import merkle
from projections.events.base import Body, Event
from projections.events.encoding import bytes_of
from projections.events.evidence import Block, SourceBlocks, SourceCaptured
from projections.evidence.v1.bm25 import Index


def block_leaf(block: Block, salt: bytes) -> bytes:
    return merkle.leaf_hash(salt + bytes_of(f"{block.kind.value}\n{block.place}\n{block.text}"))


class BlockTree:
    def __init__(self, content: SourceBlocks) -> None:
        self._seed = bytes.fromhex(content.seed)
        self._size = len(content.blocks)
        self._nodes = merkle.nodes_of([block_leaf(b, self.salt(i)) for i, b in enumerate(content.blocks)])

    def salt(self, block: int) -> bytes:
        return hmac.digest(self._seed, block.to_bytes(8, "big"), "sha256")

    def root(self) -> bytes:
        return merkle.root(self._nodes, self._size)

    def path(self, block: int) -> list[bytes]:
        return merkle.prove_inclusion(self._nodes, block, self._size)


@dataclass(frozen=True)
class RecordedCapture:
    """Both events of a capture. `index` is that of its `source.captured`."""

    index: int
    time: str
    captured: SourceCaptured
    content: SourceBlocks

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.content.blocks

    @cached_property
    def tree(self) -> BlockTree:
        return BlockTree(self.content)

    @cached_property
    def search(self) -> Index:
        return Index([block.text for block in self.blocks])


def read_capture(event_at: Callable[[int], Event[Body] | None], index: int) -> RecordedCapture | None:
    """The capture whose `source.captured` has this index. A rule set passes `context.earlier`."""
    second = event_at(index)
    if second is None or not isinstance(second.body, SourceCaptured):
        return None
    first = event_at(index - 1)
    if first is None or not isinstance(first.body, SourceBlocks):
        return None
    return RecordedCapture(index, second.time, second.body, first.body)
