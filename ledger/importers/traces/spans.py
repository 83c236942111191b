"""Spans as they are stored, whichever exporter wrote them, and as they are read again.

A *supplement* is more of a span that came apart from it: a log record, or the second half of a LangSmith run.
It is stored as a child of the span, with the span's id, "+" and a mark of its own as its id.
"""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from ledger.files import MAX_CONTENT
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, parsed, word
from projections.events.encoding import bytes_of
from projections.events.traces import SpanReceived

TRACE_BYTES, SPAN_BYTES = 16, 8

_LONGEST_ID = 128
_HEX = re.compile("[0-9a-fA-F]+")
_EPOCH = re.compile(r"[0-9]{1,19}(\.[0-9]{1,12})?([eE]\+?[0-9]{1,2})?")
_REDACTED = "__REDACTED__"


@dataclass(frozen=True, eq=False)
class Span:
    """A span with its supplements."""

    id: str
    parent: str | None
    name: str
    start: int
    end: int
    error: str | None
    # With those of its events, and without any that were masked.
    attributes: Object
    events: list[Object]
    truncated: bool
    # False while only supplements of it have come.
    arrived: bool = True


def whole_spans(stored: Iterable[SpanReceived]) -> list[Span]:
    """The spans of one trace, by their start, each before those within it."""
    parts: dict[str, list[SpanReceived]] = defaultdict(list)
    for part in stored:
        parts[part.parent if part.parent and is_supplement(part) else part.span].append(part)
    spans = [_whole(span, each) for span, each in parts.items()]
    return sorted(spans, key=lambda span: (span.start, -span.end, span.id))


def is_supplement(span: SpanReceived) -> bool:
    return span.span.startswith(f"{span.parent}+")


def supplement(span: SpanReceived, mark: str) -> SpanReceived:
    return span.model_copy(update={"span": f"{span.span}+{mark}", "parent": span.span})


def each_alone(
    readers: Iterable[Callable[[], SpanReceived]], what: str = "span"
) -> Iterator[SpanReceived | Malformed]:
    """A bad span is given as what is wrong with it, and spoils no other."""
    for number, read in enumerate(readers, 1):
        try:
            yield within_limit(read())
        except Malformed as error:
            yield Malformed(f"{what} {number}: {error}")


def within_limit(span: SpanReceived) -> SpanReceived:
    if len(bytes_of(span.attributes)) + len(bytes_of(span.events)) > MAX_CONTENT:
        raise Malformed(f"it is over the limit of {MAX_CONTENT >> 20} MiB")
    return span


def optional_id(text: str | None, size: int) -> str | None:
    """OTLP asks for hex, protobuf's own JSON gives base64, and Jaeger drops leading zeros."""
    if text is None:
        return None
    if len(text) > _LONGEST_ID:
        raise Malformed(f"an id is over the limit of {_LONGEST_ID} characters")
    if _HEX.fullmatch(text):
        text = text.lower().zfill(size * 2)
    else:
        try:
            raw = b64decode(text.rstrip("=") + "==", altchars=b"-_")
        except ValueError:
            return text
        text = raw.hex() if len(raw) == size and text.endswith("=") else text
    return text if text.strip("0") else None


def required_id(text: str | None, size: int, key: str) -> str:
    found = optional_id(text, size)
    if found is None:
        raise Malformed(f'"{key}" is missing, or is all zeros')
    return found


def nanoseconds(record: Object, *keys: str) -> str:
    """A time in ISO 8601, which is in UTC unless it says, or in seconds to nanoseconds since 1970."""
    text = word(record, *keys) or "0"
    if _EPOCH.fullmatch(text):
        count = Decimal(text)
        while 10**8 < count < 10**17:
            count *= 1000
        return str(int(count))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Malformed(f'"{keys[0]}" is not a time') from None
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
    return str(since // timedelta(microseconds=1) * 1000)


def _whole(span: str, parts: list[SpanReceived]) -> Span:
    own = next((part for part in parts if not is_supplement(part)), None)
    later = sorted(filter(is_supplement, parts), key=lambda part: int(part.start))
    parts = [own, *later] if own else later
    events = [as_object(event) for part in parts for event in as_list(parsed(part.events))]
    holders = [*(event.get("attributes") for event in events), *(parsed(part.attributes) for part in parts)]
    start = int(parts[0].start)
    whole = Span(
        id=span,
        parent=own.parent if own else None,
        name=parts[0].name,
        start=start,
        end=max(start, *(int(part.end) for part in parts)),
        error=next((part.error for part in parts if part.error is not None), None),
        attributes={k: v for each in holders for k, v in as_object(each).items() if v != _REDACTED},
        events=events,
        truncated=any(part.truncated for part in parts),
        arrived=own is not None,
    )
    # A log record is timed when it is sent, which can be after its span has ended.
    return replace(whole, end=int(own.end)) if own and int(own.end) > start else whole
