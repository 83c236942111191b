"""Tells what a source is, and hands it to its extractor.

The type is the one given or served, else that of the file's name, else what the content looks like. A block's
place is an XPath in HTML, `page 3` in a PDF, and `line 12` in Markdown or text.
"""

import re
from email.message import Message
from importlib import import_module
from pathlib import PurePosixPath

from ledger.errors import MissingExtraError
from ledger.files import encoding_of
from ledger.sources.charsets import decoded
from ledger.sources.extraction import Extraction, Full, Unextractable
from projections.events.evidence import Failure, Loss

HTML, PDF, PLAIN = "text/html", "application/pdf", "text/plain"

# A module is imported only when it is needed, since most need the `sources` extra.
_EXTRACTORS = {
    HTML: "html:extract_html",
    "application/xhtml+xml": "html:extract_html",
    PDF: "pdf:extract_pdf",
    "text/markdown": "markdown:extract_markdown",
    "text/x-markdown": "markdown:extract_markdown",
    "text/csv": "separated:extract_separated",
    "text/tab-separated-values": "separated:extract_separated",
    PLAIN: "plain:extract_plain",
}
_SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".pdf": PDF,
    ".txt": PLAIN,
}
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_TEXTUAL = re.compile(r"text/|application/(?:.*\+)?(?:json|xml|x-ndjson|yaml|javascript)$")
_LOOKS_HTML = re.compile(
    r"[\s\ufeff]*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|html|head|meta|title|body|div|p>|h1|table)", re.I
)


def extract(source: bytes | str, content_type: str | None, name: str, into: Extraction) -> None:
    """`name` is a file's name or a URL's path. Raises Unextractable or MissingExtraError."""
    media_type, charset = _parsed(content_type)
    by_suffix = _SUFFIXES.get(PurePosixPath(name.lower().removesuffix(".gz")).suffix)
    if isinstance(source, bytes) and source[:1024].lstrip().startswith(b"%PDF-"):
        media_type = PDF
    elif media_type in _UNTYPED or (media_type == PLAIN and by_suffix == "text/markdown"):
        media_type = by_suffix or ""
    into.media_type = media_type or None
    if media_type and media_type not in _EXTRACTORS and not _TEXTUAL.match(media_type):
        raise Unextractable(Failure.UNSUPPORTED_TYPE, f"{media_type} is not HTML, PDF, Markdown or text")
    if media_type == PDF:
        source = source if isinstance(source, bytes) else source.encode("utf-8", "replace")
    elif isinstance(source, bytes):
        if not media_type:
            start = source[:1024].decode(encoding_of(source[:1024]), "replace")
            into.media_type = (
                HTML if _LOOKS_HTML.match(start) else "application/xml" if start[:5] == "<?xml" else PLAIN
            )
        source = decoded(source, charset, into)
    module, _, function = _EXTRACTORS.get(into.media_type or PLAIN, _EXTRACTORS[PLAIN]).partition(":")
    try:
        extractor = getattr(import_module(f"ledger.sources.{module}"), function)
    except ModuleNotFoundError:
        raise MissingExtraError("sources") from None
    try:
        extractor(source, into)
    except Full:
        into.losses.add(Loss.BLOCK_CAP)


def _parsed(content_type: str | None) -> tuple[str, str | None]:
    header = Message()
    header["content-type"] = content_type or ""
    return (content_type or "").partition(";")[0].strip().lower()[:200], header.get_content_charset()
