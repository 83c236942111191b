"""Spans and log records in OTLP's JSON (opentelemetry.io/docs/specs/otlp), and in Tempo's variant of it."""

import json
import re
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256

from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Malformed, Object, as_object, decode_at, first, objects, word, written
from ledger.importers.traces.spans import (
    SPAN_BYTES,
    TRACE_BYTES,
    each_alone,
    optional_id,
    required_id,
    supplement,
)
from projections.events.encoding import bytes_of
from projections.events.traces import SpanReceived
from projections.exactjson import Json, Number

RESOURCES = ("resourceSpans", "resource_spans", "batches")
SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
LOG_RESOURCES = ("resourceLogs", "resource_logs")

# What a resource says that holds for each of its spans, and becomes a label.
_INHERITED = ("deployment.environment.name", "deployment.environment", "session.id", "user.id", "enduser.id")
_OTHER_LOG = Omitted("log record that is no GenAI event")
_DEEPEST_VALUE = 64
_INTEGER = re.compile("-?(0|[1-9][0-9]{0,24})")


def request_in(text: str, resources: tuple[str, ...]) -> Object:
    """One export request, of the signal that has these keys."""
    text = text.strip(" \t\r\n\ufeff")
    try:
        value, end = decode_at(text, 0)
    except json.JSONDecodeError as error:
        raise Malformed(f"it is not JSON ({error})") from None
    if end < len(text) or not isinstance(value, dict) or (value and not value.keys() & {*resources}):
        raise Malformed(f'it is not one object with "{resources[0]}"')
    return value


def spans_in(record: Object, *, strict: bool = False) -> Iterator[SpanReceived | Malformed]:
    """Raises Malformed if the structure around the spans is bad. `strict` holds ids to their lengths."""

    def readers() -> Iterator[Callable[[], SpanReceived]]:
        alone = any(key in record for key in SCOPES)
        for resource in [record] if alone else objects(first(record, *RESOURCES), '"resourceSpans"'):
            described = members(as_object(resource.get("resource")).get("attributes"))
            inherited = {key: described[key] for key in _INHERITED if key in described}
            for scope in objects(first(resource, *SCOPES), '"scopeSpans"'):
                for span in objects(scope.get("spans"), '"spans"'):
                    yield partial(span_of, span, inherited, strict=strict)

    return each_alone(readers())


def logs_in(record: Object, *, strict: bool = False) -> Iterator[SpanReceived | Omitted | Malformed]:
    """Each GenAI event, as a supplement to the span within which it was logged."""
    logged = [
        each
        for resource in objects(first(record, *LOG_RESOURCES), '"resourceLogs"')
        for scope in objects(first(resource, "scopeLogs", "scope_logs"), '"scopeLogs"')
        for each in objects(first(scope, "logRecords", "log_records"), '"logRecords"')
    ]
    events = [each for each in logged if _is_genai(each)]
    yield from [_OTHER_LOG] * (len(logged) - len(events))
    seen: Counter[str] = Counter()
    yield from each_alone((partial(_event, each, seen, strict) for each in events), "GenAI event")


def span_of(span: Object, inherited: Object, *, strict: bool = False) -> SpanReceived:
    status = as_object(span.get("status"))
    failed = word(status, "code") in ("2", "STATUS_CODE_ERROR")
    events: list[Json] = [
        {"name": event.get("name"), "attributes": members(event.get("attributes"))}
        for event in objects(span.get("events"), '"events"')
    ]
    trace, own = _ids(span, strict)
    return SpanReceived(
        trace=trace,
        span=own,
        parent=optional_id(_id(span, SPAN_BYTES, strict, "parentSpanId", "parent_span_id"), SPAN_BYTES),
        name=word(span, "name") or "",
        start=str(whole_number(span, "startTimeUnixNano", "start_time_unix_nano")),
        end=str(whole_number(span, "endTimeUnixNano", "end_time_unix_nano")),
        error=word(status, "message") or "" if failed else None,
        attributes=written(inherited | members(span.get("attributes"))),
        events=written(events),
        truncated=_drops(span),
    )


def whole_number(span: Object, *keys: str) -> int:
    text = word(span, *keys) or "0"
    if not _INTEGER.fullmatch(text):
        raise Malformed(f'"{keys[0]}" is not a whole number')
    return int(text)


def members(pairs: Json, depth: int = 0) -> Object:
    return {
        word(pair, "key") or "": _plain(pair.get("value"), depth) for pair in objects(pairs, "attributes")
    }


def _is_genai(record: Object) -> bool:
    attributes = members(record.get("attributes"))
    return _name(record, attributes).startswith("gen_ai.") or any(
        key in attributes for key in ("gen_ai.input.messages", "gen_ai.output.messages")
    )


def _name(record: Object, attributes: Object) -> str:
    return word(record, "eventName", "event_name") or word(attributes, "event.name") or ""


def _event(record: Object, seen: Counter[str], strict: bool) -> SpanReceived:
    """A record has no id, so it is known by what it says, and when. A history may say one thing twice."""
    trace, span = _ids(record, strict)
    attributes = members(record.get("attributes"))
    if body := _plain(record.get("body"), 0):
        attributes["gen_ai.event.content"] = body
    time = whole_number(record, "timeUnixNano", "time_unix_nano")
    time = time or whole_number(record, "observedTimeUnixNano", "observed_time_unix_nano")
    name = _name(record, attributes)
    events = written([{"name": name, "attributes": attributes}])
    seen[digest := sha256(bytes_of(f"{span} {time} {events}")).hexdigest()[:16]] += 1
    times = {"start": str(time), "end": str(time)}
    logged = SpanReceived(trace=trace, span=span, name=name, events=events, truncated=_drops(record), **times)
    return supplement(logged, f"{digest}.{seen[digest]}")


def _ids(record: Object, strict: bool) -> tuple[str, str]:
    return (
        required_id(_id(record, TRACE_BYTES, strict, "traceId", "trace_id"), TRACE_BYTES, "traceId"),
        required_id(_id(record, SPAN_BYTES, strict, "spanId", "span_id"), SPAN_BYTES, "spanId"),
    )


def _id(record: Object, size: int, strict: bool, *keys: str) -> str | None:
    given = first(record, *keys)
    # In hex or, as protobuf's own JSON has it, in base64.
    sound = f"|[0-9a-fA-F]{{{size * 2}}}|[A-Za-z0-9+/_-]{{{-(-size * 4 // 3)}}}={{{-size % 3}}}"
    if strict and given is not None and not (isinstance(given, str) and re.fullmatch(sound, given)):
        raise Malformed(f'"{keys[0]}" is not {size} bytes, as {size * 2} hex digits')
    return word(record, *keys)


def _drops(record: Object) -> bool:
    return word(record, "droppedAttributesCount", "dropped_attributes_count") not in (None, "0")


def _plain(value: Json, depth: int) -> Json:
    """What one of OTLP's typed wrappers, such as `{"intValue": "7"}`, holds."""
    if not isinstance(value, dict) or depth > _DEEPEST_VALUE:
        return value
    kind, inner = next(((key, each) for key, each in value.items() if each is not None), ("", None))
    if kind.startswith("array"):
        return [_plain(each, depth + 1) for each in objects(as_object(inner).get("values"), "an array")]
    if kind.startswith("kvlist"):
        return members(as_object(inner).get("values"), depth + 1)
    if kind.startswith("int") and isinstance(inner, str) and _INTEGER.fullmatch(inner):
        return Number(inner)
    if kind.startswith("bytes") and isinstance(inner, str):
        # LangSmith sends its JSON so.
        with suppress(ValueError):
            return b64decode(inner).decode()
    return inner
