"""Stores once what a run's spans repeat. Each model call's span holds the whole conversation so far.

A span with `like` has its attributes and events in `pieces`, as parts of the same text of an earlier span of
its own run, so erasing the run still erases all of it.

That text is a span's attributes, a NUL and its events. `pieces` is a JSON array of new texts, and of the
[start, end] in code points of stretches of the earlier one.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from ledger.store.history import StoredHistory, damaged
from projections.events.base import Body, Event
from projections.events.traces import SpanReceived

_SHORTEST = 2048
_SHORTEST_COPY = 48
_LOOKED_BACK = 48
# A span after so many is stored whole, which bounds the work of reading one.
_LONGEST_CHAIN = 512
_CUT = re.compile(r'(?<=[,}\]])(?=[ "\\{])')


def compacted(history: StoredHistory, span: SpanReceived) -> SpanReceived:
    """The span as it is to be stored next in this run. Redact it first."""
    text = _text_of(span)
    if len(text) < _SHORTEST:
        return span
    recent = [
        (event.index, body)
        for event in islice(history.latest([SpanReceived.TYPE]), _LOOKED_BACK)
        if isinstance(body := event.body, SpanReceived)
        and (body.like is not None or len(_text_of(body)) >= _SHORTEST // 2)
    ]
    if not recent:
        return span
    index, like = next((each for each in recent if each[1].name == span.name), recent[0])
    texts = _Texts(history)
    earlier = texts.of(index, like)
    pieces = json.dumps(list(_pieces(text, earlier)), ensure_ascii=False, separators=(",", ":"))
    if texts.depth >= _LONGEST_CHAIN or len(pieces) > 0.9 * len(text):
        return span
    return span.model_copy(update={"like": index, "pieces": pieces, "attributes": "{}", "events": "[]"})


def whole(history: StoredHistory, after: int) -> Iterator[SpanReceived]:
    """The run's spans after an index, as they were received."""
    texts = _Texts(history)
    for event in history.events([SpanReceived.TYPE], after):
        span = _span(event, event.index)
        if span.like is not None:
            attributes, _, events = texts.of(event.index, span).partition("\0")
            span = span.model_copy(
                update={"like": None, "pieces": "", "attributes": attributes, "events": events}
            )
        yield span


def _text_of(span: SpanReceived) -> str:
    # JSON text never holds that character.
    return f"{span.attributes}\0{span.events}"


def _span(event: Event[Body] | None, index: int) -> SpanReceived:
    if event is None or not isinstance(event.body, SpanReceived):
        raise damaged(index, "a later span is like it, and it is no span of the same run")
    return event.body


class _Texts:
    def __init__(self, history: StoredHistory) -> None:
        self._history = history
        self._known: dict[int, str] = {}
        # How many spans the last text was put together from.
        self.depth = 0

    def of(self, index: int, span: SpanReceived) -> str:
        chain, at = [], index
        while span.like is not None and at not in self._known:
            if span.like >= at:
                raise damaged(at, "it is like a span that is not earlier")
            chain.append(span.pieces)
            at, span = span.like, span if span.like in self._known else self._earlier(span.like)
        text, self.depth = self._known.get(at) or _text_of(span), len(chain)
        for pieces in reversed(chain):
            text = "".join(
                [each if isinstance(each, str) else text[slice(*each)] for each in json.loads(pieces)]
            )
        self._known[index] = text
        return text

    def _earlier(self, index: int) -> SpanReceived:
        return _span(self._history.event(index), index)


def _pieces(text: str, earlier: str) -> Iterator[str | tuple[int, int]]:
    """New text, and the start and end of each stretch that `earlier` has."""
    parts = _CUT.split(earlier)
    places: dict[str, int] = {}
    for part, start in zip(parts, accumulate(map(len, parts), initial=0), strict=False):
        places.setdefault(part, start)
    at = new = 0
    while at < len(text):
        end = cut.start() if (cut := _CUT.search(text, at + 1)) else len(text)
        source = places.get(text[at:end])
        length = 0 if source is None else _shared(text, at, earlier, source)
        if source is None or length < _SHORTEST_COPY:
            at = end
            continue
        # What led up to it may be the same too, though it was not found at its first place.
        back = _shared(text[new:at][::-1], 0, earlier[max(0, source - (at - new)) : source][::-1], 0)
        if new < at - back:
            yield text[new : at - back]
        yield source - back, source + length
        at = new = at + length
    if new < len(text):
        yield text[new:]


def _shared(text: str, at: int, other: str, source: int) -> int:
    """How many characters the two have in common from there."""
    length, step = 0, 64
    while step:
        piece = text[at + length : at + length + step]
        if len(piece) == step and other.startswith(piece, source + length):
            length, step = length + step, step * 2
        else:
            step //= 2
    return length
