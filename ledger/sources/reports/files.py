"""Reading a report's file."""

import io
import os

from ledger.errors import InputError
from ledger.files import StrPath, decode_text, name_of, read_bytes
from projections.events.reports import ReportFormat

MAX_REPORT = 16 * 1024 * 1024
# In each copy that is written back, and in no report.
COPY_MARK = "<!-- claimledger: a checked copy. Edit the report itself. -->"

_SUFFIXES = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), ReportFormat.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), ReportFormat.HTML),
}


def format_of(path: StrPath) -> ReportFormat | None:
    return _SUFFIXES.get(os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1])


def read_report(path: StrPath, form: ReportFormat) -> str:
    """Its text, with lines that end in LF."""
    name, data = name_of(path), read_bytes(path, limit=MAX_REPORT)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")):
        raise InputError(f"{name} is a PDF, an office file or an archive. Save it as Markdown or HTML.")
    text = _page(data, name) if form is ReportFormat.HTML else decode_text(data, name)
    if not text.strip():
        raise InputError(f"{name} is empty. Give a report that cites its sources.")
    if COPY_MARK in text:
        raise InputError(f"{name} is a copy that `claims report` wrote. Edit and submit the report itself.")
    return io.StringIO(text, newline=None).read()


def _page(data: bytes, name: str) -> str:
    from ledger.sources.charsets import decoded
    from ledger.sources.extraction import Extraction, Unextractable

    found = Extraction(0, media_type="text/html")
    try:
        text = decoded(data, None, found)
    except Unextractable:
        raise InputError(f"{name} is not text. Save it as Markdown or HTML.") from None
    if found.losses:
        raise InputError(f"{name}: part of it is not {found.encoding} text. Save it as UTF-8.")
    return text
