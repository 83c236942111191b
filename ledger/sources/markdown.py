"""Markdown (CommonMark with tables), as the text that it renders to."""

import io
import re
from itertools import islice

import markdown_it
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from ledger.sources.extraction import Extraction, Full
from ledger.sources.html import add_html
from ledger.sources.inline import Line
from ledger.sources.plain import table_row
from projections.events.evidence import BlockKind, Loss

_KINDS = {"heading": BlockKind.HEADING, "list_item": BlockKind.LIST_ITEM, "blockquote": BlockKind.QUOTE}
_SPACES = re.compile(" +(?= ~~)")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(class|href|style)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)""")
# The parser silently drops whatever is nested deeper.
_MAX_NESTING = 100
# It also holds every line and token at once, at hundreds of bytes each, before the cap on blocks can act.
MAX_PARTS = 1_200_000


class _Tokens(list[Token]):
    def append(self, token: Token) -> None:
        if len(self) == MAX_PARTS:
            raise Full
        super().append(token)


def extract_markdown(text: str, into: Extraction) -> None:
    into.extractor = f"markdown/2 markdown-it-py/{markdown_it.__version__}"
    parser, references = _parser(), dict[str, object]()

    def rendered(inline: Token) -> str:
        return _rendered(parser.parseInline(inline.content, references)[0])

    kinds = [BlockKind.PARAGRAPH]
    cells: list[str] | None = None
    place, level = "line 1", ""
    for token in _outline(text, references, into):
        place = f"line {token.map[0] + 1}" if token.map else place
        name = token.type.rpartition("_")[0]
        if token.level >= _MAX_NESTING - 1:
            into.losses.add(Loss.UNPARSED)
        if name in _KINDS:
            level = f", {token.tag}" if token.type == "heading_open" else ""
            kinds = [*kinds, _KINDS[name]] if token.nesting > 0 else kinds[:-1]
        elif token.type == "tr_open":
            cells = []
        elif token.type == "tr_close":
            into.add(BlockKind.TABLE_ROW, place, table_row(cells or []))
            cells = None
        elif token.type == "inline" and cells is not None:
            cells.append(rendered(token))
        elif token.type == "inline":
            into.add(kinds[-1], place + level, rendered(token))
        elif token.type in ("fence", "code_block"):
            into.add(BlockKind.CODE, place, token.content)
        elif token.type == "html_block":
            add_html(token.content, into, place)


def _parser() -> markdown_it.MarkdownIt:
    return markdown_it.MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table")


def _outline(text: str, references: dict[str, object], into: Extraction) -> list[Token]:
    """The tokens of the blocks, with their inline text unparsed. It fills `references` with link targets."""
    lines = io.StringIO(text, newline=None)
    parser = _parser()
    parser.core.ruler.enableOnly(["normalize", "block"])
    state = StateCore("".join(islice(lines, MAX_PARTS)), parser, references)
    state.tokens = _Tokens()
    if lines.read().strip():
        into.losses.add(Loss.BLOCK_CAP)
    lines.close()
    try:
        parser.core.process(state)
    except Full:
        into.losses.add(Loss.BLOCK_CAP)
    return state.tokens


def _rendered(inline: Token) -> str:
    line, tags = Line(), list[str]()
    for token in inline.children or ():
        if token.type in ("text", "code_inline", "image"):
            line.add(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            line.add(" " if token.type == "softbreak" else "\n")
        elif token.type == "link_open":
            _open(line, tags, "a", {"href": str(token.attrs["href"])})
        elif token.type == "link_close":
            _close(line, tags, "a")
        elif token.type == "html_inline" and (tag := _TAG.match(token.content)):
            if tag[2].lower() == "br":
                line.add(" ")
            elif tag[1]:
                _close(line, tags, tag[2].lower())
            else:
                _open(line, tags, tag[2].lower(), dict(_ATTRIBUTE.findall(token.content)))
    return _SPACES.sub("", line.take())


def _open(line: Line, tags: list[str], tag: str, attributes: dict[str, str]) -> None:
    tags.append(tag)
    line.start(tag, attributes)


def _close(line: Line, tags: list[str], tag: str) -> None:
    """With it go the elements within it that were never closed, such as `<img>`."""
    while tag in tags[-_MAX_NESTING:]:
        line.end()
        if tags.pop() == tag:
            return
