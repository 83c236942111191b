"""HTML: all the text that a reader could see, menus and footers included.

Nothing is dropped for looking unimportant, since a search that finds nothing speaks for the whole page.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from html import escape

from lxml import etree

from ledger.sources.extraction import Extraction
from ledger.sources.inline import Line
from ledger.sources.plain import table_row
from projections.events.evidence import BlockKind, Loss

_UNSEEN = frozenset(("script", "style", "template", "iframe", "noembed", "noframes", "rt", "rp"))
_KINDS = {
    **dict.fromkeys(("title", "h1", "h2", "h3", "h4", "h5", "h6"), BlockKind.HEADING),
    **dict.fromkeys(("li", "dt", "dd", "option"), BlockKind.LIST_ITEM),
    "tr": BlockKind.TABLE_ROW,
    "pre": BlockKind.CODE,
    "blockquote": BlockKind.QUOTE,
}
_CONTAINERS = """address article aside body button caption center details dialog div dl fieldset figcaption
    figure footer form head header hgroup hr html legend main menu nav noscript ol p section select summary
    svg table tbody td text textarea tfoot th thead ul"""
_BREAKING = frozenset(_CONTAINERS.split()) | _KINDS.keys()
# A row that holds any of these lays out a page, and is not a row of data.
_LAYOUT = frozenset(("table", "h1", "h2", "h3", "article", "main", "pre"))
_HIDING = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE)
# XHTML, SVG and MathML show what it holds, and an HTML parser would take it for a comment.
_CDATA = re.compile(r"<!\[CDATA\[((?:[^<\]]++|<(?!!\[CDATA\[|/script|/style)|\](?!\]>))*+)\]\]>")
_UNSHOWN_INPUTS = frozenset(("hidden", "password", "checkbox", "radio", "file", "image", "color", "range"))
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAKS = re.compile(r"\n\s*\n")
_MAX_PLACE = 200
_MAX_FRAMES = 5


@dataclass
class _Open:
    """An element whose end has not come yet."""

    tag: str
    place: str
    kind: BlockKind
    # The place of the nearest element that makes a block.
    block_place: str
    unseen: bool
    children: Counter[str] = field(default_factory=Counter)


@dataclass
class _Row:
    """The blocks of a table's row, cell by cell, held until it is known to be one of data."""

    owner: _Open
    cells: list[list[tuple[BlockKind, str, str]]] = field(default_factory=lambda: [[]])


class _Reader:
    """A target for lxml's parser. It builds no tree, so it has no limit on depth and needs little memory."""

    def __init__(self, into: Extraction, place: str | None, frames: int) -> None:
        self._into, self._fixed_place, self._frames = into, place, frames
        self._open = [_Open("", "", BlockKind.PARAGRAPH, "/", False)]
        self._line = Line()
        self._row: _Row | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        parent.children[tag] += 1
        name = tag if tag.isascii() and tag.replace("-", "").isalnum() and len(tag) < 40 else "*"
        place = f"{parent.place}/{name}" + (f"[{n}]" if (n := parent.children[tag]) > 1 else "")
        if len(place) > _MAX_PLACE:
            place = "/" + place[place.index("/", len(place) - _MAX_PLACE // 2) :]
        # Tabs and menus hide text that a click shows, so it is kept, but never run into the text around it.
        hidden = "hidden" in attributes or bool(_HIDING.search(attributes.get("style", "")))
        breaks = tag in _BREAKING
        if breaks:
            self._flush()
        elif tag == "br":
            self._line.add("\n")
        elif hidden:
            self._line.add(" ")
        self._line.start(tag, attributes)
        if tag == "input":
            self._input(attributes.get("type", "").lower(), attributes.get("value", ""))
        elif tag == "iframe" and "srcdoc" in attributes and not parent.unseen:
            self._frame(attributes["srcdoc"], place)
        if tag in _LAYOUT or tag == "tr":
            self._release_row()
        kind = _KINDS.get(tag, parent.kind) if tag != "tr" else BlockKind.PARAGRAPH
        element = _Open(tag, place, kind, place if breaks else parent.block_place, parent.unseen)
        shadow_root = tag == "template" and ("shadowrootmode" in attributes or "shadowroot" in attributes)
        element.unseen |= tag in _UNSEEN and not shadow_root
        self._open.append(element)
        if tag == "tr":
            self._row = _Row(element)
        elif tag in ("td", "th") and self._row:
            self._row.cells.append([])

    def end(self, tag: str) -> None:
        self._line.end()
        if self._open[-1].tag in _BREAKING:
            self._flush()
        if self._row and self._row.owner is self._open[-1]:
            self._finish_row(self._row)
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        element = self._open[-1]
        if not element.unseen:
            self._line.add(text if element.kind is BlockKind.CODE else _SPACES.sub(" ", text))

    def close(self) -> None:
        self._flush()
        self._release_row()

    def _input(self, kind: str, value: str) -> None:
        self._into.asks_for_password |= kind == "password"
        if value and kind not in _UNSHOWN_INPUTS:
            self.data(f" {value} ")

    def _frame(self, page: str, place: str) -> None:
        self.close()
        if self._frames < _MAX_FRAMES:
            add_html(page, self._into, self._fixed_place or place, self._frames + 1)
        else:
            self._into.losses.add(Loss.UNPARSED)

    def _flush(self) -> None:
        text, element = self._line.take(), self._open[-1]
        if not text or text.isspace():
            return
        parts = [text] if element.kind is BlockKind.CODE else map(_tidy, _BREAKS.split(text))
        for part in parts:
            if self._row:
                self._row.cells[-1].append((element.kind, element.block_place, part))
            else:
                self._add(element.kind, element.block_place, part)

    def _finish_row(self, row: _Row) -> None:
        cells = [" ".join(text for _, _, text in cell) for cell in row.cells]
        if any(len(cell) > 2 and len(text) > 1000 for cell, text in zip(row.cells, cells, strict=True)):
            self._release_row()
            return
        self._row = None
        self._add(BlockKind.TABLE_ROW, row.owner.place, table_row(cells if cells[0] else cells[1:]))

    def _release_row(self) -> None:
        row, self._row = self._row, None
        for cell in row.cells if row else ():
            for block in cell:
                self._add(*block)

    def _add(self, kind: BlockKind, place: str, text: str) -> None:
        self._into.add(kind, self._fixed_place or place, text)


def _tidy(text: str) -> str:
    return "\n".join(_SPACES.sub(" ", line).strip() for line in text.split("\n"))


def extract_html(text: str, into: Extraction) -> None:
    into.extractor = f"html/2 lxml/{etree.__version__}"
    add_html(text, into)


def add_html(text: str, into: Extraction, place: str | None = None, frames: int = 0) -> None:
    """Add the blocks of a page, or of a fragment that lies at `place` in another kind of document."""
    text = _CDATA.sub(lambda section: escape(section[1]), text)
    parser = etree.HTMLParser(
        target=_Reader(into, place, frames), encoding="utf-8", huge_tree=True, no_network=True
    )
    try:
        etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    except etree.LxmlError:
        into.losses.add(Loss.UNPARSED)
    if any(entry.level == etree.ErrorLevels.FATAL for entry in parser.error_log):
        into.losses.add(Loss.UNPARSED)
