"""What capturing, finding and attesting give back."""

from base64 import b64encode
from dataclasses import dataclass, field
from enum import StrEnum

from projections.events.evidence import Basis, Block, BlockKind, Failure, Loss, Support, Via


class BlockState(StrEnum):
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    REMOVED = "removed"
    # The new capture is incomplete, and the block is not in the part that it has.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class BlockChange:
    """What became of a block that was cited from an earlier capture of the same source."""

    capture: str
    block: int
    text: str
    state: BlockState
    # The block of the new capture that is the same or the most alike.
    new_block: int | None = None
    new_text: str | None = None


@dataclass(frozen=True)
class Capture:
    """The handle on a captured source. Its `id` is accepted wherever it is."""

    id: str
    index: int
    time: str
    via: Via
    url: str | None
    final_url: str | None
    name: str | None
    status: int | None
    media_type: str | None
    encoding: str | None
    sha256: str | None
    size: int
    extractor: str | None
    count: int
    root: str
    complete: bool
    losses: tuple[Loss, ...]
    failure: Failure | None
    error: str | None
    cited: tuple[BlockChange, ...]
    _blocks: tuple[Block, ...] = field(repr=False)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """Each has a `kind`, a `place` and a `text`. They are numbered from 0."""
        return self._blocks

    def __str__(self) -> str:
        return self.id


@dataclass(frozen=True)
class BlockProof:
    """An RFC 6962 path from a block's salted leaf to its capture's root. Salt and path are base64."""

    salt: str
    path: tuple[str, ...]
    count: int
    root: str

    @classmethod
    def of(cls, salt: bytes, path: list[bytes], count: int, root: str) -> "BlockProof":
        return cls(b64encode(salt).decode(), tuple(b64encode(node).decode() for node in path), count, root)


@dataclass(frozen=True)
class Match:
    capture: str
    block: int
    kind: BlockKind
    place: str
    text: str
    # BM25, and the share of the claim's terms that the block has. Only `find` gives them.
    score: float | None
    share: float | None
    proof: BlockProof


@dataclass(frozen=True)
class Search:
    """Where to look. It takes no side on the claim."""

    capture: Capture
    found: bool
    # None if something was found. True if no block of the whole source cleared the floor.
    proven: bool | None
    matches: tuple[Match, ...]
    note: str
    verdict: str = "not_evaluated"

    def __json__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Attestation:
    capture: Capture
    status: Support
    basis: Basis
    # The block that decided.
    match: Match | None
    note: str

    def __bool__(self) -> bool:
        return self.status is Support.SUPPORTED
