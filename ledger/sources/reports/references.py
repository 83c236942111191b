"""What a report's citations lead to: by a link, a footnote, or a number in its list of references."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from ledger.sources.addresses import url_problem
from ledger.sources.reports.blocks import BREAKING, HEADINGS, Block, Span
from ledger.sources.reports.document import Document, Element

_LIST_TITLE = re.compile(
    r"[\d. ]*(?:references?|sources|bibliography|citations|(?:works|sources) (?:cited|consulted)"
    r"|further reading|(?:foot|end)notes|(?:notes|sources) and (?:references|sources|notes)) ?:?",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"^[ \t]*(?:\[([0-9]{1,3})\]|([0-9]{1,3})[.)](?=\s))", re.MULTILINE)
_ADDRESS = re.compile(r"https?://(?:[^\s<>\"“”()\0]|\([^\s<>()\0]*\))+(?<![.,;:!?'’\]])")
_NOTE_MARK = re.compile(r"[\[(]?(?:[0-9]{1,3}(?::[0-9]+)?|[ivx]{1,5}|[a-z]|[*†‡§]{1,3})[\])]?")
# [1], [1, 3] and [2-4]; raised digits that are no power; and a footnote or a reference that is not defined.
_TEXT_MARK = re.compile(
    r"\[(?P<numbers>[0-9]{1,3}(?: ?[,–-] ?[0-9]{1,3})*)\]"
    r"|(?:(?<=[.,;:!?”%)])|(?<=[^\W\d]{3}))(?P<raised>[⁰¹²³⁴-⁹]{1,3}(?:, ?[⁰¹²³⁴-⁹]{1,3})*)"
    r"|\[\^[^\[\]\s]+\]|(?<=\])\[[^\[\]]{0,60}\]"
)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


class Source(NamedTuple):
    url: str
    title: str = ""


class Citation(NamedTuple):
    start: int
    end: int
    # Empty if it leads to no address that can be fetched.
    sources: Sequence[Source]
    # It is only a sign, such as [1], and none of the sentence's words.
    mark: bool


class References:
    def __init__(self, document: Document, blocks: list[Block]) -> None:
        self._definitions = document.definitions
        self._order = {element: number for number, element in enumerate(document.root.iter())}
        self._targets = {
            name: element
            for element in reversed(self._order)
            if isinstance(element.tag, str)
            for name in (element.get("id"), element.get("name"))
            if name
        }
        self._within: dict[Element, list[Block]] = {}
        for block in blocks:
            for element in (block.owner, *block.owner.iterancestors()):
                self._within.setdefault(element, []).append(block)
        listed = list(_listed(blocks))
        self._numbered = dict(entry for block in listed for entry in _entries(block))
        # The blocks that describe a source, and claim nothing.
        self._apparatus = {id(block) for block in listed}
        for link in (link for block in blocks for link in block.links):
            self._apparatus.update(map(id, self._note(link) or ()))
        self._seen: dict[str, int] = {}

    def describes_a_source(self, block: Block) -> bool:
        return id(block) in self._apparatus

    def citations(self, block: Block) -> list[Citation]:
        """In the order of the text. Ask for the blocks in the order of the report."""
        found = [citation for link in block.links if (citation := self._linked(block, link))]
        plain = _plain(block)
        found += [Citation(*url.span(), _source(url[0]), False) for url in _ADDRESS.finditer(plain)]
        for mark in _TEXT_MARK.finditer(_ADDRESS.sub(lambda url: "\0" * len(url[0]), plain)):
            numbers = _numbers((mark["numbers"] or mark["raised"] or "").translate(_LOWERED))
            if mark["raised"] and not self._numbered.keys() >= set(numbers):
                continue
            entries = [self._numbered.get(number) or self._defined(number) for number in numbers]
            found += [Citation(*mark.span(), sources, True) for sources in entries or [[]]]
        return sorted(found, key=lambda citation: citation.start)

    def _linked(self, block: Block, link: Span) -> Citation | None:
        href, words = link.element.get("href").strip(), block.text[link.start : link.end].strip()
        if href.startswith("#"):
            if (note := self._note(link)) is None:
                return None
            sources = [source for each in note for source in sources_in(each)]
            return Citation(link.start, link.end, sources, _is_mark(link.element, words))
        if href.lower().startswith(("mailto:", "tel:")):
            return None
        sources = _source(href, link.element.get("title", ""))
        rank = self._seen.setdefault(href, len(self._seen) + 1)
        mark = bool(_NOTE_MARK.fullmatch(words)) and (words[0] == "[" or _is_raised(link.element))
        mark |= bool(re.fullmatch(r"\[\^?\w{1,3}\]|[⁰¹²³⁴-⁹]+", words))
        if re.fullmatch("[0-9]{1,3}", words) and not mark:
            # Linked digits may be the claim's own figure, as in "[412](...) ships".
            before, after = block.text[max(link.start - 2, 0) : link.start], block.text[link.end :][:2]
            closes = int(words) == rank and not re.match(r" ?[\w%]", after)
            attached = re.search(r"(?:[^\W\d]|[%”)]|\D[.,;:!?] ?)$", before)
            mark = bool(closes or attached) and not re.match(r" [a-z]|%", after)
            if defined := self._defined(int(words)):
                # CommonMark reads [1][2] as one link, to 2. Its author meant both.
                mark, sources = True, list(dict.fromkeys([*defined, *sources]))
        return Citation(link.start, link.end, sources, mark)

    def _defined(self, number: int) -> list[Source]:
        return _source(self._definitions.get(str(number), ""))

    def _note(self, link: Span) -> list[Block] | None:
        """The footnote or entry that a link within the report leads to. None for any other link."""
        href = link.element.get("href").strip()
        target = self._targets.get(unquote(href[1:])) if href.startswith("#") else None
        # A note links back to its sentence, so only a link that leads forward is a citation.
        if target is None or self._order[target] < self._order[link.element]:
            return None
        note = next(each for each in (target, *target.iterancestors()) if each.tag in BREAKING | {"html"})
        blocks = self._within.get(note, [])
        if note in link.element.iterancestors() or any(block.owner.tag in HEADINGS for block in blocks):
            return None
        if blocks and all(map(self.describes_a_source, blocks)):
            return blocks
        is_mark = _is_mark(link.element, "".join(link.element.itertext()).strip())
        # In "Table 2", the number leads to no note.
        return (
            blocks
            if is_mark and not note.xpath("ancestor-or-self::figure | self::table | self::caption")
            else None
        )


def sources_in(block: Block, start: int = 0, end: int | None = None) -> list[Source]:
    """The addresses in a footnote or an entry, linked or written out."""
    end = len(block.text) if end is None else end
    found = [
        source
        for link in block.links
        if start <= link.start < end
        for source in _source(link.element.get("href").strip(), title_of(block.text[link.start : link.end]))
    ]
    return found + [each for url in _ADDRESS.findall(_plain(block), start, end) for each in _source(url)]


def title_of(words: str) -> str:
    """A link's words, if they can name its source."""
    title = " ".join(words.split())
    nameless = re.match(r"https?://|www\.|(?:source|link|here|ref|\W*\d*\W*)$", title, re.IGNORECASE)
    return "" if nameless else title[:300]


