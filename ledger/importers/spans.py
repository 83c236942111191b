"""Spans in one form, from OTLP JSON, from Tempo's variant of it, and from Jaeger's exports."""

import json
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from functools import partial

from ledger.files import MAX_CONTENT
from ledger.importers.jsonvalues import Malformed, Object, as_object, decode_at, first, objects, word, written
from projections.events.encoding import bytes_of
from projections.events.traces import SpanReceived
from projections.exactjson import Json, Number

_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
_TRACE_BYTES, _SPAN_BYTES = 16, 8
_DEEPEST_VALUE = 64
_LONGEST_ID = 128
_HEX = re.compile("[0-9a-fA-F]+")
_INTEGER = re.compile("-?(0|[1-9][0-9]{0,24})")


def trace_format(record: Object) -> str | None:
    """The format's name, if this is an export of spans or one element of one."""
    if "traceID" in record and "spans" in record:
        return "jaeger"
    if "batches" in record or any(key in as_object(record.get("trace")) for key in _RESOURCES):
        return "tempo"
    if any(key in record for key in _SCOPES[2:]):
        return "tempo"
    return "otlp" if any(key in record for key in (*_RESOURCES, *_SCOPES)) else None


def spans_in(record: Object) -> Iterator[SpanReceived | Malformed]:
    """A bad span is given as what is wrong with it. Raises Malformed if the structure around them is bad."""
    for number, read in enumerate(_readers(record), 1):
        try:
            span = read()
            if len(bytes_of(span.attributes)) + len(bytes_of(span.events)) > MAX_CONTENT:
                raise Malformed(f"it is over the limit of {MAX_CONTENT >> 20} MiB")
            yield span
        except Malformed as error:
            yield Malformed(f"span {number}: {error}")


def request_spans(request: str) -> Iterator[SpanReceived | Malformed]:
    """The same, of one OTLP export request."""
    text = request.strip(" \t\r\n\ufeff")
    try:
        value, end = decode_at(text, 0)
    except json.JSONDecodeError as error:
        raise Malformed(f"it is not JSON ({error})") from None
    if end < len(text) or not isinstance(value, dict) or (value and not trace_format(value)):
        raise Malformed('it is not one object with "resourceSpans"')
    return spans_in(value)


def _readers(record: Object) -> Iterator[Callable[[], SpanReceived]]:
    if "traceID" in record:
        for span in objects(record.get("spans"), '"spans"'):
            yield partial(_jaeger, span, word(record, "traceID"))
        return
    record = as_object(record.get("trace")) or record
    alone = any(key in record for key in _SCOPES)
    for resource in [record] if alone else objects(first(record, *_RESOURCES), '"resourceSpans"'):
        for scope in objects(first(resource, *_SCOPES), '"scopeSpans"'):
            for span in objects(scope.get("spans"), '"spans"'):
                yield partial(_otlp, span)


def _otlp(span: Object) -> SpanReceived:
    status = as_object(span.get("status"))
    failed = word(status, "code") in ("2", "STATUS_CODE_ERROR")
    events: list[Json] = [
        {"name": event.get("name"), "attributes": _members(event.get("attributes"))}
        for event in objects(span.get("events"), '"events"')
    ]
    return SpanReceived(
        trace=_required(word(span, "traceId", "trace_id"), _TRACE_BYTES, "traceId"),
        span=_required(word(span, "spanId", "span_id"), _SPAN_BYTES, "spanId"),
        parent=_id(word(span, "parentSpanId", "parent_span_id"), _SPAN_BYTES),
        name=word(span, "name") or "",
        start=str(_time(span, "startTimeUnixNano", "start_time_unix_nano")),
        end=str(_time(span, "endTimeUnixNano", "end_time_unix_nano")),
        error=word(status, "message") or "" if failed else None,
        attributes=written(_members(span.get("attributes"))),
        events=written(events),
        truncated=word(span, "droppedAttributesCount", "dropped_attributes_count") not in (None, "0"),
    )


def _jaeger(span: Object, trace: str | None) -> SpanReceived:
    tags = _tags(span.get("tags"))
    logs = [_tags(log.get("fields")) for log in objects(span.get("logs"), '"logs"')]
    references = objects(span.get("references"), '"references"')
    parents = [word(each, "spanID") for each in references if each.get("refType") != "FOLLOWS_FROM"]
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    start = _time(span, "startTime")
    return SpanReceived(
        trace=_required(word(span, "traceID") or trace, _TRACE_BYTES, "traceID"),
        span=_required(word(span, "spanID"), _SPAN_BYTES, "spanID"),
        parent=_id(parents[0] if parents else word(span, "parentSpanID"), _SPAN_BYTES),
        name=word(span, "operationName") or "",
        start=str(start * 1000),
        end=str((start + _time(span, "duration")) * 1000),
        error=word(tags, "otel.status_description") or "" if failed else None,
        attributes=written(tags),
        events=written([{"name": fields.get("event"), "attributes": fields} for fields in logs]),
        truncated=word(tags, "otel.dropped_attributes_count") not in (None, "0"),
    )


def _id(text: str | None, size: int) -> str | None:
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


def _required(text: str | None, size: int, key: str) -> str:
    found = _id(text, size)
    if found is None:
        raise Malformed(f'"{key}" is missing, or is all zeros')
    return found


def _time(span: Object, *keys: str) -> int:
    text = word(span, *keys) or "0"
    if not _INTEGER.fullmatch(text):
        raise Malformed(f'"{keys[0]}" is not a whole number')
    return int(text)


def _tags(pairs: Json) -> Object:
    return {word(tag, "key") or "": tag.get("value") for tag in objects(pairs, "tags")}


def _members(pairs: Json, depth: int = 0) -> Object:
    return {
        word(pair, "key") or "": _plain(pair.get("value"), depth) for pair in objects(pairs, "attributes")
    }


def _plain(value: Json, depth: int) -> Json:
    """What one of OTLP's typed wrappers, such as `{"intValue": "7"}`, holds."""
    if not isinstance(value, dict) or depth > _DEEPEST_VALUE:
        return value
    kind, inner = next(((key, each) for key, each in value.items() if each is not None), ("", None))
    if kind.startswith("array"):
        return [_plain(each, depth + 1) for each in objects(as_object(inner).get("values"), "an array")]
    if kind.startswith("kvlist"):
        return _members(as_object(inner).get("values"), depth + 1)
    if kind.startswith("int") and isinstance(inner, str) and _INTEGER.fullmatch(inner):
        return Number(inner)
    return inner
