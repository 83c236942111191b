"""What every extractor gives: blocks of clean text, none too long to cite."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from projections.events.evidence import Block, BlockKind, Failure, Loss

# A longer block is split, so that a citation discloses little and a match says where to look.
LONG_BLOCK = 4000

_SURROGATES = re.compile("[\ud800-\udfff]")
# Where to split, best first: after a sentence, a line, a word.
_SPLITS = tuple(map(re.compile, (r"[.!?][\"'”’)]?\s+(?![a-z])|[。！？]", r"\n", r"\s")))


class Unextractable(Exception):
    def __init__(self, failure: Failure, error: str) -> None:
        super().__init__(error)
        self.failure = failure


class Full(Exception):
    """The cap on blocks is reached, and there is more."""


@dataclass
class Extraction:
    max_blocks: int
    # Our extractor and its version, then the library's.
    extractor: str | None = None
    media_type: str | None = None
    encoding: str | None = None
    blocks: list[Block] = field(default_factory=list)
    losses: set[Loss] = field(default_factory=set)
    # The page has a field for a password.
    asks_for_password: bool = False

    def add(self, kind: BlockKind, place: str, text: str) -> None:
        """Raises Full."""
        text, replaced = _SURROGATES.subn("\ufffd", text)
        if replaced:
            self.losses.add(Loss.UNDECODABLE)
        for number, part in enumerate(_parts(text.strip("\n") if kind is BlockKind.CODE else text.strip())):
            if part.strip("\u200b\ufeff").strip():
                if len(self.blocks) == self.max_blocks:
                    raise Full
                where = f"{place}, part {number + 1}" if number else place
                self.blocks.append(Block(kind=kind, place=where, text=part))


def _parts(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONG_BLOCK:
        window = (start + LONG_BLOCK // 4, start + LONG_BLOCK)
        ends = ([found.end() for found in split.finditer(text, *window)] for split in _SPLITS)
        end = next((each[-1] for each in ends if each), window[1])
        yield text[start:end].rstrip()
        start = end
    yield text[start:].rstrip()
