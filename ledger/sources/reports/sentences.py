"""A report's sentences: those that cite a source, as claims, and those that cannot be checked."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ledger.sources.reports.blocks import HEADINGS, Block, blocks_of, is_header
from ledger.sources.reports.document import Document
from ledger.sources.reports.references import Citation, References, Source, sources_in, title_of
from projections.events.reports import Lack
from projections.evidence.v2 import split_sentences

# In a block's shape, a link's characters are _NAME if it may be only a source's name, and else _WORDS.
# Those that are taken out of the sentence are _GONE.
_NAME, _WORDS, _GONE = "\ue000", "\ue001", "\ue002"
_JOINED = rf"(?:[\s,;{_GONE}]*+(?:(?:and|&)\s++)?+"
_DATED = r"(?:,? (?:pp?\. ?[\d–-]+|\d{4}))*+"
_NAMES = rf"{_NAME}++{_DATED}{_JOINED}{_NAME}++{_DATED})*+"
_LINKS = rf"[{_NAME}{_WORDS}]++{_JOINED}[{_NAME}{_WORDS}]++)*+"
_LEAD = r"(?i:see(?: also)?:?|sources?:|via|cf\.)\s*+"
_ENDED = rf"(?:(?<=[.!?])|(?<=[.!?][\"”’){_GONE}]))"
_ASIDES = re.compile(
    # "(Reuters, 2024)", "Source: Reuters." and a name after the last full stop.
    rf"[(\[]\s*+(?:{_LEAD}{_LINKS}{_DATED}|{_NAMES})\s*+[)\]]"
    rf"|(?:^|{_ENDED})\s*+{_LEAD}{_LINKS}(?:\.|(?=\s*+$))"
    rf"|{_ENDED}\s*+[–—-]?\s*+{_NAMES}(?=\s*+$)"
    # The brackets and commas around marks.
    rf"|[(\[]{_GONE}[\s,;–{_GONE}-]*+[)\]]|(?<={_GONE})[,;–-] ?(?={_GONE})"
)
_CITED_END = re.compile(rf"\w\.{_GONE}++\s++")
_ADDRESS = re.compile(r"https?://|www\.|(?i:source|link|ref)$|[\w.-]+\.[a-z]{2,6}$")
_POINTER = re.compile(
    r"\b(?:table|fig(?:ure|\.)|section|chapter|appendix|step|page|part|note)s? \d+(?:\.\d+)*|^\d+[.)] ", re.I
)
_FIGURE = re.compile(
    r"(?<![\w.])(?<![^\W\d]-)\.?\d|\b(?:per ?cent|dozen|hundred|thousand|[mb]illion|trillion"
    r"|doubled|tripled|halved|(?:half|a third) of"
    r"|(?:two|three|four|five|ten)(?:fold|[ -](?:times|thirds|quarters|fifths)))\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Sentence:
    block: Block
    start: int
    end: int
    line: int
    # Its words, without footnote marks and the like.
    text: str
    sources: tuple[Source, ...]
    # Why it, or one of its citations, cannot be checked.
    lack: Lack | None


def sentences_of(document: Document) -> list[Sentence]:
    """Those with a source or a lack, in the order of the report."""
    blocks = blocks_of(document)
    references = References(document, blocks)
    found = [
        sentence
        for block in blocks
        if not references.describes_a_source(block)
        for sentence in _sentences(block, references.citations(block))
        if sentence.sources or sentence.lack
    ]
    cited = {source.url for sentence in found for source in sentence.sources}
    for block in filter(references.describes_a_source, blocks):
        if (sources := sources_in(block)) and not cited.issuperset(source.url for source in sources):
            found.append(_link_alone(block))
    return sorted(found, key=lambda sentence: sentence.line)


def _sentences(block: Block, citations: list[Citation]) -> Iterator[Sentence]:
    shape = _shape(block, citations)
    kept = "".join(" " if sign == _GONE else each for each, sign in zip(block.text, shape, strict=True))
    # A citation after a full stop ends a sentence even where "vitamin D." or "the U.S." would not.
    after = (end.end() for end in _CITED_END.finditer(shape) if kept[end.end() : end.end() + 1].isupper())
    starts = sorted({*_starts(kept), *after})
    named = len(kept.split()) < 3 and not re.search(rf"[^\W{_NAME}]", shape) and _WORDS not in shape
    if citations and (named or not starts):
        yield _link_alone(block)
        return
    within: list[list[Citation]] = [[] for _ in starts]
    for citation in citations:
        within[max(bisect_right(starts, citation.start) - 1, 0)].append(citation)
    for (start, end), cited in zip(pairwise([*starts, len(kept)]), within, strict=True):
        sources: dict[str, Source] = {}
        for citation in cited:
            aside = shape[citation.start] == _GONE and not citation.mark
            name = title_of(block.text[citation.start : citation.end]) if aside else ""
            for url, title in citation.sources:
                sources.setdefault(url, Source(url, title or name))
        text = _tidy(block.text[start:end], shape[start:end])
        lack = Lack.NO_ADDRESS if not all(citation.sources for citation in cited) else None
        titles = block.owner.tag in HEADINGS or is_header(block.owner)
        if not cited and not titles and _FIGURE.search(_POINTER.sub("", text)):
            lack = Lack.NO_CITATION
        end = start + len(block.text[start:end].rstrip())
        yield Sentence(block, start, end, block.line_at(start), text, tuple(sources.values()), lack)


def _shape(block: Block, citations: list[Citation]) -> str:
    signs = list(re.sub(f"[{_NAME}-{_GONE}]", "?", block.text))
    for start, end, _, mark in citations:
        words = block.text[start:end].strip()
        address = _ADDRESS.match(words)
        closes = address and re.match(r"\s*+(?:[.;!?]|$)", block.text[end : end + 20])
        says = not address and (_FIGURE.search(_YEAR.sub("", words)) or words.endswith((".", "!", "?")))
        # "Shares fell at Example.com." keeps its last word.
        gone = mark or (closes and (":" in words or "." not in words) and block.text[:start].strip() != "")
        signs[start:end] = (_GONE if gone else _WORDS if says else _NAME) * (end - start)
    for start, end, _ in block.source_cells:
        signs[start:end] = _GONE * (end - start)
    return _ASIDES.sub(lambda aside: _GONE * len(aside[0]), "".join(signs))


def _starts(text: str) -> list[int]:
    starts, at = [], 0
    for sentence in split_sentences(text):
        at = text.index(sentence, at)
        if re.search(r"\w", sentence):
            starts.append(at)
        at += len(sentence)
    return starts


def _tidy(text: str, shape: str) -> str:
    marked = "".join(sign if sign == _GONE else each for each, sign in zip(text, shape, strict=True))
    marked = re.sub(r"[ \t\n\f]+", " ", marked)
    marked = re.sub(rf"\s?{_GONE}[\s{_GONE}]*+(?=[.,;:!?)”]|$)", "", marked)
    return re.sub(rf"\s?{_GONE}[\s{_GONE}]*+", " ", marked).strip().strip("; ")


def _link_alone(block: Block) -> Sentence:
    start, end = len(block.text) - len(block.text.lstrip()), len(block.text.rstrip())
    text = " ".join(block.text.split()).strip("; ")
    return Sentence(block, start, end, block.line_at(start), text, (), Lack.NO_SENTENCE)