def _source(url: str, title: str = "") -> list[Source]:
    return [] if url_problem(url) else [Source(url, title.strip()[:300])]


def _plain(block: Block) -> str:
    """The text, with a zero for each character of a link or of code."""
    characters = list(block.text)
    for start, end, _ in (*block.links, *block.code):
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def _is_raised(link: Element) -> bool:
    return bool(link.xpath("ancestor::sup | .//sup")) or link.get("role") == "doc-noteref"


def _is_mark(link: Element, words: str) -> bool:
    return _is_raised(link) or bool(_NOTE_MARK.fullmatch(words))


def _numbers(text: str) -> list[int]:
    ranges = re.findall(r"([0-9]+)(?: ?[–-] ?([0-9]+))?", text)
    return [number for first, last in ranges for number in range(int(first), int(last or first) + 1)]


def _listed(blocks: list[Block]) -> Iterator[Block]:
    """Those under a heading such as "References", and those of a list after a line that says the same."""
    title: Block | None = None
    for block in blocks:
        tag = block.owner.tag
        entry = block.owner.xpath("ancestor-or-self::li") or _ENTRY.match(block.text.lstrip())
        if tag not in ("li", "tr") and _LIST_TITLE.fullmatch(block.text.strip()):
            title = block
        elif title and (tag in HEADINGS or not (entry or title.owner.tag in HEADINGS)):
            title = None
        elif title or (tag != "li" and block.text.lstrip().startswith("[") and entry and sources_in(block)):
            yield block


def _entries(block: Block) -> Iterator[tuple[int, list[Source]]]:
    marks = list(_ENTRY.finditer(block.text))
    for mark, (start, end) in zip(marks, pairwise([*(each.start() for each in marks), None]), strict=True):
        yield int(mark[1] or mark[2]), sources_in(block, start or 0, end)
    items = block.owner.xpath("ancestor-or-self::li[1][parent::ol]")
    if items and not marks and (sources := sources_in(block)):
        item, first = items[0], items[0].getparent().get("start", "1")
        # A footnote's number is the parser's, and not one that the author could cite.
        if "footnote-item" not in item.get("class", "") and re.fullmatch("[0-9]{1,6}", first):
            yield int(first) + int(item.xpath("count(preceding-sibling::li)")), sources
