"""Plain text, which needs no extra."""

import io
import re
from collections.abc import Iterator

from ledger.sources.extraction import Extraction
from projections.events.evidence import BlockKind

_BULLET = re.compile(r"\s*(?:[-*+•◦▪‣]|(?P<number>[0-9]{1,3})[.)])\s+\S")
_HEADING = re.compile(r"#{1,6} +\S")
_ROW = re.compile(r"\s*\|.*\|\s*$")


def extract_plain(text: str, into: Extraction) -> None:
    into.extractor = "text/1"
    for kind, line, block in paragraphs(text):
        into.add(kind, f"line {line}", block)


def paragraphs(text: str) -> Iterator[tuple[BlockKind, int, str]]:
    """Each with its first line's number. An empty line, a bullet, a heading or a table's row starts one."""
    kind, first, lines = BlockKind.PARAGRAPH, 0, list[str]()
    for number, raw in enumerate(io.StringIO(text, newline=None), 1):
        line = raw.strip()
        starts = _opens(line, within=kind if lines else None)
        if lines and (not line or starts or kind in (BlockKind.HEADING, BlockKind.TABLE_ROW)):
            yield kind, first, "\n".join(lines)
            lines = []
        if line:
            if not lines:
                kind, first = starts or BlockKind.PARAGRAPH, number
            lines.append(line)
    if lines:
        yield kind, first, "\n".join(lines)


def _opens(line: str, within: BlockKind | None) -> BlockKind | None:
    if bullet := _BULLET.match(line):
        # A wrapped sentence can leave its last number at the start of a line.
        wrapped = within is BlockKind.PARAGRAPH and bullet["number"] not in (None, "1")
        return None if wrapped else BlockKind.LIST_ITEM
    if _HEADING.match(line):
        return BlockKind.HEADING
    return BlockKind.TABLE_ROW if _ROW.match(line) else None


def table_row(cells: list[str]) -> str:
    """Empty cells keep their column, and a row of nothing else is no text."""
    tidy = [" ".join(cell.split()) for cell in cells]
    return " | ".join(tidy) if any(tidy) else ""
