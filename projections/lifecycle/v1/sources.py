"""A capture as the assessors read it: sentence by sentence."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from projections.events.lifecycle import Excerpt
from projections.evidence.v1 import vocabulary
from projections.evidence.v1.bm25 import Index
from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v1.terms import claim_terms
from projections.lifecycle.v1.differences import Sentence
from projections.lifecycle.v1.excerpts import Excerpts
from projections.unicode14 import LETTER, SPACE, UPPER, fold

# A longer sentence is read in parts, which bounds the cost of comparing a claim with one.
MAX_SENTENCE = 1000

_END = re.compile(f"[.!?][\"'”’»)\\]]{{0,3}}[{SPACE}]++(?=[\"'“‘«(\\[]?[{UPPER}0-9])|[。！？।؟][」』”]?")
_LAST_WORD = re.compile(f"(?<![{LETTER}])[{LETTER}]{{1,6}}\\Z")
_SHORTENED = vocabulary.ABBREVIATIONS | {
    *("jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "fig", "vol", "pp")
}


def sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(text):
        word = _LAST_WORD.search(text, max(0, end.start() - 6), end.start()) if end[0][0] == "." else None
        if word is None or (len(word[0]) > 1 and fold(word[0]) not in _SHORTENED):
            yield from _parts(text, start, end.end())
            start = end.end()
    yield from _parts(text, start, len(text))


def _parts(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        stop = min(end, start + MAX_SENTENCE)
        if stop < end and (space := text.rfind(" ", start + MAX_SENTENCE // 2, stop)) > 0:
            stop = space
        if part := text[start:stop].strip(" \t\r\n"):
            yield part
        start = stop


class Source:
    def __init__(
        self,
        capture: RecordedCapture,
        split: Callable[[str], Iterable[str]] = sentences,
        parse: Callable[[str], Sentence] = Sentence,
    ) -> None:
        self.capture = capture
        self.split = split
        self.parse = parse
        self._parsed: dict[int, Sentence] = {}

    @cached_property
    def sentences(self) -> list[Excerpt]:
        blocks = enumerate(self.capture.blocks)
        return [
            Excerpt(block=number, text=text) for number, block in blocks for text in self.split(block.text)
        ]

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts([block.text for block in self.capture.blocks])

    @cached_property
    def _index(self) -> Index:
        return Index([sentence.text for sentence in self.sentences])

    def nearest(self, text: str, limit: int) -> list[int]:
        """The places in `sentences` of those that have the most of this text's terms, the best first."""
        return self._index.fullest(claim_terms(text), limit)

    def parsed(self, place: int) -> Sentence:
        if place not in self._parsed:
            self._parsed[place] = self.parse(self.sentences[place].text)
        return self._parsed[place]

    def around(self, place: int, reach: int) -> str:
        """A sentence with its neighbours."""
        return " ".join(each.text for each in self.sentences[max(0, place - reach) : place + reach + 1])
