"""A copy of a report, with a summary at the top and notes below each paragraph."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

import nh3
from lxml import etree
from markdownify import MarkdownConverter

from ledger.sources.reports.blocks import HEADINGS
from ledger.sources.reports.document import Document, Element
from ledger.sources.reports.files import COPY_MARK
from ledger.sources.reports.notes import (
    Note,
    as_html,
    as_markdown,
    harmless,
    html_line,
    markdown_address,
    markdown_text,
)
from ledger.sources.reports.sentences import Sentence
from projections.events.reports import ReportFormat

Noted = Sequence[tuple[Sentence, Sequence[Note]]]

_TONES = ("bad", "open", "settled", "good")
# All that is kept of the report's own attributes. It has no say in how a note looks.
_ATTRIBUTES = {"id", "name", "href", "src", "alt", "start", "colspan", "rowspan", "dir", "lang"}
_GAP = re.compile(r'<div data-notes="(\d+)"></div>')


def html_copy(document: Document, name: str, summary: Sequence[Note], noted: Noted) -> str:
    """It changes the document's tree. The page runs no script, and asks nothing of the network."""
    body, groups = _with_gaps(document, noted, marks=True)
    style = (files(__package__) / "copy.css").read_text(encoding="utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; img-src data: file: 'self'; base-uri 'none'"
    return (
        f'<!doctype html>\n{COPY_MARK}\n<html><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html_line(name)}, checked</title><style>{style}</style></head>\n"
        f"<body><header>{as_html(summary)}</header>\n"
        f"<main>{_GAP.sub(lambda gap: as_html(groups[int(gap[1])]), body)}</main></body></html>\n"
    )


def markdown_copy(document: Document, summary: Sequence[Note], noted: Noted) -> str:
    """Every line of a Markdown report is kept as it was written."""
    top = f"{COPY_MARK}\n\n{as_markdown(summary)}"
    if document.format is ReportFormat.HTML:
        body, groups = _with_gaps(document, noted, marks=False)
        return f"{top}\n\n{harmless(_Converter(groups).convert(body)).strip()}\n"
    lines = document.text.split("\n")
    below: dict[int, list[Note]] = {}
    for sentence, notes in noted:
        end = next((end for end in document.block_ends if end >= sentence.line), len(lines))
        below.setdefault(end, []).extend(notes)
    added = {document.front_matter: top} | {end: as_markdown(notes) for end, notes in below.items()}
    for end in sorted(added, reverse=True):
        before, after = (bool("".join(near).strip()) for near in (lines[end - 1 : end], lines[end : end + 1]))
        lines[end:end] = [*[""] * before, added[end], *[""] * after]
    return "\n".join(lines).rstrip("\n") + "\n"


def _with_gaps(document: Document, noted: Noted, *, marks: bool) -> tuple[str, list[list[Note]]]:
    """The report as harmless HTML, with a numbered gap for each group of notes."""
    for element in document.root.iter(etree.Element):
        kept = {name: value for name, value in element.items() if name in _ATTRIBUTES}
        element.attrib.clear()
        element.attrib.update({name: harmless(value) for name, value in kept.items()})
    groups: dict[tuple[Element, Element | None], list[Note]] = {}
    for sentence, notes in noted:
        table = sentence.block.owner.xpath("ancestor-or-self::table[last()]")
        place = (table[0], None) if table else (sentence.block.owner, sentence.block.stop)
        groups.setdefault(place, []).extend(notes)
    # From the last to the first, so that the text before each mark stays where it was found.
    for sentence, notes in reversed(noted) if marks else ():
        _mark(sentence, notes)
    for number, (owner, stop) in enumerate(groups):
        gap = etree.Element("div", {"data-notes": str(number)})
        if stop is not None:
            stop.addprevious(gap)
        elif owner.tag in HEADINGS | {"p", "table", "summary"}:
            owner.addnext(gap)
        else:
            owner.append(gap)
    html = nh3.clean(
        etree.tostring(document.root, method="html", encoding="unicode"),
        tags=nh3.ALLOWED_TAGS | {"section", "tfoot"},
        clean_content_tags={"script", "style", "title", "svg", "template", "noscript", "iframe"},
        attributes={"*": _ATTRIBUTES | {"class", "data-notes"}},
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=lambda tag, name, value: None if name == "href" and _is_data(value) else value,
    )
    return html, list(groups.values())


def _is_data(url: str) -> bool:
    return re.sub(r"\s", "", url).lower().startswith("data:")


def _mark(sentence: Sentence, notes: Sequence[Note]) -> None:
    tone = min((note.tone for note in notes), key=_TONES.index)
    badges = [_span(f"badge {note.tone}", note.badge) for note in notes]
    for piece in reversed(sentence.block.pieces):
        text = (piece.element.tail if piece.tail else piece.element.text) or ""
        start, end = max(sentence.start - piece.start, 0), max(sentence.end - piece.start, 0)
        if not text[start:end].strip():
            continue
        added = [_span(f"sentence {tone}", text[start:end]), *badges]
        added[-1].tail, badges = harmless(text[end:]), []
        if piece.tail:
            parent = piece.element.getparent()
            piece.element.tail, at = harmless(text[:start]), parent.index(piece.element) + 1
        else:
            parent = piece.element
            parent.text, at = harmless(text[:start]), 0
        parent[at:at] = added
        # A badge within a link or a footnote's mark would look like a part of it.
        for outer in parent.xpath("ancestor-or-self::*[self::a or self::sup][last()]") if added[1:] else ():
            for badge in added[1:] if not text[end:].strip() else ():
                outer.addnext(badge)
                badge.tail, outer.tail, outer = outer.tail, None, badge


def _span(kind: str, text: str) -> Element:
    span = etree.Element("span", {"class": kind})
    span.text = harmless(text)
    return span


class _Converter(MarkdownConverter):
    """The library leaves addresses, an image's words and code unescaped."""

    def __init__(self, groups: list[list[Note]]) -> None:
        super().__init__(heading_style="atx", bullets="-", wrap=True, wrap_width=None, escape_misc=True)
        self._groups = groups

    def convert_div(self, el: Any, text: str, parent_tags: set[str]) -> str:
        notes = el.get("data-notes")
        return f"\n\n{as_markdown(self._groups[int(notes)]) if notes else text.strip()}\n\n"

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        href = el.get("href") or "#"
        if href.startswith("#") or not text.strip() or "_noformat" in parent_tags:
            return text
        before, _, after = text.partition(text.strip())
        return f"{before}[{text.strip()}]({markdown_address(href)}){after}"

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        words = markdown_text(" ".join(el.get("alt", "").split()))
        return f"![{words}]({markdown_address(el.get('src', ''))})"

    def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"\n\n{fence}\n{text.strip(chr(10))}\n{fence}\n\n"
