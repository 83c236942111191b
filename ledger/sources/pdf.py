"""PDF: the text layer, page by page. There is no OCR."""

import io
import logging
import re
from collections.abc import Iterator

import pypdf

from ledger.files import MAX_CONTENT
from ledger.sources.extraction import Extraction, Unextractable
from ledger.sources.plain import paragraphs
from projections.events.evidence import Failure, Loss

_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")

# With no handler at all, Python would print pypdf's remarks on each flawed file to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def extract_pdf(data: bytes, into: Extraction) -> None:
    into.extractor = f"pdf/1 pypdf/{pypdf.__version__}"
    # pypdf raises errors of many types on a damaged file, not only its own.
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        pages = list(reader.pages)
    except pypdf.errors.FileNotDecryptedError:
        raise Unextractable(Failure.UNREADABLE, "the PDF needs a password") from None
    except Exception as error:
        raise Unextractable(Failure.UNREADABLE, f"the PDF is damaged: {error}") from None
    length = 0
    for number, page in enumerate(pages, 1):
        try:
            text = page.extract_text()
        except Exception:
            into.losses.add(Loss.UNPARSED)
            continue
        if not text.strip():
            into.losses.add(Loss.PAGE_WITHOUT_TEXT)
        if (length := length + len(text)) > MAX_CONTENT:
            into.losses.add(Loss.SIZE_CAP)
            return
        for kind, _, block in paragraphs("\n".join(_with_paragraph_breaks(text))):
            into.add(kind, f"page {number}", block)


def _with_paragraph_breaks(text: str) -> Iterator[str]:
    """A PDF has only lines. One that ends a sentence short of the margin is taken to end a paragraph."""
    lines = [line.strip() for line in text.splitlines()]
    widths = sorted(len(line) for line in lines if line)
    margin = max(widths[len(widths) * 3 // 4] if widths else 0, 60)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        yield line
        ends = _SENTENCE_END.search(line) and len(line) < margin * 0.9
        if ends and not following[:1].islower():
            yield ""
