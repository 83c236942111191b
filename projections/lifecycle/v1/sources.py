"""A capture as the assessors read it: sentence by sentence."""

from collections.abc import Callable, Iterable
from functools import cached_property

from projections.events.lifecycle import Excerpt
from projections.evidence.v1.bm25 import Index
from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v1.sentences import sentences
from projections.evidence.v1.terms import claim_terms
from projections.lifecycle.v1.differences import Sentence
from projections.lifecycle.v1.excerpts import Excerpts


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
