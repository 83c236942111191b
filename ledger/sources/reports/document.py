"""A report as one tree of HTML, so that Markdown and HTML are read by the same rules."""

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from ledger.errors import InputError
from projections.events.reports import ReportFormat

# An element of lxml, which has no annotations.
Element: TypeAlias = Any

# A comment in rendered Markdown, which gives the line of the report that the next text came from.
LINE_MARK = re.compile(r"claimledger-line (\d{1,9})")
# The parser silently drops whatever is nested deeper.
_MAX_NESTING = 100


@dataclass(frozen=True)
class Document:
    format: ReportFormat
    text: str
    root: Element
    # Of Markdown: the number of the last line of each outermost block, and of any front matter.
    block_ends: list[int] = field(default_factory=list)
    front_matter: int = 0
    # Of Markdown: the address that each label of a reference link stands for.
    definitions: dict[str, str] = field(default_factory=dict)


def parse(text: str, form: ReportFormat, name: str) -> Document:
    """Lines must end in LF."""
    if form is ReportFormat.HTML:
        return Document(form, text, _tree(text, name))
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin).use(front_matter_plugin).use(gfm_autolink_plugin)
    found: dict[str, dict[str, dict[str, str]]] = {}
    tokens = parser.parse(text, found)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise InputError(f"{name}: its lists or quotations are nested too deeply to be read. Flatten them.")
    html = parser.renderer.render(
        [each for token in tokens for each in _marked(token)], parser.options, found
    )
    return Document(
        form,
        text,
        _tree(f"<body>{html}", name),
        sorted(token.map[1] for token in tokens if token.map and token.level == 0),
        max((token.map[1] for token in tokens if token.map and token.type == "front_matter"), default=0),
        {label: each["href"] for label, each in found.get("references", {}).items()},
    )


def _marked(token: Token) -> list[Token]:
    if token.map is None or token.type not in ("inline", "html_block"):
        return [token]
    return [Token("html_block", "", 0, content=f"<!--claimledger-line {token.map[0] + 1}-->"), token]


def _tree(html: str, name: str) -> Element:
    # A browser reads on after these end tags, where lxml would drop the rest.
    html = re.sub(r"</(?:body|html)[ \t]*>", "", html, flags=re.IGNORECASE)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    root = etree.fromstring(html.encode("utf-8", "replace") + b"<p>", parser)
    for entry in parser.error_log.filter_from_fatals():
        raise InputError(f"{name}: its HTML cannot be read to the end ({entry.message.strip()}).")
    return root
