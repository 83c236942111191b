"""Spans received from a tracer. No rule reads them: what they show is recorded after them."""

from typing import ClassVar

from projections.events.base import Input, JsonText, Text


class SpanReceived(Input):
    """One span, in the same form whichever exporter wrote it."""

    TYPE = "span.received"
    ADDED: ClassVar = dict.fromkeys(("like", "pieces"))

    # In lowercase hex, unless the source's own ids are neither hex nor base64.
    trace: Text
    span: Text
    parent: Text | None = None
    name: Text = ""
    # Nanoseconds since 1970, in decimal. They are text because many JSON readers would round them.
    start: str = "0"
    end: str = "0"
    # The status message of a span whose status is an error.
    error: Text | None = None
    # An object of plain values, and a list of objects that each have `name` and `attributes`.
    attributes: JsonText = "{}"
    events: JsonText = "[]"
    # The tracer says that it dropped some of the attributes.
    truncated: bool = False
    # The index of an earlier span of the run. This one's attributes, a NUL and its events are then `pieces`:
    # a JSON array of texts, and of the [start, end] in code points of stretches of the same text of that
    # span.
    like: int | None = None
    pieces: JsonText = ""


class TraceSettled(Input):
    """All that the run's spans show, up to here, has been recorded."""

    TYPE = "trace.settled"

    spans: int
