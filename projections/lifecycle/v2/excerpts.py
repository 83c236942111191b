"""Excerpts as whole sentences with their neighbours, and the passages that a person should read."""

from bisect import bisect_right
from itertools import chain, groupby, islice

from projections.events.lifecycle import Excerpt
from projections.evidence.v2.outline import Outline, Place, Span
from projections.lifecycle.v1.excerpts import squeezed
from projections.lifecycle.v1.sources import Source

MAX_PASSAGES = 3
_CANDIDATES = 12


def excerpt_of(outline: Outline, span: Span) -> Excerpt:
    blocks = groupby(outline.within(span), lambda place: place.block)
    before, after = islice(outline.before(span.first), 1), islice(outline.after(span.last), 1)
    return Excerpt(
        block=span.first.block,
        text="\n".join(_between(outline, list(places)) for _, places in blocks),
        before="".join(map(outline.text, before)),
        after="".join(map(outline.text, after)),
    )


def _between(outline: Outline, places: list[Place]) -> str:
    """Neighbouring sentences of one block, with the block's own space between them."""
    text, start, end = outline.capture.blocks[places[0].block].text, 0, 0
    for number, sentence in enumerate(outline.sentences(places[0].block)[: places[-1].sentence + 1]):
        at = text.index(sentence, end)
        start, end = at if number == places[0].sentence else start, at + len(sentence)
    return text[start:end]


def span_of(outline: Outline, found: Excerpt) -> Span:
    """The sentences that hold words which were found to begin in this block."""
    start, wanted = Place(found.block, 0), _bare(found.text)
    reach = len(_bare(outline.capture.blocks[found.block].text)) + len(wanted)
    places, ends, text = list[Place](), list[int](), ""
    for place in chain([start], outline.after(start)):
        if place.block == found.block and outline.text(place) == found.text:
            return Span(place, place)
        text += _bare(outline.text(place))
        places.append(place)
        ends.append(len(text))
        if len(text) >= reach:
            break
    at = max(text.find(wanted), 0)
    first, last = (
        min(bisect_right(ends, each), len(places) - 1) for each in (at, at + max(len(wanted) - 1, 0))
    )
    return Span(places[first], places[last])


def _bare(text: str) -> str:
    return squeezed(text).replace(" ", "")


def passages(outline: Outline, source: Source, statement: str, first: Span | None) -> tuple[Excerpt, ...]:
    """The sentences that have the most of the claim's terms. A repeated one takes one place."""
    nearest = (span_of(outline, source.sentences[at]) for at in source.nearest(statement, _CANDIDATES))
    found: dict[str, Excerpt] = {}
    for span in chain([first] if first else [], nearest):
        excerpt = excerpt_of(outline, span)
        if not any(excerpt.text in text for text in found):
            found[excerpt.text] = excerpt
        if len(found) == MAX_PASSAGES:
            break
    return tuple(found.values())
