"""A capture's sentences by their place, with what comes before and after each."""

from collections.abc import Iterator
from typing import NamedTuple

from projections.events.evidence import BlockKind
from projections.evidence.v1.captures import RecordedCapture
from projections.evidence.v2.cues import flat_sentence
from projections.evidence.v2.prose import split, visible

_LONGEST_TITLE = 80


class Place(NamedTuple):
    block: int
    sentence: int


class Span(NamedTuple):
    first: Place
    last: Place


class Outline:
    """It reads a block only when it is asked for, since a source may have 200,000."""

    def __init__(self, capture: RecordedCapture) -> None:
        self.capture = capture
        self._sentences: dict[int, list[str]] = {}
        self._flat: dict[Place, str] = {}

    def sentences(self, block: int) -> list[str]:
        if block not in self._sentences:
            self._sentences[block] = split(self.capture.blocks[block].text) or [""]
        return self._sentences[block]

    def text(self, place: Place) -> str:
        return self.sentences(place.block)[place.sentence]

    def flat(self, place: Place) -> str:
        if place not in self._flat:
            self._flat[place] = flat_sentence(self.text(place))
        return self._flat[place]

    def within(self, span: Span) -> Iterator[Place]:
        yield span.first
        for place in self.after(span.first):
            if place > span.last:
                return
            yield place

    def after(self, place: Place) -> Iterator[Place]:
        for block in range(place.block, len(self.capture.blocks)):
            start = place.sentence + 1 if block == place.block else 0
            yield from (Place(block, number) for number in range(start, len(self.sentences(block))))

    def before(self, place: Place) -> Iterator[Place]:
        """The nearest first."""
        for block in range(place.block, -1, -1):
            stop = place.sentence if block == place.block else len(self.sentences(block))
            yield from (Place(block, number) for number in reversed(range(stop)))

    def kind(self, block: int) -> BlockKind:
        return self.capture.blocks[block].kind

    def is_title(self, block: int) -> bool:
        """A heading, or a short paragraph that ends no sentence, as headings are in plain text and PDF."""
        text = self.capture.blocks[block].text
        if self.kind(block) is not BlockKind.PARAGRAPH or len(text) > _LONGEST_TITLE:
            return self.kind(block) is BlockKind.HEADING
        return visible(text).rstrip(" \"'”’)")[-1:] not in ".!?;,。！？"
