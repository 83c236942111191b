"""A source's bytes as text, in whatever encoding it declares or appears to have."""

import codecs
import re

from ledger.errors import InputError
from ledger.files import decode_text, encoding_of
from ledger.sources.extraction import Extraction, Unextractable
from projections.events.evidence import Failure, Loss

_DECLARED = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,300}?(?:charset|encoding)\s*=\s*[\"']?\s*([\w:.-]+)", re.I)
_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# As browsers do, read a label as the wider encoding that pages so labelled really use.
_WIDER = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "iso8859-9": "cp1254",
}
_LABELS = {"windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "iso-8859-8-i": "iso8859-8"}
# Python's codecs that are no encoding of a document.
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7", "undefined")


def decoded(data: bytes, charset: str | None, into: Extraction) -> str:
    """By its byte-order mark, its header, its own declaration, then detection: the first that fits."""
    marked = (
        form if (form := encoding_of(data[:4096])).startswith(("utf-8-sig", "utf-16", "utf-32")) else None
    )
    within = _DECLARED.search(data[:4096]) if into.media_type != "text/plain" else None
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    own = _codec(within[1].decode()) if within and b"utf-16" not in within[1].lower() else None
    declared = [name for name in (_codec(charset), own) if name]
    # Servers often say Latin-1 of UTF-8, and Latin-1 text is almost never valid UTF-8 by chance.
    first = ["utf-8"] if declared[:1] == ["cp1252"] else []
    cut = bool(into.losses)
    for encoding in [marked] if marked else [*first, *declared, "utf-8"]:
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(data, final=not cut)
            break
        except UnicodeError:
            continue
    else:
        text, encoding = _salvaged(data, marked or next(iter(declared), None), into)
    if len(_BINARY.findall(text, 0, 4096)) > 1 + min(len(text), 4096) // 50:
        raise Unextractable(Failure.UNSUPPORTED_TYPE, "it is not HTML, PDF, Markdown or text")
    into.encoding = encoding
    return text.removeprefix("\ufeff")


def _salvaged(data: bytes, declared: str | None, into: Extraction) -> tuple[str, str]:
    """A few bad bytes in the expected encoding are a loss. Many mean that it is another encoding."""
    encoding = declared or "utf-8"
    text = data.decode(encoding, "replace")
    bad = text.count("\ufffd")
    if bad * 3 > len(text) - len(text.encode("ascii", "ignore")):
        try:
            return decode_text(data, "the source"), "detected"
        except InputError:
            pass
    into.losses.add(Loss.UNDECODABLE)
    return text, encoding


def _codec(label: str | None) -> str | None:
    try:
        name = codecs.lookup(_LABELS.get(label.lower(), label)).name if label else None
        # This refuses codecs such as zlib, which do not give text.
        b" ".decode(name or "ascii", "ignore")
    except (LookupError, ValueError):
        return None
    return None if name is None or name in _NOT_CHARSETS else _WIDER.get(name, name)
