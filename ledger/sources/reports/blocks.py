"""A report's paragraphs, list items, headings and table rows, each as a line of text with its links."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from ledger.sources.reports.document import LINE_MARK, Document, Element
from projections.events.reports import ReportFormat

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_CONTAINERS = """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form header hr li main nav ol p pre section summary table td th tr ul"""
BREAKING = HEADINGS | frozenset(_CONTAINERS.split())
_NOT_PROSE = "del head iframe nav noscript pre rt s script strike style svg template textarea"
_UNREAD = frozenset(_NOT_PROSE.split())
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SOURCE_COLUMN = re.compile(r"sources?|ref(?:erence)?s?\.?|citations?|links?|urls?", re.IGNORECASE)


class Piece(NamedTuple):
    """A text node: the text of an element, or its tail."""

    start: int
    line: int
    element: Element
    tail: bool


class Span(NamedTuple):
    start: int
    end: int
    element: Element


@dataclass
class Block:
    # The nearest element that makes a block, and any such child of it at which this one stopped.
    owner: Element
    stop: Element | None = None
    # Character for character that of its pieces, but for what joins the cells of a row.
    text: str = ""
    pieces: list[Piece] = field(default_factory=list)
    links: list[Span] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)
    # Of a row: the cells under a heading such as "Source".
    source_cells: list[Span] = field(default_factory=list)

    def line_at(self, offset: int) -> int:
        piece = self.pieces[max(bisect_right(self.pieces, offset, key=lambda each: each.start) - 1, 0)]
        return piece.line + self.text.count("\n", piece.start, offset)


def blocks_of(document: Document) -> list[Block]:
    reader = _Reader(document)
    for event, element in etree.iterwalk(document.root, ("start", "end", "comment", "pi")):
        if event == "start":
            reader.start(element)
        elif event == "end":
            reader.end(element)
        else:
            reader.comment(element)
    return reader.blocks


def text_of(element: Element) -> str:
    return " ".join(etree.tostring(element, method="text", encoding="unicode", with_tail=False).split())


class _Reader:
    def __init__(self, document: Document) -> None:
        self.blocks: list[Block] = []
        self._markdown = document.format is ReportFormat.MARKDOWN
        self._line = 1
        self._owners = [document.root]
        self._block = Block(document.root)
        self._unread = 0
        # Where each open link, piece of code or cell began in the block.
        self._open: dict[Element, int] = {}
        # The row of data that is being read. It is one block, whatever its cells hold.
        self._row: Element | None = None
        self._headings: dict[Element, list[str]] = {}

    def start(self, element: Element) -> None:
        tag = element.tag
        if not self._markdown:
            self._line = max(self._line, element.sourceline or 1)
        if tag in BREAKING and self._row is None:
            self._owners.append(element)
            self._flush(element)
            if tag == "tr" and not element.xpath(".//table | .//h1 | .//h2 | .//h3"):
                self._row = element
        elif tag == "br" or tag in BREAKING:
            self._block.text += " "
        self._unread += tag in _UNREAD
        if tag in ("a", "code", "td", "th"):
            self._open[element] = len(self._block.text)
        self._add(element, tail=False)

    def end(self, element: Element) -> None:
        start = self._open.pop(element, None)
        span = Span(start or 0, len(self._block.text), element)
        if start is not None and self._block.text[start:].strip():
            if element.tag == "a" and element.get("href"):
                self._block.links.append(span)
            elif element.tag == "code":
                self._block.code.append(span)
            elif self._row is not None and element.getparent() is self._row:
                self._cell(span, self._row)
        self._unread -= element.tag in _UNREAD
        if element is self._owners[-1]:
            self._owners = self._owners[:-1] or self._owners
            self._row = None
            self._flush(None)
        self._add(element, tail=True)

    def comment(self, element: Element) -> None:
        mark = LINE_MARK.fullmatch(element.text or "") if self._markdown else None
        self._line = int(mark[1]) if mark else self._line + (element.text or "").count("\n")
        self._add(element, tail=True)

    def _add(self, element: Element, *, tail: bool) -> None:
        text = (element.tail if tail else element.text) or ""
        if not text.strip():
            self._block.text += text if self._row is None else " " * len(text)
        elif not self._unread:
            # Or 10<sup>2</sup> would read as 102.
            raised = element.tag == "sup" and not tail and re.fullmatch(r"[-−]?[0-9]+(?:, ?[0-9]+)*", text)
            self._block.pieces.append(Piece(len(self._block.text), self._line, element, tail))
            self._block.text += text.translate(_RAISED) if raised else text
        self._line += text.count("\n")

    def _cell(self, cell: Span, row: Element) -> None:
        """A cell that is no sentence needs its heading, so a row reads "Port: Ayr; Ships: 4"."""
        block, heading = self._block, self._heading(cell.element, row)
        if _SOURCE_COLUMN.fullmatch(heading):
            block.source_cells.append(cell)
        elif not re.search(r"\w.* .* .*[.!?]\W*(?:\[[\d:]+\]\W*)*$", block.text[cell.start :].strip()[-200:]):
            label = f"{heading}: " if heading else ""
            block.text = f"{block.text[: cell.start]}{label}{block.text[cell.start :]}; "

            def moved(offset: int) -> int:
                return offset + len(label) * (offset >= cell.start)

            block.pieces = [each._replace(start=moved(each.start)) for each in block.pieces]
            for spans in (block.links, block.code):
                spans[:] = [Span(moved(a), moved(b - 1) + 1, element) for a, b, element in spans]

    def _heading(self, cell: Element, row: Element) -> str:
        table = next(row.iterancestors("table"), row)
        if table not in self._headings:
            top = next(table.iter("tr"))
            self._headings[table] = [] if not is_header(top) else list(map(text_of, _columns(top)))
        headings, column = self._headings[table], _columns(row).index(cell)
        # A cell that spans rows shifts those below it, whose headings would then be wrong.
        return headings[column] if len(headings) == len(_columns(row)) and not is_header(row) else ""

    def _flush(self, stop: Element | None) -> None:
        if self._block.text.strip():
            self._block.stop = stop
            self.blocks.append(self._block)
        self._block = Block(self._owners[-1])
        self._open = dict.fromkeys(self._open, 0)


def is_header(row: Element) -> bool:
    return row.tag == "tr" and (row.getparent().tag == "thead" or row.find("td") is None)


def _columns(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))
