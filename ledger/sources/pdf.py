"""PDF: the text layer page by page, then its notes and filled fields. There is no OCR."""

import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pypdf
from pypdf.generic import NameObject, StreamObject, create_string_object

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
    into.extractor = f"pdf/2 pypdf/{pypdf.__version__}"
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
    try:
        written = list(_written(reader, pages))
        # An XFA form keeps its text as XML, which only some viewers draw.
        if "/XFA" in _entries(reader.root_object.get("/AcroForm")):
            into.losses.add(Loss.UNPARSED)
    except Exception:
        into.losses.add(Loss.UNPARSED)
    else:
        for place, text in written:
            into.add(BlockKind.PARAGRAPH, place, text)


def _written(reader: pypdf.PdfReader, pages: Sequence[pypdf.PageObject]) -> Iterator[tuple[str, str]]:
    """The place and text of each text box, note and filled field. A field has its label before it."""
    fields = dict.fromkeys(filter(None, map(_field, (reader.get_fields() or {}).values())), "form")
    for number, page in enumerate(pages, 1):
        for annotation in map(_entries, page.annotations or ()):
            if annotation.get("/Subtype") == "/Widget":
                if text := _field({**_entries(annotation.get("/Parent")), **annotation}):
                    fields[text] = f"page {number}, form"
            elif annotation.get("/Subtype") not in ("/Link", "/Popup") and "/Contents" in annotation:
                yield f"page {number}, note", _value(annotation["/Contents"])
    yield from ((place, text) for text, place in fields.items())


def _entries(dictionary: Any) -> dict[str, Any]:
    found = dictionary and dictionary.get_object()
    return {key: found[key] for key in found} if isinstance(found, dict) else {}


def _field(field: Mapping[str, Any]) -> str:
    value = _value(field["/V"]) if "/V" in field and field.get("/FT") != "/Sig" else ""
    label = _value(field.get("/TU") or field.get("/T"))
    return f"{label}: {value}" if label and value else value


def _value(value: Any) -> str:
    value = value and value.get_object()
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    # A box's state is a name, such as /Yes.
    return value[1:] if isinstance(value, NameObject) else str(value) if isinstance(value, str) else ""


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
