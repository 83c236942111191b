"""The notes that are set into a report, as HTML and as Markdown. Whatever they hold stays text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import NamedTuple
from urllib.parse import quote

# Control characters, those that reorder text, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# CommonMark's signs, and those from which GitHub makes links, formulas and emoji.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&~|$#@]|:(?=\S)|(?<=www)\.|!$")


class Row(NamedTuple):
    label: str
    text: str
    # An address of the web, or a path that has been quoted.
    link: str | None = None
    # Of an excerpt: the sentences on either side.
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Note:
    # What marks its sentence, as in "3 verified".
    badge: str
    title: str
    # good, settled, open or bad.
    tone: str
    rows: tuple[Row, ...]


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def markdown_address(url: str) -> str:
    return quote(url, safe="%/:?#@!$&'*+,;=~[]", errors="replace").replace("&", "&amp;")


def html_line(text: str) -> str:
    return escape(_line(text))


def as_html(notes: Iterable[Note]) -> str:
    return "".join(
        f'<aside class="note {note.tone}"><p>{html_line(note.title)}</p>'
        f"<dl>{''.join(map(_html_row, note.rows))}</dl></aside>\n"
        for note in notes
    )


def as_markdown(notes: Iterable[Note]) -> str:
    return "\n\n".join(
        "\n".join([f"> **{markdown_text(_line(note.title))}**", ">", *map(_markdown_row, note.rows)])
        for note in notes
    )


def _line(text: str) -> str:
    return harmless(" ".join(text.split()))


def _html_row(row: Row) -> str:
    text = html_line(row.text)
    if row.link:
        text = f'<a href="{html_line(row.link)}" rel="noreferrer">{text}</a>'
    if row.before or row.after:
        text = f"<small>{html_line(row.before)}</small> <b>{text}</b> <small>{html_line(row.after)}</small>"
    return f"<dt>{html_line(row.label)}</dt><dd>{text}</dd>"


def _markdown_row(row: Row) -> str:
    label, before, text, after = (
        markdown_text(_line(each)) for each in (row.label, row.before, row.text, row.after)
    )
    if row.link:
        text = f"[{text}]({markdown_address(row.link)})"
    if before or after:
        text = f"{before} **{text}** {after}".strip()
    return f"> - {label}: {text}"
