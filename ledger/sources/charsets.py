"""A source's bytes as text. An encoding that it declares is read as the WHATWG standards tell browsers to."""

import re

from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding, to_unicode

from ledger.files import encoding_of
from ledger.sources.extraction import Extraction, Unextractable
from projections.events.evidence import Failure, Loss

_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decoded(data: bytes, charset: str | None, into: Extraction) -> str:
    """`charset` is from the Content-Type. Raises Unextractable."""
    declared = resolve_encoding(charset or "")
    if not declared and (into.media_type or "").endswith(("html", "xml")):
        declared = html_body_declared_encoding(data)
    # A byte-order mark overrules a label. So does UTF-8 over Latin-1, which many servers say of everything.
    if not declared or read_bom(data)[0] or (declared == "cp1252" and encoding_of(data) == "utf-8"):
        into.encoding = encoding_of(data)
        text = data.decode(into.encoding, "replace").lstrip("\ufeff")
    else:
        into.encoding, text = declared, to_unicode(data, declared)
    if len(_BINARY.findall(text, 0, 4096)) > 1 + min(len(text), 4096) // 50:
        raise Unextractable(Failure.UNSUPPORTED_TYPE, "it is not HTML, PDF, Markdown or text")
    if into.losses:
        # The cut may have fallen within a character.
        text = text.removesuffix("\ufffd")
    if text.count("\ufffd") > data.count("\ufffd".encode()):
        into.losses.add(Loss.UNDECODABLE)
    return text
