"""Spans as an SDK prints or saves them: OpenTelemetry's console exporter, `to_json`, Logfire, any-agent."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import partial

from ledger.importers.format import Format, Found
from ledger.importers.jsonvalues import Object, as_list, as_object, first, objects, parsed, word, written
from ledger.importers.traces.otlp import span_of
from ledger.importers.traces.spans import (
    SPAN_BYTES,
    TRACE_BYTES,
    each_alone,
    nanoseconds,
    optional_id,
    required_id,
)
from projections.events.traces import SpanReceived
from projections.exactjson import Json, Number

_CONTEXTS = ("context", "spanContext", "_spanContext")
_TRACE, _SPAN = ("trace_id", "traceId"), ("span_id", "spanId")
_PARENT = ("parent_id", "parent_span_id", "parentSpanId", "parentId")
# In ISO 8601, or in nanoseconds.
_DURATION = re.compile(r"PT(?:(\d{1,4})H)?(?:(\d{1,4})M)?(?:(\d{1,6}(?:\.\d{1,9})?)S)?|(\d{1,16})", re.ASCII)


def is_span(record: Object) -> bool:
    ids = as_object(first(record, *_CONTEXTS)) or record
    return "attributes" in record and "name" in record and bool(word(ids, *_TRACE) and word(ids, *_SPAN))


def dumped(span: Object, inherited: Object | None = None) -> SpanReceived:
    if isinstance(span.get("attributes"), list):
        return span_of(span, inherited or {})
    ids = as_object(first(span, *_CONTEXTS)) or span
    parent = first(span, *_PARENT) or first(as_object(first(span, "parent", "parentSpanContext")), *_SPAN)
    status = as_object(span.get("status")) or span
    failed = (word(status, "status_code", "code") or "").lower().endswith(("error", "2"))
    events: list[Json] = [
        {"name": event.get("name"), "attributes": event.get("attributes")}
        for event in map(as_object, as_list(span.get("events")))
    ]
    resource = as_object(as_object(span.get("resource")).get("attributes"))
    described = {key: value for key, value in resource.items() if key.startswith("deployment.environment")}
    return SpanReceived(
        trace=required_id(_id(first(ids, *_TRACE), TRACE_BYTES), TRACE_BYTES, "trace_id"),
        span=required_id(_id(first(ids, *_SPAN), SPAN_BYTES), SPAN_BYTES, "span_id"),
        parent=optional_id(_id(parent, SPAN_BYTES), SPAN_BYTES),
        name=word(span, "name") or "",
        start=_time(span, "start_time", "start_time_unix_nano", "startTime"),
        end=_time(span, "end_time", "end_time_unix_nano", "endTime"),
        error=word(status, "description", "message", "status_message") or "" if failed else None,
        attributes=written(described | (inherited or {}) | as_object(parsed(span.get("attributes")))),
        events=written(events),
        truncated=word(span, "dropped_attributes", "droppedAttributesCount") not in (None, "0"),
    )


def _recognises(record: Object) -> bool:
    spans = (record, *map(as_object, as_list(record.get("spans"))[:1]))
    return any(is_span(_renamed(each)) for each in spans)


def _read(record: Object) -> Iterable[Found]:
    spans = [record] if is_span(_renamed(record)) else list(objects(record.get("spans"), '"spans"'))
    for span in spans:
        parent: Object = {"parent_span_id": word(span, *_SPAN)}
        spans += [parent | as_object(child) for child in as_list(span.get("child_spans"))]
    return each_alone(partial(_whole, span) for span in spans)


def _renamed(span: Object) -> Object:
    """The collector's exporter for ClickHouse has names of its own, which exports of its table keep."""
    if "span_attributes" not in span:
        return span
    names = {"name": "span_name", "attributes": "span_attributes", "start_time": "timestamp"}
    return {key: span.get(own) for key, own in names.items()} | span


def _whole(span: Object) -> SpanReceived:
    read = dumped(_renamed(span))
    lasted = _DURATION.fullmatch(word(span, "duration") or "") if read.end == "0" else None
    if not lasted:
        return read
    hours, minutes, seconds, rest = (Decimal(each or 0) for each in lasted.groups())
    end = int(read.start) + int(((hours * 60 + minutes) * 60 + seconds) * 10**9 + rest)
    return read.model_copy(update={"end": str(end)})


def _id(value: Json, size: int) -> str | None:
    """Python's SDK holds an id as an integer, and prints it in hex after "0x"."""
    if isinstance(value, Number) and value.text.isdigit() and len(value.text) < 40:
        return f"{int(value.text):0{size * 2}x}"
    return value.removeprefix("0x") or None if isinstance(value, str) else None


def _time(span: Object, *keys: str) -> str:
    """JavaScript's SDK holds a time as its seconds and its nanoseconds."""
    match first(span, *keys):
        case [Number(text=seconds), Number(text=rest)]:
            return nanoseconds({keys[0]: seconds + rest.zfill(9)}, keys[0])
    return nanoseconds(span, *keys)


FORMAT = Format("span-dump", "OpenTelemetry span dumps", _recognises, _read)
