"""Captured sources, and what was looked for in them."""

import re
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from projections.events.base import Input, Model, Text, Verdict
from projections.events.conversation import receipt_id

# A claim is a sentence or a few. The bound keeps the cost of judging one small.
MAX_CLAIM = 10_000
MAX_MATCHES = 10

# 32 bytes in lowercase hex.
Hex32 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]

_CAPTURE = re.compile(r"s(0|[1-9][0-9]{0,17})-[0-9a-f]{4}")


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list_item"
    TABLE_ROW = "table_row"
    CODE = "code"
    QUOTE = "quote"


class Block(Model):
    kind: BlockKind = BlockKind.PARAGRAPH
    # "line 12", "page 3", or an XPath. It never holds the words of another block.
    place: Text
    text: Text


class Via(StrEnum):
    URL = "url"
    FILE = "file"
    TEXT = "text"


class Failure(StrEnum):
    """Why a capture holds nothing."""

    BAD_URL = "bad_url"
    ADDRESS_REFUSED = "address_refused"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    ERROR_STATUS = "error_status"
    LOGIN_WALL = "login_wall"
    TOO_LARGE = "too_large"
    UNSUPPORTED_TYPE = "unsupported_type"
    UNREADABLE = "unreadable"
    NO_TEXT = "no_text"


class Loss(StrEnum):
    """Why a capture holds only part of its source."""

    SIZE_CAP = "size_cap"
    BLOCK_CAP = "block_cap"
    CUT_SHORT = "cut_short"
    PAGE_WITHOUT_TEXT = "page_without_text"
    UNDECODABLE = "undecodable"
    UNPARSED = "unparsed"


class SourceBlocks(Input):
    """The text of a capture. Its `source.captured` is the next event of the log."""

    TYPE = "source.blocks"

    # Each block's salt is derived from this, so one block can be disclosed without the others.
    seed: Hex32
    blocks: tuple[Block, ...]


class SourceCaptured(Input):
    """All that a citation discloses of a source, besides the one block."""

    TYPE = "source.captured"
    JUDGED_BY = "evidence"

    via: Via
    url: Text | None = None
    final_url: Text | None = None
    # A file's name, or a label for text.
    name: Text | None = None
    status: int | None = None
    media_type: Text | None = None
    encoding: Text | None = None
    # Of the bytes that were read, after any decompression.
    sha256: Hex32 | None = None
    size: int = 0
    extractor: Text | None = None
    count: int
    root: Hex32
    complete: bool
    losses: tuple[Loss, ...] = ()
    failure: Failure | None = None
    # What the network or the parser said about a failure.
    error: Text | None = None


class SourceSearched(Input):
    TYPE = "source.searched"
    JUDGED_BY = "evidence"

    # The index of a `source.captured` in this run.
    capture: int
    claim: Text
    limit: int = 3


class SourceQueried(Input):
    """Asks whether a source states a claim."""

    TYPE = "source.queried"
    JUDGED_BY = "evidence"

    capture: int
    claim: Text


class SourceCited(Input):
    """A citation of this block was handed out, so a later capture reports whether it has changed."""

    TYPE = "source.cited"
    JUDGED_BY = "evidence"

    capture: int
    block: int


class Ranked(Model):
    block: int
    # BM25, in millionths.
    score: int
    # How many of the claim's terms the block has.
    terms: int


class FindVerdict(Verdict):
    kind: Literal["find"]

    # How many terms the claim has.
    terms: int
    matches: tuple[Ranked, ...]
    # Only when nothing was found: whether the whole source was searched, for at least one term.
    proven: bool | None = None

    @property
    def outcome(self) -> str:
        return "not_evaluated"

    @property
    def adverse(self) -> bool:
        return False

    @property
    def detail(self) -> str:
        if self.matches:
            return "look at block " + ", ".join(str(match.block) for match in self.matches)
        return "no block cleared the floor" + ("" if self.proven else "; the search was not complete")


class Support(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    RELATED = "related"
    UNSUPPORTED = "unsupported"
    UNKNOWN = "unknown"


class Basis(StrEnum):
    """What an attestation rests on."""

    VERBATIM = "verbatim"
    NEAR_VERBATIM = "near_verbatim"
    IS_A = "is_a"
    USES = "uses"
    FIGURE_DIFFERS = "figure_differs"
    NEGATION_DIFFERS = "negation_differs"
    QUALIFIED = "qualified"
    SHARED_TERMS = "shared_terms"
    NO_MATCH = "no_match"
    NO_TERMS = "no_terms"
    INCOMPLETE = "incomplete"
    CUT_OFF = "cut_off"
    TAKEN_BACK = "taken_back"


class ReservationKind(StrEnum):
    QUALIFIER = "qualifier"
    ATTRIBUTION = "attribution"
    CONTRAST = "contrast"
    DENIAL = "denial"
    CORRECTION = "correction"


class Reservation(Model):
    """What keeps a source from standing behind words that it has."""

    kind: ReservationKind
    # The sentence or heading that holds it.
    block: int
    text: Text
    # It leaves little doubt. Otherwise a person has to read it.
    plain: bool = False


class AttestVerdict(Verdict):
    kind: Literal["attest"]

    status: Support
    basis: Basis
    # The block that decided.
    block: int | None = None

    @property
    def outcome(self) -> str:
        return self.status.value

    @property
    def adverse(self) -> bool:
        return self.status is not Support.SUPPORTED

    @property
    def detail(self) -> str:
        return self.basis.value + ("" if self.block is None else f" in block {self.block}")


def capture_id(run: str, index: int) -> str:
    """The short id of the `source.captured` at this index: a receipt id, but for its first letter."""
    return "s" + receipt_id(run, index)[1:]


def capture_index(capture: str) -> int | None:
    """The index that a capture id names. Compare with `capture_id` to check the rest."""
    match = _CAPTURE.fullmatch(capture)
    return int(match[1]) if match else None
