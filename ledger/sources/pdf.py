"""PDF: the text layer, page by page. There is no OCR."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pypdf

from ledger.files import MAX_CONTENT
from ledger.sources.extraction import Extraction, Unextractable
from ledger.sources.plain import paragraphs
from projections.events.evidence import BlockKind, Failure, Loss

_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")

# With no handler at all, Python would print pypdf's remarks on each flawed file to standard error.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class _Paragraph(NamedTuple):
    kind: BlockKind
    # The pages on which it begins and ends.
    first: int
    last: int
    text: str

    @property
    def place(self) -> str:
        return f"page {self.first}" if self.first == self.last else f"pages {self.first}-{self.last}"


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
    # A page's last paragraph is held while it may go on, since half a sentence can say the opposite.
    held: _Paragraph | None = None
    for number, text in _texts(pages, into):
        lines = [line.strip() for line in text.strip().splitlines()]
        found = [
            _Paragraph(kind, number, number, block) for kind, _, block in paragraphs(_with_breaks(lines))
        ]
        if held and found and held.last == number - 1 and found[0].kind is BlockKind.PARAGRAPH:
            found[0] = held._replace(last=number, text=f"{held.text}\n{found[0].text}")
        elif held:
            found.insert(0, held)
        # One that has run over a page already is let go, so that a place names two pages at most.
        held = found.pop() if found and found[-1].first == number and _runs_on(lines) else None
        for paragraph in found:
            into.add(paragraph.kind, paragraph.place, paragraph.text)
    if held:
        into.add(held.kind, held.place, held.text)


def _texts(pages: Sequence[pypdf.PageObject], into: Extraction) -> Iterator[tuple[int, str]]:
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
        yield number, text


def _margin(lines: Sequence[str]) -> int:
    """The length of a full line."""
    widths = sorted(len(line) for line in lines if line)
    return max(widths[len(widths) * 3 // 4] if widths else 0, 60)


def _runs_on(lines: Sequence[str]) -> bool:
    """Whether a page ends in a long line that ends no sentence. A footer or a page's number is short."""
    return len(lines[-1]) >= _margin(lines) * 0.6 and not _SENTENCE_END.search(lines[-1])


def _with_breaks(lines: Sequence[str]) -> str:
    """A PDF has only lines. One that ends a sentence short of the margin is taken to end a paragraph."""
    margin, parts = _margin(lines), []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        ends = _SENTENCE_END.search(line) and len(line) < margin * 0.9 and not following[:1].islower()
        parts.append(f"{line}\n" if ends else line)
    return "\n".join(parts)
